"""Finding bodies worth counting: the paths that join the two ends of known facts."""

from collections.abc import Iterator

import numpy as np

from ruleweave_kg.mining.budget import Budget
from ruleweave_kg.mining.kernels import Kernel, inner
from ruleweave_kg.mining.links import LONGEST, NONE, Edges, Floats, Ints, Links
from ruleweave_kg.mining.walks import leaving

_WORK = 3e7
_PATHS = 4e6
"""The ways between the ends of facts that are noted, over all relations."""
_LEAST = 1024
"""The edges that the search from one fact may read, however many facts there are."""


def propose(links: Links, length: int, budget: Budget, random: np.random.Generator) -> Ints:
    """Return paths, the most promising first. Of a path and its reverse, one stands for both.

    A path's promise is its chance of leading a random walker from a fact's head to its tail.
    Relations take turns, so that a rare one gets its rules too.
    """
    shape = (links.width + 1,) * LONGEST

    def encoded(paths: Ints) -> Ints:
        return np.asarray(np.ravel_multi_index(tuple(paths.T + 1), shape))

    def decoded(codes: Ints) -> Ints:
        return np.stack(np.unravel_index(codes, shape), axis=1) - 1

    ranked, turns = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    for paths, chances in _joining(links, length, budget, random):
        codes, which = np.unique(encoded(paths), return_inverse=True)
        ranked.append(codes[np.argsort(-np.bincount(which, chances), kind="stable")])
        turns.append(np.arange(len(codes)))
    codes = np.concatenate(ranked)[np.argsort(np.concatenate(turns), kind="stable")]
    codes = np.minimum(codes, encoded(links.backwards(decoded(codes))))
    paths = decoded(codes[np.sort(np.unique(codes, return_index=True)[1])])
    return paths[np.argsort(paths[:, 1] != NONE, kind="stable")]


def _joining(
    links: Links, length: int, budget: Budget, random: np.random.Generator
) -> Iterator[tuple[Ints, Floats]]:
    """Yield for each relation the paths that join some of its facts, with their chances."""
    edges, joins, relations = links.edges, links.by_target(), links.width // 2
    order = random.permutation(len(edges.steps))
    order = order[np.argsort(edges.steps[order], kind="stable")]
    groups = np.split(order, np.searchsorted(edges.steps[order], np.arange(relations) + 1))
    work, room = (max(budget.work(total / relations), _LEAST) for total in (_WORK, _PATHS))
    paths, chances = np.zeros((room, LONGEST), np.int64), np.zeros(room)
    for facts in filter(len, groups[:relations]):
        ends = np.stack([links.sources[facts], edges.targets[facts]], axis=1)
        longest = 1 if budget.is_over(share=0.6) else length
        count, whole = _join(links, edges, joins, ends, longest, work, paths, chances)
        budget.partial |= not whole
        yield paths[:count], chances[:count]


@Kernel
def _join(
    edges: Edges, joins: Edges, ends: Ints, length: int, work: int, paths: Ints, chances: Floats
) -> tuple[int, bool]:
    """Note the ways x, a, b, y between `ends`. Return how many, and whether they are all."""
    count, whole = 0, True
    for fact in range(len(ends)):
        x, y = ends[fact, 0], ends[fact, 1]
        allowance = max(work // (len(ends) - fact), _LEAST)
        count = _close(edges, joins, x, y, (NONE, NONE), 1.0, paths, chances, count)
        firsts = _some(edges, x, allowance // 32, fact)
        whole &= length == 1 or firsts.step == 1
        for one in firsts:
            a, first, work = np.int64(edges.targets[one]), np.int64(edges.steps[one]), work - 1
            if length == 1 or a in (x, y):
                continue
            chance = 1 / len(leaving(edges, x, first))
            count = _close(edges, joins, a, y, (first, NONE), chance, paths, chances, count)
            seconds = _some(edges, a, allowance // len(firsts), fact + one)
            if length == 2:
                continue
            whole, work = whole and seconds.step == 1, work - len(seconds)
            for two in seconds:
                b, second = np.int64(edges.targets[two]), np.int64(edges.steps[two])
                if b not in (x, a, y) and len(leaving(joins, b, y)):
                    both = chance / len(leaving(edges, a, second))
                    count = _close(edges, joins, b, y, (first, second), both, paths, chances, count)
        if work < 0 or count == len(paths):
            return count, False
    return count, whole


@inner
def _some(edges: Edges, entity: int, most: int, offset: int) -> range:
    """Evenly spaced edges of an entity: all of them, unless it is a hub."""
    first, stop = edges.starts[entity], edges.starts[entity + 1]
    stride = (stop - first - 1) // most + 1
    return range(first + offset % stride, stop, stride)


@inner
def _close(
    edges: Edges,
    joins: Edges,
    start: int,
    end: int,
    before: tuple[int, int],
    chance: float,
    paths: Ints,
    chances: Floats,
    count: int,
) -> int:
    """Note each path that has the steps `before`, and then one from `start` to `end`."""
    for edge in leaving(joins, start, end):
        if count < len(paths):
            last = np.int64(joins.targets[edge])
            paths[count, 0], paths[count, 1], paths[count, 2] = before[0], before[1], NONE
            paths[count, int(before[0] != NONE) + int(before[1] != NONE)] = last
            chances[count] = chance / len(leaving(edges, start, last))
            count += 1
    return count
