"""A `Graph` as plain dicts of arrays, which is how it enters Keras.

All node sets lie along one axis, one after another, and so do all edges that carry messages.
Counts come from shapes, so one compiled model serves graphs of any size.
"""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import block_diag

from ruleweave import Graph
from ruleweave.graph.graph import Matrix, Rows
from ruleweave.graph.roles import flows
from ruleweave.graph.transforms import node_rows
from ruleweave_keras import tiles

Tensor: TypeAlias = Any
GraphTensors: TypeAlias = Mapping[str, Tensor]
"""What `graph_tensors` gives."""
States: TypeAlias = Any
"""Node states: a [nodes, width] tensor, or sparse features as `node_features` gives them."""

_CACHE: WeakKeyDictionary[Graph, dict[str, NDArray[Any]]] = WeakKeyDictionary()


def graph_tensors(graph: Graph) -> dict[str, NDArray[Any]]:
    """Return the structure of a graph, with its edges sorted by receiver.

    Returns:
        `node_set` [nodes]: the position of each node's set. `senders`, `receivers`, `weights` and
        `relation` [edges]; each edge set is a relation, and so is its reverse. `edge_features`
        [edges, width]. `loops`: the nodes with no edge to themselves. Two empty arrays say by
        their widths how many `relations` there are, and whether any weight is `negative`.
        In a collection, `whole_nodes` [wholes] are the nodes that stand for the small graphs, and
        each of the nodes `parts` belongs to the one at the same place in `wholes`. The rest is
        a layout of the same edges for speed, so to move an edge, build another `Graph`.
    """
    if graph not in _CACHE:
        _CACHE[graph] = _structure(graph)
    return dict(_CACHE[graph])


def node_features(graph: Graph) -> Any:
    """Return the `features` of all nodes as float32. Each node set has columns of its own.

    Sparse features stay sparse, as a dict of `rows`, `columns` and `values`, an empty array
    `shape` of [nodes, width, 0], and a layout for speed. An image becomes one flat row.
    """
    matrix = block_diagonal([flat_features(nodes) for nodes in graph.nodes.values()])
    if not sparse.issparse(matrix):
        return matrix
    entries = matrix.tocoo()
    return {
        "rows": entries.row.astype(np.int32),
        "columns": entries.col.astype(np.int32),
        "values": entries.data,
        "shape": np.zeros((*matrix.shape, 0), np.float32),
        **tiles.both_ways(entries.row, entries.col, matrix.shape),
    }


def as_dataset(*parts: Any) -> Any:
    """Wrap inputs, and labels and weights if any, as one batch for `fit`, `evaluate` or `predict`.

    Given plain arrays, Keras would slice them as samples, and cut the graph apart.
    """
    import tensorflow as tf

    # One batch has nothing to tune, and `fit` would wait up to seconds for the tuner's thread.
    options = tf.data.Options()
    options.autotune.enabled = False
    return tf.data.Dataset.from_tensors(parts).with_options(options)


def symbolic(example: Any, name: str = "inputs") -> Any:
    """Return a `keras.Input` for each array of a nested dict, with any number of rows."""
    import keras

    if isinstance(example, Mapping):
        own = {key: f"{name}_{key}" if name != "inputs" else key for key in example}
        return {key: symbolic(value, own[key]) for key, value in example.items()}
    return keras.Input(example.shape[1:], dtype=example.dtype.name, name=name)


def _structure(graph: Graph) -> dict[str, NDArray[Any]]:
    places, none = node_rows(graph), np.zeros(0, np.int32)
    parts, features = [(none, none, none, np.zeros(0, np.float32))], []
    for number, flow in enumerate(flows(graph)):
        relation = np.full(len(flow.senders), number, np.int32)
        ends = places[flow.source][flow.senders], places[flow.target][flow.receivers]
        parts.append((*ends, relation, flow.weights.astype(np.float32)))
        features.append(flat_features(graph.edges[flow.name])[flow.rows])
    senders, receivers, relation, weights = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(receivers, kind="stable")
    node_set = np.repeat(np.arange(len(places), dtype=np.int32), [*map(len, places.values())])
    unlooped = np.ones(len(node_set), bool)
    unlooped[senders[senders == receivers]] = False
    senders, receivers = senders[order], receivers[order]
    loops = np.flatnonzero(unlooped).astype(np.int32)
    looped = np.append(receivers, loops), np.append(senders, loops)
    matrix = block_diagonal(features)[order]
    return {
        "node_set": node_set,
        "senders": senders,
        "receivers": receivers,
        "weights": weights[order],
        "relation": relation[order],
        "edge_features": matrix.toarray() if sparse.issparse(matrix) else matrix,
        "loops": loops,
        "relations": np.zeros((0, len(features)), np.float32),
        "negative": np.zeros((0, int((weights < 0).any())), np.float32),
        **_membership(graph, places),
        **tiles.both_ways(*looped, (len(node_set), len(node_set))),
    }


def _membership(graph: Graph, places: Mapping[str, NDArray[np.int32]]) -> dict[str, NDArray[Any]]:
    pools, none = [edges for edges in graph.edges.values() if edges.pool], np.zeros(0, np.int32)
    whole_nodes = np.unique(np.concatenate([none, *(places[each.target] for each in pools)]))
    parts = np.concatenate([none, *(places[each.source][each.senders] for each in pools)])
    wholes = np.concatenate([none, *(places[each.target][each.receivers] for each in pools)])
    slots = np.searchsorted(whole_nodes, wholes).astype(np.int32)
    return {"whole_nodes": whole_nodes, "parts": parts, "wholes": slots}


def flat_features(rows: Rows) -> Matrix:
    """Return a set's features as float32, with an image as one row."""
    matrix = np.zeros((len(rows), 0)) if rows.features is None else rows.features
    flat = matrix.reshape(len(rows), prod(matrix.shape[1:])) if matrix.ndim > 2 else matrix
    return flat.astype(np.float32, copy=False)


def block_diagonal(blocks: Sequence[Matrix]) -> Matrix:
    """Join several sets' features, each with a last column of ones that tells its rows apart."""
    if len(blocks) <= 1:
        return blocks[0] if blocks else np.zeros((0, 0), np.float32)
    if any(map(sparse.issparse, blocks)):
        marked = [sparse.hstack([sparse.csr_array(b), np.ones((b.shape[0], 1))]) for b in blocks]
        return sparse.block_diag(marked, format="csr", dtype=np.float32)
    return block_diag(*(np.hstack([b, np.ones((len(b), 1), np.float32)]) for b in blocks))
