"""Dynamic graph attention."""

import keras
from keras import ops

from ruleweave_gnn.aggregation import project_own
from ruleweave_gnn.multi_head import MultiHead
from ruleweave_keras import Edges, GraphTensors, States, Tensor, gather, looped, project


@keras.saving.register_keras_serializable("ruleweave")
class GATv2(MultiHead):
    """Dynamic attention (Brody et al., 2022): x'ᵢ = σ(Σⱼ αⱼᵢ sⱼ + b), for each head.

    With s = x S + c and r = x R + c', αⱼᵢ is the softmax of a · LeakyReLU(sⱼ + rᵢ) over node i and
    its senders j. Maps node states [nodes, features] to [nodes, units].
    """

    def create(self, width: int, edge_width: int) -> None:
        self.sending = self.matrix("sending", width, self.units)
        self.sending_bias = self.vector("sending_bias", self.units)
        self.receiving = self.matrix("receiving", width, self.units)
        self.receiving_bias = self.vector("receiving_bias", self.units)
        self.scoring = self.matrix("scoring", self.heads, self.depth)
        self.bias = self.vector("bias", self.units)

    def call(self, states: States, graph: GraphTensors, training: bool = False) -> Tensor:
        return self.activation(self.combine(*self._attend(states, graph), training) + self.bias)

    def attention(self, states: States, graph: GraphTensors) -> Edges:
        """Return the edges and added loops, with α as their weights: [edges, heads]."""
        return self._attend(states, graph)[1]

    def _attend(self, states: States, graph: GraphTensors) -> tuple[Tensor, Edges]:
        links = looped(graph)
        sent = project(states, self.sending) + self.sending_bias
        received = project_own(states, self.receiving, graph) + self.receiving_bias
        pairs = ops.leaky_relu(gather(sent, links.senders) + gather(received, links.receivers), 0.2)
        return sent, self.weigh(links, ops.sum(self.split(pairs) * self.scoring, axis=2))
