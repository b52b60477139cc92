"""The original graph neural network."""

from typing import Any

import keras
from keras import ops

from ruleweave_gnn.equilibrium import equilibrium
from ruleweave_keras import (
    GraphLayer,
    GraphTensors,
    States,
    Tensor,
    collect,
    edges,
    gather,
    pool,
    project,
)


@keras.saving.register_keras_serializable("ruleweave")
class FixedPoint(GraphLayer):
    """Scarselli et al. (2009): x'ᵢ = σ([hᵢ, xᵢ] O + c), where h is the one solution of

        hᵢ = tanh(Σⱼ pⱼᵢ (hⱼ W + eⱼᵢ V) + xᵢ U + b), with pⱼᵢ = wⱼᵢ / Σₖ |wₖᵢ|.

    Where the paper penalises the Jacobian, W is scaled to a spectral norm of `contraction` at
    most, so the solution always exists. Iteration stops when no entry moves by more than
    `tolerance` times the largest, or after `iterations`. Maps [nodes, features] to [nodes, units].
    """

    takes_sparse = True
    local = False

    def __init__(
        self,
        units: int,
        contraction: float = 0.9,
        tolerance: float = 1e-5,
        iterations: int = 200,
        **kwargs: Any,
    ) -> None:
        super().__init__(units, **kwargs)
        if not 0 < contraction < 1:
            raise ValueError(f"contraction must lie between 0 and 1, not {contraction}")
        if tolerance < 0 or iterations < 1:
            raise ValueError("tolerance must be at least 0, and iterations at least 1")
        self.contraction, self.tolerance, self.iterations = contraction, tolerance, iterations

    def create(self, width: int, edge_width: int) -> None:
        self.embedding = self.matrix("embedding", width, self.units)
        self.edge_kernel = self.matrix("edge_kernel", edge_width, self.units)
        self.state_bias = self.vector("state_bias", self.units)
        self.recurrent = self.matrix("recurrent", self.units, self.units)
        self.kernel = self.matrix("kernel", self.units, self.units)
        self.root = self.matrix("root", width, self.units)
        self.bias = self.vector("bias", self.units)

    def call(self, states: States, graph: GraphTensors) -> Tensor:
        links = edges(graph)
        totals = gather(pool(ops.abs(links.weights), links.receivers, links.count), links.receivers)
        links = links._replace(weights=links.weights / ops.where(totals > 0, totals, 1.0))
        drive = project(states, self.embedding) + self.state_bias
        if self.edge_kernel.shape[0]:
            drive += ops.matmul(collect(graph["edge_features"], links), self.edge_kernel)
        settled = equilibrium(drive, self._contracting(), links, self.tolerance, self.iterations)
        return self.activation(
            ops.matmul(settled, self.kernel) + project(states, self.root) + self.bias
        )

    def _contracting(self) -> Tensor:
        # The 8-norm of the singular values bounds the largest closely, and needs no SVD.
        kernel = ops.cast(self.recurrent, "float32")
        gram = ops.matmul(ops.transpose(kernel), kernel)
        eighth_powers = ops.sum(ops.square(ops.matmul(gram, gram)))
        return self.contraction * kernel / ops.maximum(eighth_powers, 1.0) ** 0.125
