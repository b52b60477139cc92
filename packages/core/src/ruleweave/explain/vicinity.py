"""Dropping the edges of a large graph that no grounding about one row can involve."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ruleweave.explain.subject import Subject
from ruleweave.graph.graph import Graph
from ruleweave.graph.transforms import widened
from ruleweave.logic.locality import is_flat, is_local
from ruleweave.logic.typed import Edge, Program, Related, Rule

_FEWEST_EDGES = 100_000


def vicinity(
    subject: Subject, graph: Graph, program: Program, rules: Sequence[Rule]
) -> tuple[Graph, NDArray[np.int64] | slice]:
    """Return all the nodes and the edges that matter, and which rows of the subject's set stay."""
    small = sum(map(len, graph.edges.values())) < _FEWEST_EDGES
    if small or not all(is_local(rule, program) for rule in rules):
        return graph, slice(None)
    near = {name: np.zeros(len(nodes), bool) for name, nodes in graph.nodes.items()}
    for name, row in subject.nodes(graph):
        near[name][row] = True
    for _ in range(max((_reach(rule, program) for rule in rules), default=0) - 1):
        near = widened(graph, near)
    kept = {
        name: np.flatnonzero(
            near[edges.source][edges.senders] | near[edges.target][edges.receivers]
        )
        for name, edges in graph.edges.items()
    }
    edges = {
        name: e.take(
            kept[name],
            senders=e.senders[kept[name]],
            receivers=e.receivers[kept[name]],
            listed=None,
        )
        for name, e in graph.edges.items()
    }
    return replace(graph, edges=edges), kept.get(subject.target.set, slice(None))


def _reach(rule: Rule, program: Program) -> int:
    """Bound the hops from a cell to all that its groundings read. A group may lie behind it."""
    nodes = rule.formula.walk()
    atoms = {(node.relation, node.arguments) for node in nodes if isinstance(node, Related | Edge)}
    return len(atoms) * (1 if is_flat(rule, program) else 2)
