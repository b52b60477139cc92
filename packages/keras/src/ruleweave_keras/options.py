"""Settings for networks and training. This module does not import Keras."""

from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_serializer,
)

from ruleweave.experiment.options import TaskOptions
from ruleweave.experiment.validation import chosen
from ruleweave.options import Options

EPOCHS, LEARNING_RATE = 300, 0.01
"""What training takes where neither the user nor the data says otherwise."""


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

    sees_rows_alone: ClassVar[bool] = True


class CNNOptions(Options):
    """Convolutions and a dense layer, on images."""

    sees_rows_alone: ClassVar[bool] = True

    filters: int = Field(default=16, ge=1, le=2**10)
    """The channels of the first convolution. Each later one doubles them, up to 8 times this."""
    hidden: int = Field(default=128, ge=1, le=2**16)
    """The width of the dense layer."""
    dropout: float = Field(default=0.2, ge=0, lt=1)
    """The share of its units dropped in training."""
    shift: float = Field(default=0.08, ge=0, lt=1)
    """The furthest that an image is moved in training, at random, as a share of each side."""


class RegularizerOptions(Options):
    """How strongly rules count. A subclass's own fields go to the regularizer."""

    strength: NonNegativeFloat | None = None
    """What multiplies every rule's weight. By default it is chosen on the validation rows."""


class LearnerOptions(Options):
    """How strongly rules count in a model that takes them itself."""

    strength: NonNegativeFloat | None = None
    """What multiplies every rule's weight. By default it is chosen on the validation rows."""


class ScorerOptions(Options):
    """How entities get their states. A subclass's own fields go to the scorer."""

    dimension: int | None = Field(default=None, ge=2, le=2**14, multiple_of=2)
    """The numbers in an entity's state; a complex one counts as two. By default from the data."""
    encoder: Any = None
    """A layer's name, or its settings with the name under `name`.
    It adds to each entity's state what it makes of the training facts around the entity."""

    @field_validator("encoder")
    @classmethod
    def _complete(cls, given: Any) -> dict[str, Any] | None:
        if given is None:
            return None
        layer = chosen(given, "layer")
        return {"name": layer.name, **layer.options.model_dump(mode="json")}


class TrainOptions(TaskOptions):
    """What a `Trainer` takes."""

    epochs: PositiveInt | None = None
    """The most epochs of one training.
    By default 300 or, in batches of rows, enough for 2,000 steps but at least 10.
    In a sampled graph, enough for 1,000 steps, from 3 to 300."""
    patience: PositiveInt | None = 100
    """Stop after this many epochs with no gain on the validation rows; `null` never stops early."""
    batch_size: PositiveInt | None = 64
    """The small graphs of a collection, or the rows of a batch of rows, in one step.
    In a sampled graph, the labelled rows in one step, and by default 1,024.
    `null` takes all. Other data is one batch."""
    learning_rate: PositiveFloat | None = None
    """Adam's step size. By default 0.01; 0.005 for attention, and 0.004 in batches of rows."""
    schedule: Literal["constant", "cosine"] | None = None
    """With `cosine`, the step size rises over the first tenth of the steps, then falls to zero.
    By default `cosine` in batches of rows and where a sampled epoch has several steps, and
    otherwise `constant`."""
    weight_decay: NonNegativeFloat | None = None
    """The loss gains half of this times the sum of squares of the first layer's matrices.
    By default 2 / labels, up to 0.015 with validation rows and 0.001 without; 0 for images."""

    def filled(self, **defaults: Any) -> Self:
        """Return these settings, with `defaults` for those that were left open."""
        unset = {key: value for key, value in defaults.items() if getattr(self, key) is None}
        return self.model_copy(update=unset)


class PredictOptions(TrainOptions):
    """The `train:` block of the `predict` task."""

    fanout: PositiveInt | Annotated[tuple[PositiveInt, ...], Field(min_length=1)] | None = None
    """Train on samples, with this many of a node's messages of each relation; or a list by hop.
    By default only a graph past `limits.batch_nodes` or `limits.batch_edges` is sampled, with 10,
    or fewer beyond two hops."""

    @model_serializer(mode="wrap")
    def _as_given(self, dump: Callable[[Self], dict[str, Any]]) -> dict[str, Any]:
        """The default `batch_size` follows from the data, so written out it would mean another."""
        left_open = {"batch_size"} - self.model_fields_set
        return {key: value for key, value in dump(self).items() if key not in left_open}
