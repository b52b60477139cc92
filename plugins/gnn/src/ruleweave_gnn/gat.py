"""Graph attention."""

import keras
from keras import ops

from ruleweave_gnn.multi_head import MultiHead
from ruleweave_keras import Edges, GraphTensors, States, Tensor, additive, attend, looped, project


@keras.saving.register_keras_serializable("ruleweave")
class GAT(MultiHead):
    """Graph attention (Veličković et al., 2018): x'ᵢ = σ(Σⱼ αⱼᵢ xⱼ W + b), for each head.

    αⱼᵢ is the softmax of LeakyReLU(xⱼ W · a + xᵢ W · a') over node i and its senders j. Maps node
    states [nodes, features] to [nodes, units].
    """

    def create(self, width: int, edge_width: int) -> None:
        self.kernel = self.matrix("kernel", width, self.units)
        self.sending = self.matrix("sending", self.heads, self.depth)
        self.receiving = self.matrix("receiving", self.heads, self.depth)
        self.bias = self.vector("bias", self.units)

    def call(self, states: States, graph: GraphTensors, training: bool = False) -> Tensor:
        values = project(states, self.kernel)
        rate = self.attention_dropout if training else 0.0
        scores, links = self._scores(values), looped(graph)
        summed = attend(self.split(values), *scores, links, rate=rate, seeds=self.seeds)
        return self.activation(ops.reshape(summed, (-1, self.units)) + self.bias)

    def attention(self, states: States, graph: GraphTensors) -> Edges:
        """Return the edges and added loops, with α as their weights: [edges, heads]."""
        return additive(*self._scores(project(states, self.kernel)), looped(graph))

    def _scores(self, values: Tensor) -> tuple[Tensor, Tensor]:
        by_head = ops.concatenate([self.by_head(self.sending), self.by_head(self.receiving)], 1)
        scores = ops.matmul(values, by_head)
        return scores[:, : self.heads], scores[:, self.heads :]
