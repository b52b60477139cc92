"""The settings under `regularizer:`. This module does not import Keras."""

from collections.abc import Mapping
from typing import Any

from pydantic import field_validator

from ruleweave import Options, UserError
from ruleweave.options import validated
from ruleweave.plugins import Component, installed
from ruleweave_keras import RegularizerOptions


class LogicOptions(RegularizerOptions):
    """The logic regularizer."""

    semantics: str | dict[str, Any] = "probability"
    """The `semantics` component that gives each grounding its truth: its name, or a mapping of
    `name` and [its options](semantics.md)."""
    guard: bool = True
    """Whether to hold the mean prediction near the class shares of the training labels."""

    @field_validator("semantics", mode="before")
    @classmethod
    def _is_installed(cls, given: Any) -> Any:
        find_semantics(given)
        return given


def find_semantics(given: str | Mapping[str, Any]) -> tuple[Component, Options]:
    """Return the component and the options of a name, or of a mapping with the key `name`."""
    values = dict(given) if isinstance(given, Mapping) else {"name": given}
    if not isinstance(name := values.pop("name", None), str):
        raise UserError("name a semantics, as in `product` or `{name: product, stable: true}`.")
    component = installed().find(name, "semantics")
    return component, validated(component.options, values, f"the semantics {name!r}")
