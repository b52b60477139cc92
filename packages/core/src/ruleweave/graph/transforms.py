"""Taking a graph apart: its subgraphs, and the small graphs of a collection."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ruleweave.graph.graph import Graph, Matrix

Masks = Mapping[str, NDArray[np.bool_]]
Index = NDArray[np.int64]


def subgraph(graph: Graph, keep: Masks) -> Graph:
    """Keep the marked rows of the sets in `keep`, and drop each edge that loses an end."""
    if not keep:
        return graph
    kept = {name: keep.get(name, np.ones(len(rows), bool)) for name, rows in graph.sets.items()}
    kept |= {name: kept[name] & kept_rows(graph, kept, name) for name in graph.edges}
    return _take(graph, {name: np.flatnonzero(mask) for name, mask in kept.items()})


def kept_rows(graph: Graph, keep: Masks, name: str) -> NDArray[np.bool_]:
    """Mark the rows of a set that stay if the nodes in `keep` do."""
    if (edges := graph.edges.get(name)) is None:
        return keep[name]
    return keep[edges.source][edges.senders] & keep[edges.target][edges.receivers]


def subgraphs(graph: Graph, groups: Matrix) -> list[Graph]:
    """Return, for each row of a sparse [groups, nodes], its nodes and the edges among them."""
    columns, places = sparse.csc_array(groups), node_rows(graph)
    members = {name: columns[:, own] for name, own in places.items()}
    for name, e in graph.edges.items():
        members[name] = members[e.source][:, e.senders] * members[e.target][:, e.receivers]
    listed = {name: own.tocsr().sorted_indices() for name, own in members.items()}
    rows = {name: np.split(own.indices, own.indptr[1:-1]) for name, own in listed.items()}
    return [_take(graph, {name: rows[name][n] for name in rows}) for n in range(groups.shape[0])]


def unbatch(graph: Graph) -> list[Graph]:
    """Split a graph into its connected components.

    An edge set that pools joins each whole to its parts, so a molecule is one component.
    """
    return subgraphs(graph, components(edge_groups(graph, [*graph.edges])))


def widened(graph: Graph, reached: Masks) -> dict[str, NDArray[np.bool_]]:
    """Mark these nodes, and those that share an edge with one."""
    found = {name: own.copy() for name, own in reached.items()}
    for edges in graph.edges.values():
        found[edges.source][edges.senders[reached[edges.target][edges.receivers]]] = True
        found[edges.target][edges.receivers[reached[edges.source][edges.senders]]] = True
    return found


def node_rows(graph: Graph) -> dict[str, NDArray[np.int32]]:
    """Return each node set's places along the node axis, on which they lie one after another."""
    sizes = [len(nodes) for nodes in graph.nodes.values()]
    places = np.split(np.arange(sum(sizes), dtype=np.int32), np.cumsum(sizes)[:-1])
    return dict(zip(graph.nodes, places, strict=True))


def node_groups(graph: Graph, members: Sequence[tuple[str, Index]]) -> Matrix:
    """Return a sparse [groups, nodes]. Each of `members` is a node set, and a row of it a group."""
    places, none = node_rows(graph), np.zeros(0, np.int64)
    nodes = np.concatenate([none, *(places[name][rows] for name, rows in members)])
    groups = np.tile(np.arange(count := len(members[0][1]) if members else 0), len(members))
    shape = count, sum(map(len, places.values()))
    return sparse.csr_array((np.ones(len(nodes), bool), (groups, nodes)), shape=shape)


def edge_groups(graph: Graph, names: Sequence[str]) -> Matrix:
    """Return the two ends of each edge of some sets, as a sparse [edges, nodes]."""
    sets = (graph.edges[name] for name in names)
    ends = (node_groups(graph, [(e.source, e.senders), (e.target, e.receivers)]) for e in sets)
    return sparse.vstack([node_groups(graph, []), *ends], format="csr")


def components(groups: Matrix) -> Matrix:
    """Merge the rows of a sparse [groups, nodes] that overlap. A node in none stands alone."""
    (rows, columns), nodes, size = groups.nonzero(), groups.shape[1], sum(groups.shape)
    links = sparse.coo_array((np.ones(len(rows), bool), (nodes + rows, columns)), (size, size))
    return grouping(connected_components(links, directed=False)[1][:nodes])


def grouping(labels: Index) -> Matrix:
    """Return a sparse [groups, members], given the group of each member."""
    entries = np.ones(len(labels), bool), (labels, np.arange(len(labels)))
    return sparse.csr_array(entries, shape=(labels.max(initial=-1) + 1, len(labels)))


def _take(graph: Graph, rows: Mapping[str, Index]) -> Graph:
    """Return the graph of these rows, which ascend, and hold both ends of each of their edges."""
    nodes = {
        name: each if len(own := rows[name]) == len(each) else each.take(own, ids=each.ids[own])
        for name, each in graph.nodes.items()
    }
    edges = {
        name: each.take(
            rows[name],
            senders=np.searchsorted(rows[each.source], each.senders[rows[name]]),
            receivers=np.searchsorted(rows[each.target], each.receivers[rows[name]]),
            listed=None if each.listed is None else int((rows[name] < each.listed).sum()),
        )
        for name, each in graph.edges.items()
    }
    return Graph(nodes, edges)
