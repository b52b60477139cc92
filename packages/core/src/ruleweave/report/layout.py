"""Choosing a part of a graph that is small enough to draw, and placing its nodes."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from ruleweave.graph.graph import Matrix
from ruleweave.logic.bindings import Index

_PIVOTS = 20
_STEPS = 120
_REPELLERS = 8
_SMALL = 200


def undirected(senders: NDArray[np.integer], receivers: NDArray[np.integer], size: int) -> Matrix:
    """Return a symmetric adjacency matrix without loops."""
    apart = senders != receivers
    ends = senders[apart], receivers[apart]
    links = sparse.csr_array((np.ones(len(ends[0]), bool), ends), shape=(size, size))
    return links + links.T


def connected_part(links: Matrix, wanted: NDArray[np.bool_], most: int) -> Index:
    """Return a small graph whole, and otherwise up to `most` nodes of its largest components.

    Each is searched breadth first, from a `wanted` node if it has one.
    """
    if len(wanted) <= min(_SMALL, most):
        return np.arange(len(wanted))
    _, component = csgraph.connected_components(links, directed=False)
    sizes = np.bincount(component)
    parts: list[Index] = []
    for each in np.argsort(-sizes, kind="stable")[:_PIVOTS]:
        members = np.flatnonzero(component == each)
        start = members[wanted[members].argmax()]
        order = csgraph.breadth_first_order(links, start, return_predecessors=False)
        parts.append(order[: most - sum(map(len, parts))])
        if sum(map(len, parts)) >= min(most, len(wanted) / 2):
            break
    return np.concatenate(parts).astype(np.int64)


def layout(links: Matrix) -> NDArray[np.complex128]:
    """Place nodes in the complex plane: links attract, and a few random nodes a step repel.

    Sampling the repulsion, as LargeVis and UMAP do, makes a step linear in nodes and links.
    """
    random, size = np.random.default_rng(0), links.shape[0]
    places = _start(links, random)
    senders, receivers = links.nonzero()
    degrees = np.maximum(np.bincount(senders, minlength=size), 1)
    for rate in np.linspace(1, 0.02, _STEPS):
        along = places[receivers] - places[senders]
        along /= 1 + 0.3 * np.abs(along)
        pull = np.bincount(senders, along.real, size) + 1j * np.bincount(senders, along.imag, size)
        away = places - places[random.integers(size, size=(_REPELLERS, size))]
        push = (away / (0.05 + away.real**2 + away.imag**2)).mean(axis=0)
        places = places + rate * (pull / degrees + 2.5 * push - 0.01 * places)
    return places


def _start(links: Matrix, random: np.random.Generator) -> NDArray[np.complex128]:
    """Pivot MDS (Brandes and Pich, 2006) gives the overall shape, which forces find slowly."""
    size = links.shape[0]
    noise = random.normal(size=size) + 1j * random.normal(size=size)
    if size < 3:
        return np.asarray(noise, np.complex128)
    hops = csgraph.dijkstra(links, indices=random.permutation(size)[:_PIVOTS], unweighted=True).T
    hops = np.minimum(hops, hops[np.isfinite(hops)].max() + 1) ** 2
    hops -= hops.mean(axis=0)
    hops -= hops.mean(axis=1, keepdims=True)
    axes = np.linalg.svd(hops, full_matrices=False)[0] * np.sqrt(size)
    return np.asarray(4 * (axes[:, 0] + 1j * axes[:, 1]) + 0.1 * noise, np.complex128)
