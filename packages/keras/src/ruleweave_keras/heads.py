"""From node states to the outputs of one target, on nodes, edges or whole graphs."""

from collections.abc import Mapping
from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray
from scipy import sparse

from ruleweave import Graph
from ruleweave.graph.transforms import node_rows
from ruleweave_keras.primitives import gather
from ruleweave_keras.readout import Readout
from ruleweave_keras.tensors import GraphTensors, Tensor, flat_features, graph_tensors

ENDS = ("nodes", "senders", "receivers")
"""The arrays of a subject that index nodes."""


def subject(graph: Graph, name: str) -> dict[str, NDArray[Any]]:
    """Return where the rows of a target's set lie on the node axis."""
    places = node_rows(graph)
    if name in graph.nodes:
        if not any(edges.pool and edges.target == name for edges in graph.edges.values()):
            return {"nodes": places[name]}
        slots = np.searchsorted(graph_tensors(graph)["whole_nodes"], places[name])
        return {"nodes": places[name], "wholes": slots.astype(np.int32)}
    edges = graph.edges[name]
    return {
        "senders": places[edges.source][edges.senders],
        "receivers": places[edges.target][edges.receivers],
        "features": sparse.csr_array(edges.features).toarray(),
    }


def subject_rows(
    graph: Graph, name: str, rows: NDArray[np.int64], places: Mapping[str, NDArray[np.int32]]
) -> tuple[NDArray[np.int32], dict[str, NDArray[Any]]]:
    """Return the nodes that some rows of a set read, and a `subject` whose `ENDS` index those."""
    order = np.arange(len(rows), dtype=np.int32)
    if name in graph.nodes:
        return places[name][rows], {"nodes": order}
    edges = graph.edges[name]
    ends = places[edges.source][edges.senders[rows]], places[edges.target][edges.receivers[rows]]
    features = sparse.csr_array(flat_features(edges)[rows]).toarray()
    return np.append(*ends), {
        "senders": order,
        "receivers": order + len(rows),
        "features": features,
    }


class Head(keras.layers.Layer):
    """Two dense layers on what is known of each row of a `subject`.

    That is a node's state; a whole's own state and the readout of its parts; or an edge's
    features, the states at its ends and their product.
    """

    def __init__(self, units: int, readout: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units, self.readout = units, Readout(readout)

    def build(self, states_shape: Any, subject_shape: Mapping[str, Any], graph_shape: Any) -> None:
        hidden = width = states_shape[1]
        if "wholes" in subject_shape:
            self.readout.build(states_shape, graph_shape)
            width *= 2
        elif "senders" in subject_shape:
            width = 3 * hidden + subject_shape["features"][1]
        self.hidden = keras.layers.Dense(hidden, activation="relu")
        self.last = keras.layers.Dense(self.units)
        self.hidden.build((None, width))
        self.last.build((None, hidden))

    def call(self, states: Tensor, subject: Mapping[str, Tensor], graph: GraphTensors) -> Tensor:
        if "senders" in subject:
            ends = [gather(states, subject[end]) for end in ("senders", "receivers")]
            known = [*ends, ends[0] * ends[1], subject["features"]]
        else:
            known = [gather(states, subject["nodes"])]
        if "wholes" in subject:
            known.append(gather(self.readout(states, graph), subject["wholes"]))
        return self.last(self.hidden(ops.concatenate(known, axis=1)))
