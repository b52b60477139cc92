"""Graph attention."""

from typing import Any

import keras
from keras import ops

from ruleweave_keras import (
    Edges,
    GraphLayer,
    GraphTensors,
    States,
    Tensor,
    gather,
    looped,
    project,
    propagate,
    softmax,
)


@keras.saving.register_keras_serializable("ruleweave")
class GAT(GraphLayer):
    """Graph attention (Veličković et al., 2018): x'ᵢ = σ(Σⱼ αⱼᵢ xⱼ W + b), for each head.

    αⱼᵢ is the softmax of LeakyReLU(xⱼ W · a + xᵢ W · a') over node i and its senders j. Maps node
    states [nodes, features] to [nodes, units]: the heads side by side, each units / heads wide.
    """

    takes_sparse = True
    as_output = {"heads": 1}  # noqa: RUF012

    def __init__(self, units: int, heads: int = 1, attention_dropout: float = 0.0, **kwargs: Any):
        super().__init__(units, **kwargs)
        if heads < 1 or units % heads:
            raise ValueError(f"units ({units}) must be a multiple of heads ({heads})")
        self.heads = heads
        self.dropout = keras.layers.Dropout(attention_dropout, dtype="float32")

    def create(self, width: int, edge_width: int) -> None:
        self.kernel = self.matrix("kernel", width, self.units)
        self.sending = self.matrix("sending", self.heads, self.units // self.heads)
        self.receiving = self.matrix("receiving", self.heads, self.units // self.heads)
        self.bias = self.vector("bias", self.units)

    def call(self, states: States, graph: GraphTensors, training: bool = False) -> Tensor:
        values = ops.reshape(project(states, self.kernel), (-1, *self.sending.shape))
        links = self._attend(values, looped(graph))
        links = links._replace(weights=self.dropout(links.weights, training=training))
        return self.activation(ops.reshape(propagate(values, links), (-1, self.units)) + self.bias)

    def _attend(self, values: Tensor, links: Edges) -> Edges:
        sent = gather(ops.sum(values * self.sending, axis=2), links.senders)
        received = gather(ops.sum(values * self.receiving, axis=2), links.receivers)
        scores = ops.leaky_relu(sent + received, 0.2)
        return links._replace(weights=softmax(scores, links.receivers, links.count))
