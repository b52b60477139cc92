"""Dealing a large graph's groundings into portions, each small enough for one step.

The outer groundings are drawn from the whole graph, and each inner quantifier's group is joined
there too. So a grounding has the truth that it has in the whole, whatever a model samples.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruleweave.graph.graph import Graph
from ruleweave.limits import Limits
from ruleweave.logic.bindings import Index
from ruleweave.logic.circuit import Circuit, Predicted
from ruleweave.logic.fixpoint import derive
from ruleweave.logic.grounding import Grounding, ground_rows
from ruleweave.logic.joins import join_or_sample
from ruleweave.logic.nesting import deep_recursion
from ruleweave.logic.typed import Program
from ruleweave.logic.world import World

_TRIED = 64


class Portion(NamedTuple):
    """Input `arrays` that index the predictions for some `rows` of each set, in that order."""

    rows: Mapping[str, Index]
    arrays: Mapping[str, NDArray[Any]]


@deep_recursion()
def deal(
    program: Program,
    circuits: Sequence[Circuit],
    graph: Graph,
    limits: Limits,
    size: int,
    most: int,
    rng: np.random.Generator,
) -> list[list[Grounding]]:
    """Return up to `most` hands for each circuit, each of which reads about `size` predictions.

    A rule's hands are of one length, and every grounding is as likely to be in one.
    """
    world = derive(program, graph, limits)
    return [_hands(circuit, world, size, most, rng) for circuit in circuits]


def portion(groundings: Sequence[Grounding], first: Mapping[str, Index]) -> Portion:
    """Number the rows that some groundings read, after the rows `first` of each target's set."""
    rows = {name: [own] for name, own in first.items()}
    arrays: dict[str, NDArray[Any]] = {}
    for grounding in groundings:
        arrays |= grounding.arrays
        for key, name in _readers(grounding).items():
            start = sum(map(len, rows[name]))
            rows[name].append(read := arrays[key])
            arrays[key] = np.arange(start, start + len(read), dtype=np.int32)
    return Portion({name: np.concatenate(own) for name, own in rows.items()}, arrays)


def _hands(
    circuit: Circuit, world: World, size: int, most: int, rng: np.random.Generator
) -> list[Grounding]:
    table = join_or_sample(circuit.scope, world)
    order, tables = rng.permutation(np.flatnonzero(~table.blank)), dict[str, NDArray[Any]]()

    def hand(rows: Index) -> Grounding:
        return ground_rows(circuit, world, table.take(rows), tables)

    tried = hand(order[:_TRIED])
    reads = sum(len(tried.arrays[key]) for key in _readers(tried))
    length = max(size * max(tried.groundings, 1) // max(reads, 1), 1)
    if len(order) <= length:
        return [hand(order)]
    count = min(-(-len(order) // length), most, max(world.limits.sample // length, 1))
    return [*map(hand, np.resize(order, (count, length)))]


def _readers(grounding: Grounding) -> dict[str, str]:
    """Return the set whose predictions each array indexes, for those that do."""
    circuit = grounding.circuit
    leaves = (node for node in circuit.scope.body.walk() if isinstance(node, Predicted))
    found = {leaf.key: leaf.target.set for leaf in leaves}
    found |= {f"{circuit.key}_rows{n}": target.set for n, target in enumerate(circuit.targets)}
    return {key: name for key, name in found.items() if key in grounding.arrays}
