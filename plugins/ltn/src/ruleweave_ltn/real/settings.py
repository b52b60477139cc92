"""The settings of `RealLogic` that name nothing."""

from typing import Literal

from pydantic import PositiveFloat

from ruleweave import Limits, Options


class Settings(Options):
    """How learned values compare, and how large a formula may be."""

    equality: Literal["exponential", "reciprocal"] = "exponential"
    sharpness: PositiveFloat = 1.0
    limits: Limits = Limits()
