"""GraphSAGE."""

from typing import Any

import keras

from ruleweave_gnn.aggregation import aggregate, mix_and_project, project_own
from ruleweave_keras import (
    Aggregation,
    GraphLayer,
    GraphTensors,
    States,
    Tensor,
    checked_aggregation,
    dense,
    edges,
    project,
)


@keras.saving.register_keras_serializable("ruleweave")
class SAGE(GraphLayer):
    """GraphSAGE (Hamilton et al., 2017): x'ᵢ = σ(xᵢ R + AGGⱼ(wⱼᵢ xⱼ) W + b).

    Maps node states [nodes, features] to [nodes, units], whose rows are not normalised.
    """

    takes_sparse = True

    def __init__(self, units: int, aggregation: Aggregation = "mean", **kwargs: Any) -> None:
        super().__init__(units, **kwargs)
        self.aggregation = checked_aggregation(aggregation)

    def create(self, width: int, edge_width: int) -> None:
        self.root = self.matrix("root", width, self.units)
        self.kernel = self.matrix("kernel", width, self.units)
        self.bias = self.vector("bias", self.units)

    def call(self, states: States, graph: GraphTensors) -> Tensor:
        def mix(rows: Tensor) -> Tensor:
            return aggregate(rows, edges(graph), self.aggregation)

        if self.aggregation == "max":  # A maximum does not commute with the kernel.
            received = project(mix(dense(states)), self.kernel)
        else:
            received = mix_and_project(mix, states, self.kernel, graph)
        return self.activation(project_own(states, self.root, graph) + received + self.bias)
