"""Making any guess at a graph problem feasible, in time linear in the graph."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ruleweave.problems import Search, SimpleGraph
from ruleweave_solve.classical.clock import FOREVER, watched

Mask = NDArray[np.bool_]

_MOST_WORK = 20_000_000
"""Edges that may be looked at after the deadline. Any vertex then left gets a colour to itself."""


def independent_set(graph: SimpleGraph, scores: ArrayLike = 0, search: Search = FOREVER) -> Mask:
    """Take each vertex that fits, highest score first, and then lowest degree.

    Scores may be a set's mask, or probabilities. The set is maximal unless the time runs out.
    """
    offsets, neighbours, _ = graph.adjacency
    chosen, blocked = np.zeros((2, graph.nodes), bool)
    for vertex in watched(_ranked(scores, graph.degrees).tolist(), search):
        if not blocked[vertex]:
            chosen[vertex] = True
            blocked[neighbours[offsets[vertex] : offsets[vertex + 1]]] = True
    return np.asarray(chosen)


def clique(graph: SimpleGraph, scores: ArrayLike = 0) -> Mask:
    """Take each vertex that fits, highest score first, and then highest degree."""
    offsets, neighbours, _ = graph.adjacency
    chosen, candidates = np.zeros(graph.nodes, bool), _ranked(scores, -graph.degrees)
    while len(candidates):
        chosen[vertex := candidates[0]] = True
        around = neighbours[offsets[vertex] : offsets[vertex + 1]]
        candidates = candidates[np.isin(candidates, around)]
    return chosen


def coloring(
    graph: SimpleGraph, colors: ArrayLike | None = None, search: Search = FOREVER
) -> NDArray[np.int64]:
    """Give one end of each edge within a colour the first colour that its neighbours lack.

    Without `colors`, every vertex is coloured so, by falling degree (Welsh and Powell, 1967).
    """
    if colors is None:
        given = np.full(graph.nodes, -1)
    else:
        given = np.unique(np.asarray(colors), return_inverse=True)[1]
        given[graph.edges[np.equal(*given[graph.edges.T]), 1]] = -1
    order = _ranked(0, -graph.degrees)
    return first_fit(graph, given, order[given[order] < 0], search)


def first_fit(
    graph: SimpleGraph, colors: NDArray[np.int64], order: NDArray[np.int64], search: Search
) -> NDArray[np.int64]:
    """Fill in the colours that are -1. Once the time runs out, the rest get new colours."""
    offsets, neighbours, _ = graph.adjacency
    for vertex in watched(order.tolist(), search):
        taken = set(colors[neighbours[offsets[vertex] : offsets[vertex + 1]]].tolist())
        color = 0
        while color in taken:
            color += 1
        colors[vertex] = color
    if (colors < 0).any():
        _in_rounds(graph, colors)
    return np.unique(colors, return_inverse=True)[1]


def _in_rounds(graph: SimpleGraph, colors: NDArray[np.int64]) -> None:
    """Give a new colour to all blank vertices that outrank their blank neighbours (Luby, 1986)."""
    ranks, edges = np.random.default_rng(0).random(graph.nodes), graph.edges.T
    work = 0
    while (blank := colors < 0).any() and work < _MOST_WORK:
        edges = edges[:, blank[edges[0]] & blank[edges[1]]]
        blank[np.where(ranks[edges[0]] < ranks[edges[1]], *edges)] = False
        colors[blank], work = colors.max() + 1, work + edges.shape[1] + graph.nodes // 4
    colors[colors < 0] = colors.max() + 1 + np.arange((colors < 0).sum())


def _ranked(scores: ArrayLike, ties: NDArray[Any]) -> NDArray[np.int64]:
    return np.lexsort((ties, -np.broadcast_to(np.asarray(scores, float), ties.shape)))
