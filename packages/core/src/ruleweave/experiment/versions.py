"""Telling that a run comes from a newer release."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ruleweave.errors import UserError
from ruleweave.experiment import folder
from ruleweave.experiment.options import FORMAT, newer_format
from ruleweave.files import read_text
from ruleweave.plugins import installed


def refuse_newer(path: Path) -> None:
    """Look for the format in the bare text, as a newer release may have changed all else."""
    text = read_text(file) if (file := path / folder.SETTINGS).is_file() else ""
    stated = re.search(r"\bruleweave\W?:.*?\bformat\W+(\d{1,9})", text, re.DOTALL)
    if stated and int(stated[1]) > FORMAT:
        raise UserError(f"{path} {newer_format(int(stated[1]))}.")


@contextmanager
def naming_newer_plugins(settings: Mapping[str, Any]) -> Iterator[None]:
    """If loading fails, name the plugins that are older than those which wrote the run."""
    try:
        yield
    except UserError as error:
        wrote = settings["ruleweave"].get("plugins", {})
        newer = [
            f"\nThe run was written by {each.distribution} {version}, and {each.version} is "
            "installed. Upgrade it."
            for each in installed().plugins
            if _release(version := wrote.get(each.distribution, "")) > _release(each.version)
        ]
        if not newer:
            raise
        raise UserError("".join([str(error), *dict.fromkeys(newer)])) from error


def _release(version: object) -> list[int]:
    return [*map(int, re.findall(r"\d+", str(version).partition("+")[0])[:3])]
