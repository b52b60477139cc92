"""Pooling the nodes of each small graph in a collection."""

from collections.abc import Mapping
from typing import Any, Literal

import keras
from keras import ops

from ruleweave_keras.primitives import gather, pool, softmax
from ruleweave_keras.tensors import GraphTensors, Tensor

_WAYS = ("sum", "mean", "max", "attention")


@keras.saving.register_keras_serializable("ruleweave")
class Readout(keras.layers.Layer):
    """Maps node states [nodes, width] to [wholes, width]. A whole with no parts gets zeros.

    With `attention` (Li et al., 2016) it is Σᵢ softmaxᵢ(xᵢ · a) xᵢ over each whole's parts i.
    """

    def __init__(self, how: Literal["sum", "mean", "max", "attention"] = "sum", **kwargs: Any):
        super().__init__(**kwargs)
        if how not in _WAYS:
            raise ValueError(f"how must be one of {_WAYS}, not {how!r}")
        self.how = how

    def build(self, states_shape: Any, graph_shape: Any) -> None:
        if self.how == "attention":
            self.gate = self.add_weight(shape=(states_shape[1], 1), name="gate")

    def call(self, states: Tensor, graph: GraphTensors) -> Tensor:
        parts = gather(states, ops.cast(graph["parts"], "int32"))
        wholes, count = ops.cast(graph["wholes"], "int32"), ops.shape(graph["whole_nodes"])[0]
        if self.how != "attention":
            return pool(parts, wholes, count, self.how)
        shares = softmax(ops.matmul(parts, self.gate), wholes, count)
        return pool(parts * ops.cast(shares, parts.dtype), wholes, count)

    def compute_output_shape(self, states_shape: Any, graph_shape: Mapping[str, Any]) -> Any:
        return graph_shape["whole_nodes"][0], states_shape[1]
