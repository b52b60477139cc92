"""Writing a model for serving, and saying what it takes and gives. The task writes the model."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ruleweave.errors import UserError, counted, listing
from ruleweave.experiment import folder
from ruleweave.graph.encoding import Record
from ruleweave.logic.typed import Program
from ruleweave.repair.guarantee import hard_rules

DESCRIPTION = "assets.extra/ruleweave.json"
EXPORT_FORMAT = 1
"""The version of an export's description, and of the way in which its tensors are named."""


class Port(Record):
    """One input or output.

    Attributes:
        shape: With `None` for an axis of any length.
        holds: What it is, in words.
        set: The node or edge set that it is about, if any.
        part: For an input of a set: `column`, `numbers`, `number_names`, `id`, `count`, `senders`,
            `receivers`, `features`, `feature_rows`, `feature_columns` or `feature_values`.
        columns: The set's own names for the column, or the columns, that it holds or names.
    """

    name: str
    dtype: str
    shape: tuple[int | None, ...]
    holds: str
    set: str = ""
    part: str = ""
    columns: tuple[str, ...] = ()


class Signature(Record):
    """One function of a SavedModel."""

    name: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]


class Export(Record):
    """What `run.export` wrote. `notes` say where it differs from `run.predict`."""

    format: int = EXPORT_FORMAT
    signatures: tuple[Signature, ...]
    notes: tuple[str, ...] = ()


def write_export(
    out: Path,
    write: Callable[[Path], Sequence[Signature]],
    lost: str | None,
    network_only: bool,
    notes: Sequence[str] = (),
) -> Export:
    """Have `write` fill a folder, and rename that to `out`, which must be new or empty.

    Args:
        lost: What the predictions would lose, if anything. That needs `network_only`.
    """
    if os.path.lexists(out) and not (out.is_dir() and not any(out.iterdir())):
        raise UserError(f"{out} exists, and an export replaces nothing. Choose a new folder.")
    if lost and not network_only:
        raise UserError(
            f"{lost} To export all the same, pass --network-only, or `network_only=True` in Python."
        )
    with folder.beside(place := out.resolve()) as scratch:
        (new := scratch / "new").mkdir()
        export = Export(signatures=(*write(new),), notes=(*filter(None, [lost]), *notes))
        (new / DESCRIPTION).parent.mkdir()
        (new / DESCRIPTION).write_text(export.model_dump_json(indent=2), encoding="utf-8")
        if place.is_dir():
            place.rmdir()  # It fails if the folder has gained a file.
        new.rename(place)
    return export


def lost_repair(program: Program, metrics: Mapping[str, Any]) -> str | None:
    """Say which guarantees an export lacks, if any."""
    if not (names := [rule.name for rule in hard_rules(program)]):
        return None
    changed = counted(sum(metrics["repair"]["changed"].values()), "prediction")
    rules = f"{'rules' if names[1:] else 'rule'} {listing(names)}"
    return (
        f"The export does not repair its predictions, so they may break the hard {rules}. "
        f"In this run, repair changed {changed}."
    )


def left_out(program: Program, data: Mapping[str, Any]) -> Iterator[str]:
    """Say what else `run.predict` does before it calls the model."""
    if names := [rule.name for rule in program.rules if rule.weight == "hard" and not rule.learned]:
        yield f"The export does not check its inputs against {listing(names)}."
    if (reader := data.get("format", "tables")) != "tables":
        yield f"The {reader!r} reader is not in the export. `run.request` makes the inputs with it."
