"""The base of attention layers."""

from typing import Any

import keras
from keras import ops

from ruleweave_keras import Edges, GraphLayer, Tensor, propagate, softmax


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
        self.heads, self.depth = heads, units // heads
        self.dropout = keras.layers.Dropout(attention_dropout, dtype="float32")

    def split(self, rows: Tensor) -> Tensor:
        """Turn [rows, units] into [rows, heads, depth]."""
        return ops.reshape(rows, (-1, self.heads, self.depth))

    def weigh(self, links: Edges, scores: Tensor) -> Edges:
        """Weigh edges by the softmax of their [edges, heads] scores within each receiver."""
        return links._replace(weights=softmax(scores, links.receivers, links.count))

    def combine(self, values: Tensor, links: Edges, training: bool) -> Tensor:
        """Sum [nodes, units] values along edges, each head by its own weights."""
        links = links._replace(weights=self.dropout(links.weights, training=training))
        return ops.reshape(propagate(self.split(values), links), (-1, self.units))
