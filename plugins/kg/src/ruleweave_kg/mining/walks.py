"""Following a path from one entity: the loop under counting, predicting and explaining."""

from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from ruleweave_kg.mining.kernels import inner
from ruleweave_kg.mining.links import LONGEST, NONE, Edges, Ints

PAIRS = tuple(combinations(range(LONGEST + 1), 2))
"""Two places along a path. Bit `i` of `apart` says that `PAIRS[i]` hold different entities."""


class Reached(NamedTuple):
    """Where a walk ended.

    Attributes:
        ends: A row for each entity reached: it, and the first and second stop of one way there.
        ways: For each entity, how many ways lead to it. Whoever reads it sets it back to 0.
    """

    ends: Ints
    ways: Ints

    @classmethod
    def empty(cls, entities: int) -> Self:
        return cls(np.zeros((entities, 3), np.int64), np.zeros(entities, np.int64))


@inner
def walk(
    edges: Edges, start: int, path: Ints, apart: int, reached: Reached, allowance: int
) -> tuple[int, int]:
    """Return how many entities were reached, and the work, which ends soon after `allowance`."""
    count, work = 0, 1
    for one in leaving(edges, start, path[0]):
        a, work = np.int64(edges.targets[one]), work + 1
        if apart & 1 and a == start:
            continue
        if path[1] == NONE:
            count = _reach(reached, count, a, a, a)
            continue
        for two in leaving(edges, a, path[1]):
            b, work = np.int64(edges.targets[two]), work + 1
            if work > allowance:
                return count, work
            if (apart & 2 and b == start) or (apart & 8 and b == a):
                continue
            if path[2] == NONE:
                count = _reach(reached, count, b, a, b)
                continue
            for three in leaving(edges, b, path[2]):
                c, work = np.int64(edges.targets[three]), work + 1
                if (apart & 4 and c == start) or (apart & 16 and c == a) or (apart & 32 and c == b):
                    continue
                count = _reach(reached, count, c, a, b)
    return count, work


@inner
def leaving(edges: Edges, entity: int, step: int) -> range:
    """The edges of one step that leave an entity."""
    stop = edges.starts[entity + 1]
    first = _first(edges, edges.starts[entity], stop, step)
    if first == stop or edges.steps[first] != step:
        return range(first, first)
    return range(first, _first(edges, first + 1, stop, step + 1))


@inner
def _first(edges: Edges, low: int, high: int, step: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if edges.steps[middle] < step else (low, middle)
    return low


@inner
def _reach(reached: Reached, count: int, end: int, first: int, second: int) -> int:
    reached.ways[end] += 1
    if reached.ways[end] > 1:
        return count
    reached.ends[count, 0], reached.ends[count, 1], reached.ends[count, 2] = end, first, second
    return count + 1
