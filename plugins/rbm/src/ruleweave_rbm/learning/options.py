"""The settings of a machine that learns. This module does not import Keras."""

from typing import Literal

from pydantic import Field, PositiveFloat

from ruleweave import DataPath, Options
from ruleweave_keras.options import LearnerOptions

ObjectiveName = Literal[
    "discriminative", "hybrid", "contrastive", "persistent", "pseudo_likelihood"
]


class ObjectiveOptions(Options):
    """What training minimises."""

    objective: ObjectiveName = "discriminative"
    """`discriminative` is −log P(targets | the rest), and `pseudo_likelihood` the sum of that over
    all columns. `contrastive` and `persistent` follow the likelihood of whole rows, with chains
    that start at the data or never stop. `hybrid` is `discriminative` plus `contrastive`."""
    generative: PositiveFloat = 0.01
    """The weight of `contrastive` in `hybrid`."""
    sweeps: int = Field(default=1, ge=1, le=100)
    """The Gibbs steps that a chain takes in each step of training."""


class RBMOptions(ObjectiveOptions, LearnerOptions):
    """A restricted Boltzmann machine over the columns of one table."""

    hidden: int = Field(default=32, ge=1, le=2**14)
    """The free hidden units. Rules bring their own."""
    bins: int = Field(default=8, ge=2, le=64)
    """The most quantiles into which a column of numbers is cut. Rules add their own cuts."""


class PromotersOptions(Options):
    """The UCI promoter gene sequences."""

    path: DataPath
    """The file promoters.data, or its folder."""
