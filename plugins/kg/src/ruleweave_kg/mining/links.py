"""Facts as a graph that can be walked in both directions.

A *step* is a relation's position or, to follow it from tail to head, that plus the number of
relations. A *path* is three steps, of which the last ones may be `NONE`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ruleweave_kg.facts.facts import Facts

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Sparse: TypeAlias = Any

NONE = -1
LONGEST = 3


class Edges(NamedTuple):
    """The edges that leave entity `e` are `starts[e]:starts[e + 1]`, by step, then by target."""

    starts: Ints
    steps: NDArray[np.int32]
    targets: NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Links:
    """An edge for each fact, and one for its inverse."""

    facts: Facts

    @property
    def size(self) -> int:
        return len(self.facts.entities)

    @property
    def width(self) -> int:
        """The number of steps."""
        return 2 * len(self.facts.relations)

    @cached_property
    def edges(self) -> Edges:
        heads, relations, tails = self.facts.triples.T
        steps = np.r_[relations, self.inverse(relations)]
        return _indexed(np.r_[heads, tails], steps, np.r_[tails, heads], self.size)

    def by_target(self) -> Edges:
        """Return the edges with steps and targets exchanged, to look up what joins two entities."""
        return _indexed(self.sources, self.edges.targets, self.edges.steps, self.size)

    @cached_property
    def sources(self) -> Ints:
        """The entity that each edge leaves."""
        return np.repeat(np.arange(self.size), np.diff(self.edges.starts))

    @cached_property
    def degrees(self) -> Sparse:
        """How many edges of each step leave each entity: [entities, steps]."""
        ones = np.ones(len(self.sources), np.int32)
        return sparse.csr_array((ones, (self.sources, self.edges.steps)), (self.size, self.width))

    @cached_property
    def looping(self) -> NDArray[np.bool_]:
        """Whether each step ever leads from an entity to itself."""
        loops = self.edges.steps[self.sources == self.edges.targets]
        return np.bincount(loops, minlength=self.width) > 0

    @cached_property
    def walks(self) -> float:
        """How many walks of three edges there are, which bounds the work of a search."""
        degrees = np.diff(self.edges.starts).astype(np.float64)
        return float(degrees[self.sources] @ degrees[self.edges.targets])

    def has(self, triples: Ints) -> NDArray[np.bool_]:
        """Tell whether each row of source, step and target is an edge."""
        codes = np.ravel_multi_index(tuple(triples.T), (self.size, self.width, self.size))
        return np.asarray(self._codes[np.searchsorted(self._codes[:-1], codes)] == codes)

    def allows(self, triples: Ints) -> NDArray[np.bool_]:
        """Rule out a loop in a relation that has none."""
        return np.asarray((triples[..., 0] != triples[..., 2]) | self.looping[triples[..., 1]])

    @cached_property
    def _codes(self) -> Ints:
        _, steps, targets = self.edges
        return np.append((self.sources * self.width + steps) * self.size + targets, NONE)

    def inverse(self, steps: NDArray[Any]) -> Ints:
        return np.where(steps == NONE, NONE, (steps + self.width // 2) % max(self.width, 1))

    def backwards(self, paths: Ints) -> Ints:
        """Return each path as it is walked from its end."""
        places = (paths != NONE).sum(axis=1, keepdims=True) - 1 - np.arange(LONGEST)
        return self.inverse(np.take_along_axis(paths, places, axis=1))


def _indexed(sources: Ints, major: NDArray[Any], minor: NDArray[Any], size: int) -> Edges:
    majors, minors = int(major.max(initial=0)) + 1, int(minor.max(initial=0)) + 1
    keys = np.sort((sources * majors + major) * minors + minor)
    keys, minor = np.divmod(keys[np.diff(keys, prepend=-1) > 0], minors)
    starts = np.searchsorted(keys, np.arange(size + 1) * majors)
    return Edges(starts, (keys % majors).astype(np.int32), minor.astype(np.int32))
