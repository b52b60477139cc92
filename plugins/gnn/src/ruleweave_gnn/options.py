"""Each layer's settings under `model:`. This module does not import Keras."""

from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from ruleweave_keras import LayerOptions


class GCNOptions(LayerOptions):
    """Graph convolution."""


class GATOptions(LayerOptions):
    """Graph attention."""

    activation: Literal["relu", "elu", "gelu", "silu", "tanh"] = "elu"
    """What follows each hidden layer."""
    heads: PositiveInt = 8
    """How many heads share the width `hidden`. The output layer has one."""
    attention_dropout: float = Field(default=0.5, ge=0, lt=1)
    """The share of attention weights dropped in training."""

    @model_validator(mode="after")
    def _heads_share_the_width(self) -> Self:
        if self.hidden % self.heads:
            raise ValueError(f"hidden ({self.hidden}) must be a multiple of heads ({self.heads})")
        return self


class MPNNOptions(LayerOptions):
    """Message passing."""

    layers: int = Field(default=1, ge=1, le=1000)
    """How many layers to stack."""
    head: bool = True
    """Whether a dense layer follows the stack."""
    steps: int = Field(default=2, ge=1, le=1000)
    """Rounds of messages within a layer, which share their weights."""
    aggregation: Literal["sum", "mean", "max"] = "mean"
    """How a node combines its messages."""
