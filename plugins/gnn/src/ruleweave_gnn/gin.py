"""The graph isomorphism network."""

import keras
from keras import ops

from ruleweave_gnn.aggregation import mix_and_project
from ruleweave_keras import GraphLayer, GraphTensors, States, Tensor, edges, propagate, receiving


@keras.saving.register_keras_serializable("ruleweave")
class GIN(GraphLayer):
    """Graph isomorphism (Xu et al., 2019): x'ᵢ = σ(MLP((1 + ε) xᵢ + Σⱼ wⱼᵢ xⱼ)).

    MLP(h) = ReLU(h W + b) W' + b', and ε is learned from 0. There is no batch normalisation, so
    no graph's output depends on its batch. Maps node states [nodes, features] to [nodes, units].
    """

    takes_sparse = True

    def create(self, width: int, edge_width: int) -> None:
        self.epsilon = self.vector("epsilon", 1)
        self.inner = self.matrix("inner", width, self.units)
        self.inner_bias = self.vector("inner_bias", self.units)
        self.kernel = self.matrix("kernel", self.units, self.units)
        self.bias = self.vector("bias", self.units)

    def call(self, states: States, graph: GraphTensors) -> Tensor:
        def mix(rows: Tensor) -> Tensor:
            return (1 + self.epsilon) * receiving(rows, graph) + propagate(rows, edges(graph))

        hidden = ops.relu(mix_and_project(mix, states, self.inner, graph) + self.inner_bias)
        return self.activation(ops.matmul(hidden, self.kernel) + self.bias)
