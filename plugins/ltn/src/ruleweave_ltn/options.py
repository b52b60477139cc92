"""The settings under `regularizer:`. This module does not import Keras."""

from pydantic import field_validator

from ruleweave.plugins import installed
from ruleweave_keras import RegularizerOptions


class LogicOptions(RegularizerOptions):
    """The logic regularizer."""

    semantics: str = "probability"
    """The `semantics` component that gives each grounding its truth."""
    guard: bool = True
    """Whether to hold the mean prediction near the class shares of the training labels."""

    @field_validator("semantics")
    @classmethod
    def _is_installed(cls, name: str) -> str:
        installed().find(name, "semantics")
        return name
