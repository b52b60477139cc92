"""Relational graph convolution."""

from typing import Any

import keras
from keras import ops

from ruleweave_gnn.aggregation import averaged, project_own, relational
from ruleweave_keras import GraphLayer, GraphTensors, States, Tensor, edges


@keras.saving.register_keras_serializable("ruleweave")
class RGCN(GraphLayer):
    """R-GCN (Schlichtkrull et al., 2018): x'ᵢ = σ(xᵢ R + Σᵣ meanⱼ(wⱼᵢ xⱼ) Wᵣ + b).

    The mean is over the edges j → i of relation r. With `bases`, Wᵣ = Σₖ aᵣₖ Vₖ. `kernel` holds
    the Wᵣ or the Vₖ side by side. Maps node states [nodes, features] to [nodes, units].
    """

    takes_sparse = True

    def __init__(self, units: int, bases: int | None = None, **kwargs: Any) -> None:
        super().__init__(units, **kwargs)
        if bases is not None and bases < 1:
            raise ValueError(f"bases must be at least 1, or None, not {bases}")
        self.bases = bases

    def create(self, width: int, edge_width: int) -> None:
        self.root = self.matrix("root", width, self.units)
        self.kernel = self.matrix("kernel", width, (self.bases or self.relations) * self.units)
        if self.bases:
            self.coefficients = self.matrix("coefficients", self.relations, self.bases)
        self.bias = self.vector("bias", self.units)

    def call(self, states: States, graph: GraphTensors) -> Tensor:
        shape = self.kernel.shape[0], self.bases or self.relations, self.units
        kernel = ops.reshape(self.kernel, shape)
        if self.bases:
            kernel = ops.einsum("rk,fku->fru", self.coefficients, kernel)
        links, relation = edges(graph), ops.cast(graph["relation"], "int32")
        groups = links.receivers * self.relations + relation
        links = averaged(links, groups, links.count * self.relations)
        received = relational(states, kernel, links, graph)
        return self.activation(project_own(states, self.root, graph) + received + self.bias)
