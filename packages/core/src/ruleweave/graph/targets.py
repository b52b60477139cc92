"""Naming the columns to predict."""

from typing import Any, Literal

from pydantic import field_validator, model_validator

from ruleweave.options import Options


class TargetOptions(Options):
    """One entry of `predict:`. A plain string is its `name`."""

    name: str
    """`COLUMN` or `SET.COLUMN`."""
    type: Literal["class", "boolean", "number"] | None = None
    """By default, text and whole numbers that look like codes are classes."""
    values: tuple[str, ...] | None = None
    """The classes. By default, those of the training rows."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str | int) else given

    @field_validator("values", mode="before")
    @classmethod
    def _spell_booleans(cls, given: Any) -> Any:
        if not isinstance(given, list | tuple | range):
            return given
        return [str(value).lower() if isinstance(value, bool) else value for value in given]
