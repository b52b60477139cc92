"""Each layer's settings under `model:`. This module does not import Keras."""

from typing import ClassVar, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from ruleweave_keras import LayerOptions


class GCNOptions(LayerOptions):
    """Graph convolution."""


class GATOptions(LayerOptions):
    """Graph attention."""

    learning_rate: ClassVar[float] = 0.005

    activation: Literal["relu", "elu", "gelu", "silu", "tanh"] = "elu"
    """What follows each hidden layer."""
    heads: PositiveInt = 8
    """How many heads share the width `hidden`. The output layer has one."""
    dropout: float = Field(default=0.6, ge=0, lt=1)
    """The share of hidden units dropped in training."""
    attention_dropout: float = Field(default=0.6, ge=0, lt=1)
    """The share of attention weights dropped in training."""

    @model_validator(mode="after")
    def _heads_share_the_width(self) -> Self:
        if self.hidden % self.heads:
            raise ValueError(f"hidden ({self.hidden}) must be a multiple of heads ({self.heads})")
        return self


class GATv2Options(GATOptions):
    """Dynamic graph attention."""


class TransformerOptions(GATOptions):
    """Dot-product attention over each node's senders."""


class SAGEOptions(LayerOptions):
    """GraphSAGE."""

    aggregation: Literal["sum", "mean", "max"] = "mean"
    """How a node combines its senders."""


class RGCNOptions(LayerOptions):
    """Relational graph convolution."""

    bases: int | None = Field(default=None, ge=1, le=1000)
    """How many matrices the relations share. By default each has its own."""


class GINOptions(LayerOptions):
    """The graph isomorphism network."""

    layers: int = Field(default=3, ge=1, le=1000)
    """How many layers to stack."""
    dropout: float = Field(default=0.0, ge=0, lt=1)
    """The share of hidden units dropped in training. Any blurs the counts that GIN relies on."""
    head: bool = True
    """Whether a dense layer follows the stack."""


class APPNPOptions(LayerOptions):
    """Dense layers, whose outputs are then propagated."""

    steps: int = Field(default=10, ge=0, le=1000)
    """Rounds of propagation."""
    teleport: float = Field(default=0.1, ge=0, le=1)
    """The share of its own first output that a node gets back in each round."""


class _IteratedOptions(LayerOptions):
    """For a layer that gets its depth by repeating itself."""

    layers: int = Field(default=1, ge=1, le=1000)
    """How many layers to stack."""
    head: bool = True
    """Whether a dense layer follows the stack."""


class GGNNOptions(_IteratedOptions):
    """The gated graph network."""

    steps: int = Field(default=2, ge=1, le=1000)
    """Rounds of messages within a layer, which share their weights."""
    update: Literal["gru", "lstm"] = "gru"
    """The recurrent cell that takes in a node's messages."""


class MPNNOptions(GGNNOptions):
    """Message passing."""

    aggregation: Literal["sum", "mean", "max"] = "mean"
    """How a node combines its messages."""


class FixedPointOptions(_IteratedOptions):
    """A contraction, iterated to its fixed point."""

    contraction: float = Field(default=0.9, gt=0, lt=1)
    """The most of a change that survives one hop. Nearer 1 reaches further, and settles later."""
    tolerance: float = Field(default=1e-5, ge=0, lt=1)
    """Stop when no entry of the states moves by more than this share of the largest."""
    iterations: int = Field(default=200, ge=1, le=100_000)
    """The most iterations, for the states and again for their gradient."""
