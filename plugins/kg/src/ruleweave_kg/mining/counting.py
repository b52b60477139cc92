"""Counting the pairs that a path joins, and how many of them each step joins too."""

from typing import NamedTuple

import numpy as np

from ruleweave_kg.mining.kernels import Kernel, inner
from ruleweave_kg.mining.links import Edges, Ints, Links
from ruleweave_kg.mining.table import Table, rows
from ruleweave_kg.mining.walks import Reached, walk


class Tally(NamedTuple):
    """What the pairs (x, y) of one path have in common with the facts.

    Attributes:
        steps: Three rows, with a column for each step: how many pairs it joins, how many have an
            x that it leaves, and how many have a y that it enters.
        known: The edges that join a pair. The next count overwrites them.
        pairs: How many pairs there are.
        prints: Fingerprints of the set of pairs, and of that set reversed.
        sampled: Whether these are only the pairs of some x, drawn at random.
        work: The edges that were read.
    """

    steps: Ints
    known: Ints
    pairs: int
    prints: tuple[int, int]
    sampled: bool
    work: int


class Counter:
    """Counts one path after another in the same memory."""

    def __init__(self, links: Links, random: np.random.Generator) -> None:
        self.links, order = links, random.permutation(links.size)
        shuffled = links.degrees[order].tocsc()
        self.starts = np.split(order[shuffled.indices], shuffled.indptr[1:-1])
        marks = random.integers(2**63, size=(2, links.size))
        self._known = np.zeros(len(links.sources), np.int64)
        kinds = links.degrees.indptr.astype(np.int64), links.degrees.indices.astype(np.int64)
        self._scratch = kinds, marks, Reached.empty(links.size), Reached.empty(links.size)
        sizes = np.diff(shuffled.indptr)
        # As in AMIE, facts are taken to be complete for the end that has fewer to an entity.
        self._sides = np.where(sizes >= sizes[links.inverse(np.arange(links.width))], 1, 2)
        self._sides[links.width // 2 :] = 3 - self._sides[: links.width // 2]

    def count(self, path: Ints, apart: int, allowance: int) -> Tally:
        steps, starts = np.zeros((3, self.links.width), np.int64), self.starts[path[0]]
        job = self.links.edges, starts, path, apart, allowance
        hits, *found = _count(self.links, *job, *self._scratch, steps, self._known)
        return Tally(steps, self._known[:hits], *found)

    def table(self, heads: Ints, path: Ints, apart: int, tally: Tally) -> Table:
        """Return the rules that have these heads, and the counted path as their body."""
        return rows(
            len(heads),
            head=heads,
            path=path,
            apart=apart,
            support=tally.steps[0, heads],
            predictions=tally.pairs,
            checkable=tally.steps[self._sides[heads], heads],
            sampled=tally.sampled,
        )


@Kernel
def _count(
    edges: Edges,
    starts: Ints,
    path: Ints,
    apart: int,
    allowance: int,
    kinds: tuple[Ints, Ints],
    marks: Ints,
    reached: Reached,
    ever: Reached,
    tally: Ints,
    known: Ints,
) -> tuple[int, int, tuple[int, int], bool, int]:
    pairs, forward, backward, work, seen, hits = 0, 0, 0, 0, 0, 0
    sampled, width = False, tally.shape[1]
    for x in starts:
        if work > allowance:
            sampled = True
            break
        count, spent = walk(edges, x, path, apart, reached, allowance)
        sampled, pairs, work = spent > allowance, pairs + count, work + spent
        if count:
            _add(kinds, x, count, 0, tally[1])
            work += edges.starts[x + 1] - edges.starts[x]
            for edge in range(edges.starts[x], edges.starts[x + 1]):
                if reached.ways[edges.targets[edge]]:
                    tally[0, edges.steps[edge]] += 1
                    known[hits], hits = edge, hits + 1
        for at in range(count):
            y = reached.ends[at, 0]
            forward += marks[0, x] * marks[1, y]
            backward += marks[0, y] * marks[1, x]
            if not ever.ways[y]:
                ever.ends[seen, 0], seen = y, seen + 1
            reached.ways[y], ever.ways[y] = 0, ever.ways[y] + 1
    for at in range(seen):
        y = ever.ends[at, 0]
        work += _add(kinds, y, ever.ways[y], width // 2, tally[2])
        ever.ways[y] = 0
    return hits, pairs, (forward, backward), sampled, work


@inner
def _add(kinds: tuple[Ints, Ints], entity: int, amount: int, turn: int, totals: Ints) -> int:
    """Add to the total of each step that leaves an entity, or with `turn` of its inverse."""
    starts, steps = kinds
    for at in range(starts[entity], starts[entity + 1]):
        totals[steps[at] - turn] += amount
    return int(starts[entity + 1] - starts[entity])
