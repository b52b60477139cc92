"""A sample of a graph as the inputs of a network's stages.

A block is laid out as `graph_tensors` is, so a layer takes it for a graph. It also has the
`degrees` of the whole graph, and its `node_set` may list only the first nodes: those that receive.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ruleweave import Graph, Schema
from ruleweave.graph.graph import Matrix
from ruleweave.graph.sampling import Sample, Sampler
from ruleweave.graph.transforms import node_rows
from ruleweave_keras import tiles
from ruleweave_keras.network import Round
from ruleweave_keras.predictor import seen
from ruleweave_keras.sampled.prefetching import aligned
from ruleweave_keras.sampled.room import Room, grown
from ruleweave_keras.tensors import States, block_diagonal, flat_features

_WIDEST_TILE = 32
_CACHE: "WeakKeyDictionary[Graph, Blocks]" = WeakKeyDictionary()


class Stage(NamedTuple):
    """A part of a network, called as `call(states, graph, training)`, and how to feed it.

    Attributes:
        hops: How far its messages travel.
        trims: Whether it can work out the receivers' rows alone.
        scaled: Whether a drawn edge should weigh as much as all that it stands for, as in a sum.
        biased: Whether, even so, a few edges give far from what all give.
        relational: Whether it tells one relation from another.
        width: That of its output.
    """

    call: Round
    hops: int = 1
    trims: bool = False
    scaled: bool = False
    biased: bool = False
    relational: bool = False
    width: int = 0


class Blocks:
    """Cuts inputs out of one graph."""

    def __init__(self, graph: Graph) -> None:
        self.sampler, self.places = Sampler(graph), node_rows(graph)
        flows = self.sampler.flows
        self._starts = np.cumsum([0, *map(len, graph.nodes.values())])
        # NumPy's `take` would copy the whole of a matrix that is stored by columns, every time.
        matrices = map(flat_features, graph.nodes.values())
        self._nodes = [m if sparse.issparse(m) else np.ascontiguousarray(m) for m in matrices]
        self._edges = [flat_features(graph.edges[flow.name]) for flow in flows]
        negative = any((flow.weights < 0).any() for flow in flows if graph.edges[flow.name].weight)
        self.constants = {
            "relations": np.zeros((0, len(flows)), np.float32),
            "negative": np.zeros((0, int(negative)), np.float32),
            "tiled": np.zeros((0, 0), np.int32),
            **dict.fromkeys(("whole_nodes", "parts", "wholes"), np.zeros(0, np.int32)),
        }

    @staticmethod
    def of(graph: Graph, schema: Schema) -> "Blocks":
        """Return those of the sets that a model reads. They are kept as long as the graph is."""
        if graph not in _CACHE:
            _CACHE[graph] = Blocks(seen(graph, schema))
        return _CACHE[graph]

    def inputs(
        self,
        sample: Sample,
        stages: Sequence[Stage],
        room: Room,
        states: Matrix | None = None,
        most: int = 0,
    ) -> dict[str, Any]:
        """Return the nodes' `states`, by default their features, and a block for each stage.

        If the `most` messages that a node can have drawn are given, and are few, blocks get tiles.
        """
        # There is always a spare node, to receive the spare edges.
        wanted = [room(f"nodes{n}", count + 1) for n, count in enumerate(sample.node_counts)]
        sizes, far, blocks = np.maximum.accumulate(wanted), len(wanted) - 1, []
        for stage in stages:
            receivers = far - stage.hops if stage.trims else far
            count = sample.edge_counts[far] if stage.hops else 0
            size = room(f"edges{far}", count) if stage.hops else 0
            block = self._edge_arrays(sample, stage, count, size, sizes[receivers])
            block |= self._node_arrays(sample, sizes[receivers], sizes[far])
            if 0 < most <= _WIDEST_TILE and size >= tiles.FEWEST:
                block |= _tiled(block, count, most)
            blocks.append(block)
            far -= stage.hops
        matrix, rows = self._features(sample.nodes) if states is None else (states, sample.nodes)
        return {"features": _states(matrix, rows, sizes[-1], room), "blocks": blocks}

    def _features(self, nodes: NDArray[np.int32]) -> tuple[Matrix, NDArray[Any]]:
        """Return a matrix, and the row of it that has each node's features."""
        if len(self._nodes) == 1:
            return self._nodes[0], nodes
        sets = self._sets(nodes)
        return _mixed_rows(self._nodes, sets, nodes - self._starts[sets]), np.arange(len(nodes))

    def _node_arrays(self, sample: Sample, receivers: int, senders: int) -> dict[str, NDArray[Any]]:
        nodes = grown(sample.nodes[: senders - 1], senders)
        degrees, unlooped = self.sampler.degrees[nodes], self.sampler.unlooped[nodes]
        loops = np.flatnonzero(unlooped[:receivers]).astype(np.int32)
        return self.constants | {
            "node_set": self._sets(nodes[:receivers]),
            "loops": grown(loops, receivers, receivers - 1),
            "degrees": degrees,
            "looped_degrees": degrees + unlooped,
        }

    def _edge_arrays(
        self, sample: Sample, stage: Stage, count: int, size: int, receivers: int
    ) -> dict[str, NDArray[Any]]:
        messages = sample.messages[:count]
        weights, relation = self.sampler.weights(messages), self.sampler.relations(messages)
        wide = any(each.shape[1] for each in self._edges)
        rows = self.sampler.rows(messages) if wide else np.zeros_like(relation)
        features = _mixed_rows(self._edges, relation, rows)
        features = features.toarray() if sparse.issparse(features) else features
        return {
            "senders": grown(sample.senders[:count], size),
            "receivers": grown(sample.receivers[:count], size, receivers - 1),
            "weights": grown(weights * sample.repeats[:count] if stage.scaled else weights, size),
            "relation": grown(relation, size),
            "edge_features": grown(features, size),
        }

    def _sets(self, nodes: NDArray[np.int32]) -> NDArray[np.int32]:
        return np.searchsorted(self._starts[1:-1], nodes, "right").astype(np.int32)


def _tiled(block: Mapping[str, NDArray[Any]], count: int, most: int) -> dict[str, NDArray[Any]]:
    """Lay out the first `count` edges, which are the real ones, and the loops of real nodes."""
    loops = block["loops"]
    lengths = np.bincount(block["receivers"][:count], minlength=len(loops))
    columns = np.append(block["senders"], loops)
    return tiles.inward(lengths, loops[loops < len(loops) - 1], columns, most)


def _mixed_rows(matrices: Sequence[Matrix], which: NDArray[Any], rows: NDArray[Any]) -> Matrix:
    """Return rows of several matrices as those of their `block_diagonal`, which is never built."""
    if len(matrices) <= 1:
        return block_diagonal(matrices)[rows]
    order, places = np.argsort(which, kind="stable"), np.empty(len(which), np.int64)
    places[order] = np.arange(len(which))
    runs = np.split(rows[order], np.searchsorted(which[order], range(1, len(matrices))))
    return block_diagonal([each[own] for each, own in zip(matrices, runs, strict=True)])[places]


def _states(matrix: Matrix, rows: NDArray[Any], size: int, room: Room) -> States:
    """Return some rows and then spare ones, as `node_features` would."""
    if not sparse.issparse(matrix):
        found = aligned((size, matrix.shape[1]))
        return np.take(matrix, grown(rows, size), axis=0, out=found, mode="clip")
    entries = matrix[rows].tocoo()
    count = room("entries", entries.nnz)
    return {
        "rows": grown(entries.row.astype(np.int32), count, size - 1),
        "columns": grown(entries.col.astype(np.int32), count),
        "values": grown(entries.data, count),
        "shape": np.zeros((size, matrix.shape[1], 0), np.float32),
        "tiled": np.zeros((0, 0), np.int32),
    }
