"""The undirected graph that graph problems are posed on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruleweave.errors import UserError, counted
from ruleweave.problems.weights import HEAVIEST, Weights, as_weights

MOST_PAIRS = 20_000_000
"""The most edges that a complement may have."""


class Adjacency(NamedTuple):
    """Vertex v's neighbours, in order, are `neighbours[offsets[v]:offsets[v + 1]]`."""

    offsets: NDArray[np.int64]
    neighbours: NDArray[np.int32]
    weights: Weights


@dataclass(frozen=True, eq=False)
class SimpleGraph:
    """A graph without directions, loops or repeated edges: `SimpleGraph(3, [(0, 1), (1, 2)])`.

    Loops are dropped, and repeats of an edge are merged. Their `weights`, if given, are added,
    unless every edge is listed both ways with one weight, as in a symmetric matrix.

    Attributes:
        nodes: How many vertices there are. They count from 0.
        edges: int32 [edges, 2], sorted, each with its lower end first.
        weights: [edges], of either sign; int64 if all are whole. By default 1.
        ids: The user's names for the vertices. By default they count from 0.
        loops, repeats: How many edges were dropped, and how many were merged into another.
    """

    nodes: int
    edges: Any = ()
    weights: Any = None
    ids: Sequence[Any] = ()
    loops: int = field(init=False)
    repeats: int = field(init=False)

    def __post_init__(self) -> None:
        nodes, pairs = int(self.nodes), np.asarray(self.edges)
        if not pairs.size:
            pairs = np.empty((0, 2), np.int64)
        if pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu":
            raise UserError("edges are pairs of whole numbers, such as [(0, 1), (1, 2)].")
        if not 0 <= nodes < 2**31 or pairs.min(initial=0) < 0 or (pairs >= nodes).any():
            raise UserError(f"the graph has {nodes:,} vertices, and edges count them from 0.")
        ids = self.ids if isinstance(self.ids, range) else _plain(self.ids) or range(nodes)
        if len(ids) != nodes or not (isinstance(ids, range) or len(set(ids)) == nodes):
            raise UserError(f"each of the {nodes:,} vertices needs its own id.")
        proper = pairs[:, 0] != pairs[:, 1]
        weights = None
        if self.weights is not None:
            weights = as_weights(self.weights, len(pairs), "edges")[proper]
        keys, weights = _merged(pairs[proper].astype(np.int64), weights)
        edges = np.column_stack([keys >> 32, keys & 0xFFFFFFFF]).astype(np.int32)
        vars(self).update(nodes=nodes, edges=edges, weights=weights, ids=ids)
        vars(self).update(loops=int((~proper).sum()), repeats=int(proper.sum()) - len(edges))

    def __str__(self) -> str:
        parts = [counted(self.nodes, "vertex", "vertices"), counted(len(self.edges), "edge")]
        parts += [f"{counted(self.repeats, 'repeat')} merged"] * (self.repeats > 0)
        parts += [f"{counted(self.loops, 'self-loop')} ignored"] * (self.loops > 0)
        return ", ".join(parts)

    def __repr__(self) -> str:
        return f"SimpleGraph({self})"

    @cached_property
    def degrees(self) -> NDArray[np.int64]:
        return np.bincount(self.edges.ravel(), minlength=self.nodes)

    @cached_property
    def adjacency(self) -> Adjacency:
        """Both directions of each edge, in compressed sparse rows."""
        low, high = self.edges.T
        order = np.argsort(np.concatenate([high, low]), kind="stable")
        return Adjacency(
            np.append(0, self.degrees.cumsum()),
            np.concatenate([low, high])[order],
            np.tile(self.weights, 2)[order],
        )

    def complement(self) -> "SimpleGraph":
        """Return the graph that joins exactly the pairs that this one does not."""
        pairs = self.nodes * (self.nodes - 1) // 2 - len(self.edges)
        if pairs > MOST_PAIRS:
            raise UserError(
                f"the graph's complement has {pairs:,} edges, and the limit is {MOST_PAIRS:,}. "
                "Use a method that works on the graph itself."
            )
        apart = ~np.tri(self.nodes, dtype=bool)
        apart[tuple(self.edges.T)] = False
        return SimpleGraph(self.nodes, np.argwhere(apart), ids=self.ids)


def _plain(ids: Sequence[Any]) -> list[Any]:
    return [each.item() if isinstance(each, np.generic) else each for each in ids]


def _merged(pairs: NDArray[np.int64], weights: Weights | None) -> tuple[NDArray[np.int64], Weights]:
    """Return each edge once, as its two ends packed in one number, with its weight."""
    first, second = pairs.T
    keys = np.minimum(first, second) << 32 | np.maximum(first, second)
    if weights is None:
        keys.sort()
        keys = keys[np.diff(keys, prepend=-1) > 0]
        return keys, np.ones(len(keys), np.int64)
    order = np.argsort(keys)
    keys, weights, forward = keys[order], weights[order], (first < second)[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    if len(starts) == len(keys):
        return keys, weights
    exact = weights if weights.dtype.kind == "f" else weights.astype(object)
    there, back = (np.add.reduceat(exact * way, starts) for way in (forward, ~forward))
    sums = there if np.array_equal(there, back) else there + back
    if np.abs(sums).max() > HEAVIEST:
        raise UserError(f"the weights of a repeated edge add up to more than {HEAVIEST:,}.")
    return keys[starts], sums.astype(weights.dtype)
