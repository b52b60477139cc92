"""Taking a graph apart: its subgraphs, and the small graphs of a collection."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ruleweave.graph.graph import Graph

Masks = Mapping[str, NDArray[np.bool_]]


def subgraph(graph: Graph, keep: Masks) -> Graph:
    """Keep the marked rows of the sets in `keep`, and drop each edge that loses an end."""
    if not keep:
        return graph
    labels = {
        name: np.where(keep.get(name, True), 0, np.ones(len(rows), int))
        for name, rows in graph.sets.items()
    }
    for name, edges in graph.edges.items():
        labels[name] |= labels[edges.source][edges.senders] | labels[edges.target][edges.receivers]
    return next(_parts(graph, labels, 1))


def unbatch(graph: Graph, size: int = 1, seed: int | None = None) -> list[Graph]:
    """Split a graph into graphs of `size` connected components each, shuffled if given a seed.

    An edge set that pools joins each whole to its parts, so a molecule is one component.
    """
    starts = dict(zip(graph.nodes, np.cumsum([0, *map(len, graph.nodes.values())]), strict=False))
    total = sum(map(len, graph.nodes.values()))
    pairs = np.hstack(
        [np.zeros((2, 0), int)]
        + [
            [e.senders + starts[e.source], e.receivers + starts[e.target]]
            for e in graph.edges.values()
        ]
    )
    links = sparse.coo_array((np.ones(pairs.shape[1], bool), tuple(pairs)), shape=(total, total))
    count, component = connected_components(links, directed=False)
    order = np.arange(count) if seed is None else np.random.default_rng(seed).permutation(count)
    parts = -(-count // size)
    # Dealt evenly, so that the last part is no sliver.
    part = (order * parts // max(count, 1))[component]
    labels = {name: part[starts[name] :][: len(nodes)] for name, nodes in graph.nodes.items()}
    labels |= {name: labels[edges.source][edges.senders] for name, edges in graph.edges.items()}
    return [*_parts(graph, labels, parts)]


def _parts(graph: Graph, labels: Mapping[str, NDArray[np.int64]], count: int) -> Iterator[Graph]:
    """Yield the graph of the rows with each label below `count`."""
    groups, places = {}, {}
    for name, own in labels.items():
        order = np.argsort(own, kind="stable")
        bounds = np.searchsorted(own[order], np.arange(count + 1))
        groups[name] = np.split(order, bounds)[1:-1]
        places[name] = np.empty(len(own), np.int64)
        places[name][order] = np.arange(len(own)) - np.searchsorted(own[order], own[order])
    for number in range(count):
        rows = {name: group[number] for name, group in groups.items()}
        nodes = {
            name: each.take(rows[name], ids=each.ids[rows[name]])
            for name, each in graph.nodes.items()
        }
        edges = {
            name: each.take(
                rows[name],
                senders=places[each.source][each.senders[rows[name]]],
                receivers=places[each.target][each.receivers[rows[name]]],
                listed=None if each.listed is None else int((rows[name] < each.listed).sum()),
            )
            for name, each in graph.edges.items()
        }
        yield Graph(nodes, edges)
