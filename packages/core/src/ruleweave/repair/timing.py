"""When each row is known, so that repair does not carry the future into the past."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ruleweave.graph.roles import moments
from ruleweave.logic import syntax as s
from ruleweave.logic.bindings import Bindings
from ruleweave.logic.typed import Cell, Edge, Entity, Ranging, Related
from ruleweave.repair.groundings import Grounded, case_error
from ruleweave.repair.reading import highest


def refuse_hindsight(grounded: Grounded) -> None:
    """Refuse a rule with a grounding that reads a row later than every prediction in it."""
    world, graph = grounded.world, grounded.world.graph
    if not any(rows.time for rows in graph.sets.values()):
        return

    @cache
    def dated(name: str) -> NDArray[np.float64]:
        return np.append(moments(graph, name), -np.inf)  # The last is for a row that is absent.

    def known(node: s.Node, table: Bindings) -> NDArray[np.float64] | None:
        if isinstance(node, Cell):
            return dated(node.set)[world.rows(node.row, table)]
        if isinstance(node, Entity) or (isinstance(node, Ranging) and node.is_node):
            return dated(node.set or "")[world.rows(node, table)]
        if isinstance(node, Related) and node.relation in graph.edges:
            rows, edges = world.matching(Edge(node.relation, node.arguments), table).pairs()
            np.fmin.at(first := np.full(len(table), np.nan), rows, dated(node.relation)[edges])
            return np.where(np.isnan(first), -np.inf, first)
        return None

    def predicted(node: s.Node, table: Bindings) -> NDArray[np.float64] | None:
        if not (isinstance(node, Cell) and node.learned):
            return None
        # An undated prediction must still be told from none at all.
        return np.maximum(dated(node.set), np.finfo(float).min)[world.rows(node.row, table)]

    read, decided = (
        highest([*grounded.scope.children()], measure, world, grounded.table)
        for measure in (known, predicted)
    )
    if len(late := np.flatnonzero((read > decided) & (decided > -np.inf))):
        raise case_error(
            "the {rules} would decide a prediction by a later row, which `time` forbids:",
            ((grounded, each) for each in late.tolist()),
            "Add a condition on the times, or give it a weight in place of [hard].",
        )
