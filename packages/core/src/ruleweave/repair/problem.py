"""Choosing a class for each cell, at least cost, so that some gates hold and others do not."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ruleweave.graph.graph import Matrix
from ruleweave.logic.bindings import Index

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Problem:
    """Boolean variables x. Exactly one indicator of each cell holds; a gate is weights·x ≥ need.

    Attributes:
        weights: A sparse row for each variable, which is empty for an indicator.
        depth: 0 for an indicator. A gate is deeper than its inputs.
        cell: The cell of each indicator, and −1 for a gate. A cell's indicators are adjacent.
        cost, moment: What it costs to choose an indicator, and the time of its cell.
        true, false: The variables that must hold, and those that must not.
        names: Each variable's number in the problem that this is a part of.
    """

    weights: Matrix
    need: NDArray[np.int32]
    depth: NDArray[np.int32]
    cell: Index
    cost: NDArray[np.float64]
    moment: NDArray[np.float64]
    true: Mask
    false: Mask
    names: Index

    def __len__(self) -> int:
        return len(self.need)

    def take(self, variables: Index | slice) -> Self:
        """Return the problem over some variables. An input that is left out counts as false."""
        own = {each.name: getattr(self, each.name)[variables] for each in fields(self)}
        return replace(self, **own | {"weights": own["weights"][:, variables]})

    @cached_property
    def indicators(self) -> Index:
        return np.flatnonzero(self.cell >= 0)

    @cached_property
    def levels(self) -> list[tuple[Index, Matrix]]:
        """The gates of each depth, with their weights."""
        gates = (np.flatnonzero(self.depth == d) for d in range(1, self.depth.max(initial=0) + 1))
        return [(rows, self.weights[rows]) for rows in gates if len(rows)]

    @cached_property
    def components(self) -> Index:
        """A number for each variable, which it shares with all whose values bear on its own."""
        # A cell's indicators are one vertex, and so is a gate with its first input.
        starts = self.weights.indptr
        new = np.diff(self.cell, prepend=-1) != 0
        lone = (self.cell < 0) & (starts[1:] == starts[:-1])
        vertex = np.cumsum(new & (self.cell >= 0) | lone, dtype=np.int32) - 1
        count, pairs = int(vertex.max(initial=-1)) + 1, [np.zeros((2, 0), np.int32)]
        for gates, weights in self.levels:
            sizes, read = np.diff(weights.indptr), vertex[weights.indices]
            vertex[gates[sizes > 0]] = firsts = read[weights.indptr[:-1][sizes > 0]]
            apart = (own := np.repeat(firsts, sizes[sizes > 0])) != read
            pairs.append(np.stack([own[apart], read[apart]]))
        ends = np.hstack(pairs)
        links = sparse.coo_array((np.ones(ends.shape[1], bool), tuple(ends)), (count, count))
        return np.asarray(connected_components(links, directed=False)[1], np.int64)[vertex]

    def completed(self, values: Mask) -> Mask:
        """Fill in the gates of [variables] or [variables, states] from the indicators."""
        values = values.copy()
        for rows, weights in self.levels:
            values[rows] = (self.need[rows] <= (weights @ values).T).T
        return values

    def broken(self, values: Mask) -> Mask:
        """Mark the variables whose complete values are not as they must be."""
        return np.where(values.T, self.false, self.true).T

    def cheapest(self, among: Index) -> Index:
        """Return, of some indicators in order, the cheapest of each cell."""
        starts, sizes = runs(self.cell[among])
        cost = self.cost[among]
        best: Index = among[cost == np.repeat(np.minimum.reduceat(cost, starts), sizes)]
        return best[runs(self.cell[best])[0]]

    def relaxed(self, kept: Mask) -> Self:
        """Keep the demands on some variables, and only what bears on them.

        The classes of a cell that none of those demands mentions are alike to them, so the
        cheapest stands for all.
        """
        inside = kept.copy()
        for rows, weights in reversed(self.levels):
            inside[weights[np.flatnonzero(inside[rows])].indices] = True
        touched = np.zeros(self.cell.max(initial=0) + 2, bool)
        touched[self.cell[inside]], touched[-1] = True, False
        inside[self.cheapest(np.flatnonzero(touched[self.cell] & ~inside))] = True
        part = self.take(variables := np.flatnonzero(inside))
        return replace(part, true=part.true & kept[variables], false=part.false & kept[variables])


class Unsolved(Exception):
    """Work ended at a `part` of a problem."""

    def __init__(self, part: Problem) -> None:
        self.part = part


class Infeasible(Unsolved):
    """Nothing meets the demands of the part."""


class OutOfTime(Unsolved):
    """The deadline passed while the part was being solved."""


def runs(keys: NDArray[Any]) -> tuple[Index, Index]:
    """Return the start and the length of each run of equal keys."""
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])
    return starts, np.diff(starts, append=len(keys))
