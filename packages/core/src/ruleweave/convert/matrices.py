"""To and from adjacency matrices, in which the entry (i, j) is an edge from i to j."""

from typing import Any

import numpy as np
from scipy import sparse

from ruleweave.convert.attributes import as_features
from ruleweave.convert.simple import simple_graph, simple_sets, weights
from ruleweave.errors import UserError
from ruleweave.graph.column import Column
from ruleweave.graph.graph import EdgeSet, Graph, NodeSet


def from_scipy(
    matrix: Any,
    *,
    features: Any = None,
    symmetric: bool = False,
    node_set: str = "node",
    edge_set: str = "edge",
) -> Graph:
    """Make an edge of each stored entry, repeats too. Entries are weights, unless all are 1."""
    edges = matrix_edges(matrix if sparse.issparse(matrix) else np.asarray(matrix), node_set)
    size = np.shape(matrix)[0]
    features = None if features is None else as_features(features, size, "the matrix")
    nodes = NodeSet(np.arange(size), features=features)
    return simple_graph(nodes, edges, edge_set, "weight", symmetric)


def to_scipy(graph: Graph, edge_set: str | None = None) -> sparse.coo_array:
    """Return one entry for each edge, in order. `tocsr()` sums those of parallel edges."""
    nodes, edges = simple_sets(graph, edge_set)
    entries = weights(edges), (edges.senders, edges.receivers)
    return sparse.coo_array(entries, shape=(len(nodes), len(nodes)), copy=True)


def matrix_edges(matrix: Any, name: str, origin: str = "the matrix") -> EdgeSet:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise UserError(f"{origin}: the shape is {matrix.shape}. Give a square adjacency matrix.")
    if matrix.dtype.kind not in "biuf":
        raise UserError(f"{origin}: the values are {matrix.dtype}. Convert them to real numbers.")
    entries = sparse.coo_array(matrix, copy=True)
    if not np.isfinite(entries.data).all():
        raise UserError(f"{origin}: an entry is NaN or infinite. Replace it with a number.")
    columns = {} if (entries.data == 1).all() else {"weight": Column("number", entries.data)}
    return EdgeSet(name, name, entries.row, entries.col, columns=columns)
