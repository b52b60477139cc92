"""Random graphs, whose density grows with their size so that both answers stay common."""

from collections.abc import Callable

import networkx as nx
import numpy as np
from numpy.random import Generator
from scipy.spatial import distance_matrix

Family = Callable[[int, Generator], nx.Graph]


def plain(size: int, random: Generator) -> nx.Graph:
    """Erdős and Rényi's graphs. Nearly all that lack a cycle have a vertex of degree 0 or 1."""
    return _cheapest(random.random((size, size)), np.log(2 * size * np.log(size)), least=0)


def patched(size: int, random: Generator) -> nx.Graph:
    """Sparser, but every vertex is brought up to degree 2, so the least degree tells nothing."""
    return _cheapest(random.random((size, size)), 2 + 0.55 * np.log(size))


def hubs(size: int, random: Generator) -> nx.Graph:
    """Patched graphs in which a few vertices draw many of the edges."""
    pull = random.lognormal(0, 0.5, size)
    return _cheapest(random.random((size, size)) / np.outer(pull, pull), 1.5 * np.log(size))


def geometric(size: int, random: Generator) -> nx.Graph:
    """Patched graphs of points in a square, each joined to those nearby. They have bottlenecks."""
    points = random.random((size, 2))
    return _cheapest(distance_matrix(points, points), 1.7 * np.log(size))


FAMILIES = plain, patched, hubs, geometric


def _cheapest(costs: np.ndarray, degree: float, least: int = 2) -> nx.Graph:
    """Join the cheapest pairs up to a mean degree, then each vertex to its `least` cheapest."""
    size, upper = len(costs), np.triu(costs, 1)
    costs = upper + upper.T + np.diag(np.full(size, np.inf))
    overall = np.sort(costs, axis=None)[round(size * degree)]
    own = np.sort(costs)[:, [least]]
    graph = nx.empty_graph(size)
    graph.add_edges_from(np.argwhere(costs < np.maximum(overall, own)).tolist())
    return graph
