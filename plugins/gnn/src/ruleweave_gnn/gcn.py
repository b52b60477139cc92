"""Graph convolution."""

import keras

from ruleweave_gnn.aggregation import mix_and_project
from ruleweave_keras import GraphLayer, GraphTensors, States, Tensor, looped, normalized, propagate


@keras.saving.register_keras_serializable("ruleweave")
class GCN(GraphLayer):
    """Graph convolution (Kipf and Welling, 2017): x' = σ(D^-½ (A + I) D^-½ x W + b).

    Maps node states [nodes, features] to [nodes, units]. A node that has a loop gets no second
    one, and D counts the edges that a node receives.
    """

    takes_sparse = True

    def create(self, width: int, edge_width: int) -> None:
        self.kernel = self.matrix("kernel", width, self.units)
        self.bias = self.vector("bias", self.units)

    def call(self, states: States, graph: GraphTensors) -> Tensor:
        links = normalized(looped(graph))
        mixed = mix_and_project(lambda rows: propagate(rows, links), states, self.kernel, graph)
        return self.activation(mixed + self.bias)
