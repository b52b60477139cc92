"""Compiling a shape to a decision diagram with a layer for each slot."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ruleweave.logic import syntax as s
from ruleweave.logic.bindings import Index
from ruleweave.logic.comparing import automaton, slots_of
from ruleweave.logic.decisions import Decisions, Diagram, branches
from ruleweave.logic.evaluate import evaluate
from ruleweave.logic.ordering import orders
from ruleweave.logic.semantics import Array, Groups
from ruleweave.logic.unrolling import Slot

_CLOSE = 4
"""The slots of a part of a formula belong together if there are no more than this."""

CERTAIN = -1
"""As a class, it is any class. As a child, it is `true`."""


class Layer(NamedTuple):
    """`nodes` that each ask for one slot's class. `edges` is [edges, (parent, class, child)].

    A child is a node of the next layer. No edge leads to `false`.
    """

    slot: int
    nodes: int
    edges: Index


def compile_shape(formula: s.Node, decisions: Decisions) -> list[Layer]:
    """Return the layers, from the root down. `decisions` needs a variable for each class."""
    order = orders([*_groups(formula)])[0]
    scene = _Classes(decisions, order)
    nodes, layers = [scene.truth(formula)], []
    for slot in order:
        options = [scene.options(slot, node) for node in nodes]
        if any(len(each) > 1 for each in options):
            layer, nodes = _layer(slot.number, options, decisions)
            layers.append(layer)
    return layers or [_layer(CERTAIN, [{CERTAIN: nodes[0]}], decisions)[0]]


def _layer(
    slot: int, options: Sequence[dict[int, Diagram]], decisions: Decisions
) -> tuple[Layer, list[Diagram]]:
    below = {decisions.true: CERTAIN}
    edges = [
        (parent, chosen, below.setdefault(child, len(below) - 1))
        for parent, children in enumerate(options)
        for chosen, child in children.items()
        if child != decisions.false
    ]
    return Layer(slot, len(options), np.array(edges, np.int64).reshape(-1, 3)), [*below][1:]


def _groups(node: s.Node) -> Iterator[list[Slot]]:
    if len(slots := slots_of(node)) <= _CLOSE or isinstance(node, s.Compare):
        yield slots
    else:
        for child in node.children():
            yield from _groups(child)


class _Classes:
    """A slot has a variable for each class but the last, and the first that is true picks it."""

    def __init__(self, decisions: Decisions, order: Sequence[Slot]) -> None:
        self.decisions = decisions
        self.variables: dict[Slot, range] = {}
        start = 0
        for slot in order:
            self.variables[slot] = range(start, start := start + len(slot.values) - 1)
        self.atoms: dict[s.Node, Diagram] = {s.TRUE: decisions.true, s.FALSE: decisions.false}

    def truth(self, node: s.Node) -> Diagram:
        diagram: Diagram = evaluate(node, self.decisions, self)
        return diagram

    def leaf(self, node: s.Node) -> Diagram:
        if node not in self.atoms:
            assert isinstance(node, s.Compare)
            self.atoms[node] = self._comparison(node)
        return self.atoms[node]

    def quantify(self, node: s.Quantified, combine: Callable[[Array, Groups], Array]) -> Array:
        rows = [self.truth(row) for row in node.body.children()]
        return combine(rows, Groups([0] * len(rows), 1))

    def options(self, slot: Slot, diagram: Diagram) -> dict[int, Diagram]:
        """Return what is left of a diagram for each class, or once if the class is of no matter."""
        found = []
        for variable in self.variables[slot]:
            chosen, diagram = branches(diagram, variable)
            found.append(chosen)
        if all(each == diagram for each in found):
            return {CERTAIN: diagram}
        return dict(enumerate([*found, diagram]))

    def _comparison(self, node: s.Compare) -> Diagram:
        slots = sorted(slots_of(node), key=lambda slot: self.variables[slot].start)
        moves, verdicts = automaton(node, slots, self.decisions.nodes)
        ends = [self.decisions.false, self.decisions.true]
        below = [ends[verdict] for verdict in verdicts]
        for slot, states in zip(slots[::-1], moves[::-1], strict=True):
            below = [
                self._select(slot, [(ends if isinstance(to, bool) else below)[to] for to in state])
                for state in states
            ]
        return below[0]

    def _select(self, slot: Slot, options: Sequence[Diagram]) -> Diagram:
        diagram = options[-1]
        for variable, option in zip(self.variables[slot][::-1], options[-2::-1], strict=True):
            if option != diagram:
                diagram = self.decisions.choice(self.decisions.variable(variable), option, diagram)
        return diagram
