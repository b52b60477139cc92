"""Settings for networks and training. This module does not import Keras."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from ruleweave.experiment.options import TaskOptions
from ruleweave.options import Options


class LayerOptions(Options):
    """How a layer is stacked into a network. A subclass's own fields go to the layer."""

    hidden: int = Field(default=64, ge=1, le=2**16)
    """The width of each hidden layer."""
    layers: int = Field(default=2, ge=1, le=1000)
    """How many layers to stack."""
    activation: Literal["relu", "elu", "gelu", "silu", "tanh"] = "relu"
    """What follows each hidden layer."""
    dropout: float = Field(default=0.5, ge=0, lt=1)
    """The share of hidden units dropped in training."""
    input_dropout: float | None = Field(default=None, ge=0, lt=1)
    """The share of features dropped in training.
    By default `dropout` for word counts, 0.2 for 50 or more numbers, and otherwise 0."""
    head: bool = False
    """Whether a dense layer follows the stack. If not, the last layer gives the outputs."""
    readout: Literal["sum", "mean", "max", "attention"] = "sum"
    """How the states of a whole's parts are combined, for a target on whole graphs."""


class MLPOptions(LayerOptions):
    """Dense layers."""


class RegularizerOptions(Options):
    """How strongly rules count. A subclass's own fields go to the regularizer."""

    strength: NonNegativeFloat | None = None
    """What multiplies every rule's weight. By default it is chosen on the validation rows."""


class TrainOptions(TaskOptions):
    """The `train:` block of the `predict` task."""

    epochs: PositiveInt = 300
    """The most epochs of one training."""
    patience: PositiveInt | None = 100
    """Stop after this many epochs with no gain on the validation rows; `null` never stops early."""
    batch_size: PositiveInt | None = 64
    """The small graphs of a collection in one step; `null` takes all. Other data is one batch."""
    learning_rate: PositiveFloat = 0.01
    """Adam's step size."""
    weight_decay: NonNegativeFloat | None = None
    """The loss gains half of this times the sum of squares of the first layer's matrices.
    By default 2 / labels, up to 0.015 with validation rows and 0.001 without."""
