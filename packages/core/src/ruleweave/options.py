"""The base of every option model: one source for validation, help and reference pages."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, ValidationInfo

from ruleweave.errors import UserError, suggest


class Options(BaseModel):
    """Frozen settings that refuse unknown keys. A docstring under a field describes it."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )


def _locate(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / path.expanduser()


DataPath = Annotated[Path, AfterValidator(_locate)]
"""A path that is relative to the experiment's file."""


def validated(model: type[Options], settings: Mapping[str, Any], owner: str) -> Any:
    """Return an instance of `model`, or say which of `owner`'s settings is wrong."""
    for key in settings:
        if key not in model.model_fields:
            raise UserError(f"{owner} has no setting {key!r}.{suggest(key, model.model_fields)}")
    try:
        return model.model_validate(settings)
    except ValidationError as error:
        first = error.errors()[0]
        problem = str(first["ctx"]["error"]) if first["type"] == "value_error" else first["msg"]
        parts = owner, ".".join(map(str, first["loc"])), problem.removesuffix(".")
        raise UserError(": ".join(filter(None, parts)) + ".") from None
