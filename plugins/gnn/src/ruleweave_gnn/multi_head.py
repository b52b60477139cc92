"""The base of attention layers."""

from typing import Any

import keras
from keras import ops

from ruleweave_keras import Edges, GraphLayer, Tensor, dropout, propagate, softmax


class MultiHead(GraphLayer):
    """A layer whose heads lie side by side, each units / heads wide.

    Args:
        units: The total width.
        heads: How many heads share it.
        attention_dropout: The share of attention weights dropped in training.
    """

    takes_sparse = True
    as_output = {"heads": 1}  # noqa: RUF012

    def __init__(self, units: int, heads: int = 1, attention_dropout: float = 0.0, **kwargs: Any):
        super().__init__(units, **kwargs)
        if heads < 1 or units % heads:
            raise ValueError(f"units ({units}) must be a multiple of heads ({heads})")
        if not 0 <= attention_dropout < 1:
            raise ValueError(
                f"attention_dropout must be from 0 to below 1, not {attention_dropout}"
            )
        self.heads, self.depth, self.attention_dropout = heads, units // heads, attention_dropout
        self.seeds = keras.random.SeedGenerator() if attention_dropout else None

    def split(self, rows: Tensor) -> Tensor:
        """Turn [rows, units] into [rows, heads, depth]."""
        return ops.reshape(rows, (-1, self.heads, self.depth))

    def by_head(self, vectors: Tensor) -> Tensor:
        """Return the [units, heads] matrix that takes each head's dot with its own vector."""
        own = ops.eye(self.heads, dtype=self.compute_dtype)[:, None]
        return ops.reshape(ops.expand_dims(vectors, 2) * own, (self.units, self.heads))

    def weigh(self, links: Edges, scores: Tensor) -> Edges:
        """Weigh edges by the softmax of their [edges, heads] scores within each receiver."""
        return links._replace(weights=softmax(scores, links.receivers, links.count))

    def combine(self, values: Tensor, links: Edges, training: bool) -> Tensor:
        """Sum [nodes, units] values along edges, each head by its own weights."""
        weights = dropout(links.weights, self.attention_dropout if training else 0.0, self.seeds)
        summed = propagate(self.split(values), links._replace(weights=weights))
        return ops.reshape(summed, (-1, self.units))
