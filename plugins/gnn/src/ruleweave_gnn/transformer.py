"""Dot-product attention, masked by the graph."""

import keras
from keras import ops

from ruleweave_gnn.aggregation import project_own
from ruleweave_gnn.multi_head import MultiHead
from ruleweave_keras import Edges, GraphTensors, States, Tensor, edges, gather, project


@keras.saving.register_keras_serializable("ruleweave")
class Transformer(MultiHead):
    """Masked attention (Shi et al., 2021): x'ᵢ = σ(xᵢ W + Σⱼ αⱼᵢ (xⱼ V + c) + b), for each head.

    αⱼᵢ is the softmax of (xᵢ Q + c') · xⱼ K / √d over the senders j of node i, where d is a head's
    width. Keys have no bias, because the softmax would cancel it. Maps node states
    [nodes, features] to [nodes, units].
    """

    def create(self, width: int, edge_width: int) -> None:
        self.query = self.matrix("query", width, self.units)
        self.query_bias = self.vector("query_bias", self.units)
        self.key = self.matrix("key", width, self.units)
        self.values = self.matrix("values", width, self.units)
        self.values_bias = self.vector("values_bias", self.units)
        self.root = self.matrix("root", width, self.units)
        self.bias = self.vector("bias", self.units)

    def call(self, states: States, graph: GraphTensors, training: bool = False) -> Tensor:
        values = project(states, self.values) + self.values_bias
        received = self.combine(values, self.attention(states, graph), training)
        return self.activation(project_own(states, self.root, graph) + received + self.bias)

    def attention(self, states: States, graph: GraphTensors) -> Edges:
        """Return the edges, with α as their weights: [edges, heads]."""
        links = edges(graph)
        # Products of two states overflow float16 long before the states do.
        queries = ops.cast(project_own(states, self.query, graph) + self.query_bias, "float32")
        keys = ops.cast(project(states, self.key), "float32") / self.depth**0.5
        products = gather(queries, links.receivers) * gather(keys, links.senders)
        return self.weigh(links, ops.sum(self.split(products), axis=2))
