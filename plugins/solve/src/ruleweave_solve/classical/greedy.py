"""Greedy constructions. One that runs out of time finishes in a cheaper way."""

from collections import deque
from heapq import heapify, heappop, heappush
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ruleweave.problems import MaxSAT, Search, SimpleGraph
from ruleweave_solve.classical import repair
from ruleweave_solve.classical.clock import FOREVER, watched
from ruleweave_solve.classical.repair import Mask


def neighbour_lists(graph: SimpleGraph) -> list[list[int]]:
    offsets, neighbours, _ = graph.adjacency
    flat = neighbours.tolist()
    return [flat[start:end] for start, end in pairwise(offsets.tolist())]


def min_degree(graph: SimpleGraph, search: Search = FOREVER) -> Mask:
    """Build an independent set from the vertex that has the fewest neighbours left, in turn."""
    around, n = neighbour_lists(graph), graph.nodes
    degrees, gone, chosen = graph.degrees.tolist(), bytearray(n), np.zeros(n, bool)
    heapify(heap := (graph.degrees * n + np.arange(n)).tolist())
    for key in watched(iter(lambda: heappop(heap) if heap else None, None), search.part(0.8)):
        if gone[vertex := key % n]:
            continue
        chosen[vertex] = gone[vertex] = True
        touched = set()
        for neighbour in around[vertex]:
            if not gone[neighbour]:
                gone[neighbour] = True
                touched.update(around[neighbour])
                for other in around[neighbour]:
                    degrees[other] -= 1
        for other in touched:
            if not gone[other]:
                heappush(heap, degrees[other] * n + other)
    return repair.independent_set(graph, chosen, search) if heap else chosen


def dsatur(graph: SimpleGraph, search: Search = FOREVER) -> NDArray[np.int64]:
    """Colour next the vertex whose neighbours have the most colours (Brélaz, 1979)."""
    around, n = neighbour_lists(graph), graph.nodes
    order = np.argsort(-graph.degrees, kind="stable")
    vertices, ranks, colors, seen = order.tolist(), order.argsort().tolist(), [-1] * n, [0] * n
    heap = list(range(n))
    for key in watched(iter(lambda: heappop(heap) if heap else None, None), search.part(0.7), 64):
        if colors[vertex := vertices[key % n]] >= 0:
            continue
        bit = ~seen[vertex] & (seen[vertex] + 1)  # The lowest colour that no neighbour has.
        colors[vertex] = bit.bit_length() - 1
        for other in around[vertex]:
            if colors[other] < 0 and not seen[other] & bit:
                seen[other] |= bit
                heappush(heap, ranks[other] - n * seen[other].bit_count())
    partial = np.array(colors, np.int64)
    return repair.first_fit(graph, partial, order[partial[order] < 0], search)


def cut(graph: SimpleGraph, search: Search = FOREVER) -> Mask:
    """Put each vertex on the side where it cuts more, breadth first (Sahni and Gonzalez, 1976).

    If some cut has every positive edge and no negative one, this is it.
    """
    offsets, neighbours, weights = (each.tolist() for each in graph.adjacency)
    pulls, reached = [0] * graph.nodes, bytearray(graph.nodes)
    sides = np.random.default_rng(search.seed).random(graph.nodes) < 0.5
    roots, queue = (root for root in range(graph.nodes) if not reached[root]), deque[int]()
    for _ in watched(range(graph.nodes), search, 64):
        vertex = queue.popleft() if queue else next(roots)
        reached[vertex] = True
        sides[vertex] = side = pulls[vertex] > 0
        for at in range(offsets[vertex], offsets[vertex + 1]):
            pulls[other := neighbours[at]] += -weights[at] if side else weights[at]
            if weights[at] and not reached[other]:
                reached[other] = True
                queue.append(other)
    return sides


def shaken_cut(graph: SimpleGraph, search: Search = FOREVER) -> Mask:
    """From a random cut, move half of the vertices that would gain, all at once, a few times."""
    rng, (first, second) = np.random.default_rng(search.seed), graph.edges.T
    sides = rng.random(graph.nodes) < 0.5
    for _ in range(8):
        gains = np.where(sides[first] == sides[second], graph.weights, -graph.weights)
        gains = np.bincount(first, gains, graph.nodes) + np.bincount(second, gains, graph.nodes)
        sides ^= (gains > 0) & (rng.random(graph.nodes) < 0.5)
    return sides


def majority(problem: MaxSAT) -> Mask:
    """Give each variable its weightier sign, counting short clauses more (Jeroslow and Wang, 1990).

    Hard clauses outvote soft ones, but may still be broken.
    """
    clauses = problem.clauses
    weights = np.where(problem.hard, 1 + problem.weights.sum(dtype=float), problem.weights)
    votes = (weights * 0.5 ** np.diff(clauses.offsets))[clauses.owners] * np.sign(clauses.literals)
    return np.bincount(np.abs(clauses.literals) - 1, votes, clauses.variables) > 0
