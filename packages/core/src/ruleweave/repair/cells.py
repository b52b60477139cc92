"""The predicted cells that hard rules read. Those that must be equal become one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ruleweave.graph.graph import Graph
from ruleweave.graph.predictions import Predictions
from ruleweave.graph.roles import moments
from ruleweave.graph.schema import Target
from ruleweave.logic.bindings import Index
from ruleweave.logic.evaluate import DIVISIONS
from ruleweave.logic.syntax import Arithmetic
from ruleweave.logic.typed import Cell, Edge, Related, learned_cells
from ruleweave.repair.gates import FIRST
from ruleweave.repair.groundings import Grounded
from ruleweave.repair.reading import target_of
from ruleweave.repair.tables import tabulate

_LEAST_CHANCE = 1e-45


@dataclass(frozen=True, eq=False)
class Cells:
    """Cells numbered target by target, each with an indicator variable for each class.

    Attributes:
        groups: For each row of a target, its cell among that target's.
        starts: The first variable of each target.
    """

    graph: Graph
    groups: Mapping[Target, Index]
    starts: Mapping[Target, int]
    indicators: int

    @classmethod
    def of(cls, rules: Sequence[Grounded], merge: bool) -> Self:
        """With `merge`, rows on a cycle of "my class is at most yours" share a cell."""
        graph, schema = rules[0].world.graph, rules[0].world.schema
        read = (target_of(cell, schema) for r in rules for cell in learned_cells(r.scope.body))
        arcs = {target: [np.zeros((2, 0), np.int64)] for target in read}
        for target, pairs in (each for rule in rules if merge for each in _orderings(rule)):
            arcs[target].append(pairs)
        groups, starts, end = {}, {}, FIRST
        for target, parts in arcs.items():
            owners = listed_rows(graph, target.set)
            size, ends = int(owners.max(initial=-1)) + 1, owners[np.hstack(parts)]
            links = sparse.coo_array((np.ones(ends.shape[1], bool), tuple(ends)), (size, size))
            count, cells = connected_components(links, connection="strong")
            groups[target], starts[target] = cells[owners].astype(np.int64), end
            end += count * target.width
        return cls(graph, groups, starts, end - FIRST)

    def first(self, target: Target, rows: Index) -> Index:
        """Return the variable of each row's first class."""
        return self.starts[target] + self.groups[target][rows] * target.width

    def choices(
        self, predictions: Predictions, variables: int
    ) -> tuple[Index, NDArray[np.float64], NDArray[np.float64]]:
        """Return the cell, cost and moment of each variable. A cost is −log P, less its least.

        Of the rows that share a cell, only the earliest have a say.
        """
        cell, cost, moment = np.full(variables, -1), np.zeros(variables), np.zeros(variables)
        for target, groups in self.groups.items():
            count, times = int(groups.max(initial=-1)) + 1, moments(self.graph, target.set)
            np.minimum.at(earliest := np.full(count, np.inf), groups, times)
            written = listed_rows(self.graph, target.set) == np.arange(len(groups))
            rows = np.flatnonzero(written & (times == earliest[groups]))
            members = sparse.csr_array(
                (np.ones(len(rows)), (groups[rows], rows)), (count, len(groups))
            )
            chances = np.fmax(np.asarray(predictions[target.key], np.float64), _LEAST_CHANCE)
            costs = members @ -np.log(chances)
            own = slice(self.starts[target], self.starts[target] + costs.size)
            cell[own] = np.repeat(cell.max() + 1 + np.arange(count), target.width)
            cost[own] = (costs - costs.min(axis=1, keepdims=True)).ravel()
            moment[own] = np.repeat(earliest, target.width)
        return cell, cost, moment

    def answers(self, values: NDArray[np.bool_]) -> dict[str, NDArray[np.float64]]:
        """Return the class of each row, by each target's key, given the variables' values."""
        found = {}
        for target, groups in self.groups.items():
            own = values[self.starts[target] :][: (groups.max(initial=-1) + 1) * target.width]
            found[target.key] = own.reshape(-1, target.width).argmax(axis=1)[groups].astype(float)
        return found


def listed_rows(graph: Graph, name: str) -> Index:
    """Return each row itself or, for the added reverse of a symmetric edge, the edge as listed."""
    rows, edges = np.arange(len(graph.sets[name])), graph.edges.get(name)
    if edges is None or edges.listed is None:
        return rows
    size, listed = len(graph.nodes[edges.source]), edges.listed
    forward = (edges.senders * size + edges.receivers)[:listed]
    backward = (edges.receivers * size + edges.senders)[listed:]
    lone = np.flatnonzero(np.isin(forward, backward))
    rows[listed + np.argsort(backward, kind="stable")] = lone[
        np.argsort(forward[lone], kind="stable")
    ]
    return rows


def _orderings(grounded: Grounded) -> Iterator[tuple[Target, Index]]:
    """Yield [2, pairs] of rows such that the first's class can come no later than the second's."""
    world, table, body = grounded.world, grounded.table, grounded.scope.body
    if not _is_pairwise(grounded):
        return
    cells = learned_cells(body)
    truths, which, blank = tabulate(body, world, table, grounded.rule.span)
    pairs = np.array([world.rows(cell.row, table) for cell in cells])
    for arcs, descents in ((pairs, np.tril(truths, -1)), (pairs[::-1], np.triu(truths, 1))):
        yield (
            target_of(cells[0], world.schema),
            arcs[:, (descents.sum(axis=(1, 2)) == 0)[which] & ~blank],
        )


def _is_pairwise(grounded: Grounded) -> bool:
    """Tell whether a rule is about one target at two nodes, with truth tables that are cheap."""
    world, table, body = grounded.world, grounded.table, grounded.scope.body
    cells, nodes = learned_cells(body), [*body.walk()]
    targets = {target_of(cell, world.schema) for cell in cells}
    if (len(cells), len(targets)) != (2, 1):
        return False
    if any(isinstance(cell.row, Edge) or table.unbound(cell) for cell in cells):
        return False
    # A division by zero makes its own comparison false, where a table would fail the whole body.
    if any(isinstance(node, Arithmetic) and {*node.operators} & {*DIVISIONS} for node in nodes):
        return False
    varies = any(isinstance(node, Related | Cell) and node not in cells for node in nodes)
    return targets.pop().width ** 2 * (len(table) if varies else 1) <= world.limits.states
