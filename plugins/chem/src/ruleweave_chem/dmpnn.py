"""The directed message passing network."""

from typing import Any

import keras
from keras import ops

from ruleweave_chem.pairs import numbered_pairs
from ruleweave_keras import (
    GraphLayer,
    GraphTensors,
    States,
    Tensor,
    dense,
    dropout,
    edges,
    gather,
    pool,
)


@keras.saving.register_keras_serializable("ruleweave")
class DMPNN(GraphLayer):
    """Directed message passing (Yang et al., 2019): states lie on edges, and never turn back.

        h⁰ᵢⱼ = ReLU([xᵢ, eᵢⱼ] A + a)
        hᵢⱼ ← ReLU(h⁰ᵢⱼ + (Σ over k → i, k ≠ j, of wₖᵢ hₖᵢ) M),  `depth` − 1 times
        x'ᵢ = σ([xᵢ, Σₖ wₖᵢ hₖᵢ] W + b)

    Each h is `hidden` wide. Maps node states [nodes, features] to [nodes, units].
    """

    takes_sparse = True

    def __init__(
        self, units: int, hidden: int = 128, depth: int = 3, dropout: float = 0.0, **kwargs: Any
    ) -> None:
        super().__init__(units, **kwargs)
        if min(hidden, depth) < 1:
            raise ValueError(f"hidden ({hidden}) and depth ({depth}) must be at least 1")
        self.hidden, self.depth, self.dropout = hidden, depth, dropout
        self.seeds = keras.random.SeedGenerator()

    def create(self, width: int, edge_width: int) -> None:
        self.start = self.matrix("start", width + edge_width, self.hidden)
        self.start_bias = self.vector("start_bias", self.hidden)
        self.message = self.matrix("message", self.hidden, self.hidden)
        self.kernel = self.matrix("kernel", width + self.hidden, self.units)
        self.bias = self.vector("bias", self.units)

    def call(self, states: States, graph: GraphTensors, training: bool = False) -> Tensor:
        states, links = dense(states), edges(graph)
        rate = self.dropout if training else 0.0
        weights = ops.cast(links.weights, states.dtype)[:, None]
        forth, back = numbered_pairs(links.senders, links.receivers)
        known = ops.concatenate([gather(states, links.senders), graph["edge_features"]], axis=1)
        first = ops.relu(ops.matmul(known, self.start) + self.start_bias)
        sent = weights * first
        for _ in range(self.depth - 1):
            received = gather(pool(sent, links.receivers, links.count), links.senders)
            returned = gather(pool(sent, forth, ops.shape(sent)[0] + 1), back)
            updated = ops.relu(first + ops.matmul(received - returned, self.message))
            sent = weights * dropout(updated, rate, self.seeds)
        known = ops.concatenate([states, pool(sent, links.receivers, links.count)], axis=1)
        return self.activation(
            ops.matmul(dropout(known, rate, self.seeds), self.kernel) + self.bias
        )


def dmpnn(units: int, hidden: int, depth: int, dropout: float, readout: str) -> DMPNN:
    """Return the network with `units` outputs. The `readout` is for the heads that follow it."""
    return DMPNN(units, hidden, depth, dropout)
