"""Putting a folder in place whole or not at all, and never over a user's own files."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from ruleweave.errors import UserError, listing
from ruleweave.experiment.document import Document
from ruleweave.files import read_text

SETTINGS, SCHEMA, METRICS = "experiment.yaml", "schema.json", "metrics.json"
MODEL, PREDICTIONS, REPORT = "model.keras", "predictions.csv", "report.html"
INPUTS = "inputs.json"

_OURS = (SETTINGS, SCHEMA, METRICS, INPUTS, MODEL, PREDICTIONS, REPORT, "predictions.*.csv")
_LITTER = (".DS_Store", "Thumbs.db")
_NEW, _OLD = "run.new", "run.old"


def refuse_replaced(path: Path, metrics: str, agrees: Callable[[], bool] = lambda: True) -> None:
    """Refuse a folder unless it has an open run's `metrics`, in JSON, and otherwise `agrees`.

    A run reads its files on first use, by when `force` may have put another in its place.
    """
    if json.dumps(json.loads(read_text(path / METRICS))) != metrics or not agrees():
        raise UserError(f"{path} now holds another run. Open that with `rw.load`.")


def check_destination(out: Path, force: bool) -> None:
    """Refuse a place where a run folder cannot go. It is checked before training, and after."""
    if not os.path.lexists(out):
        parent = next(each for each in out.absolute().parents if each.exists())
        if not (parent.is_dir() and os.access(parent, os.W_OK)):
            raise UserError(f"{out}: cannot make a folder in {parent}.")
        return
    if not force:
        raise UserError(
            f"{out} exists. Choose another folder, or replace a run with --force "
            "(`force=True` in Python)."
        )
    files = sorted(out.iterdir()) if out.is_dir() else [out]
    if files and not all((out / name).is_file() for name in (SETTINGS, SCHEMA, METRICS)):
        raise UserError(f"{out} is not a run folder, so --force does not replace it.")
    listed = _listed(out)
    files = [f for f in files if f.is_dir() or f.name not in listed]
    if others := [f.name for f in files if f.is_dir() or not any(map(f.match, _OURS + _LITTER))]:
        raise UserError(
            f"{out} holds {listing(others)}, which no run wrote, so --force does not replace it. "
            "Move that away, or choose another folder."
        )


def _listed(out: Path) -> list[str]:
    """Return the files that a task says it wrote."""
    try:
        return [str(name) for name in Document.of(out / SETTINGS).values["ruleweave"]["files"]]
    except (UserError, KeyError, TypeError):
        return []


def unfinished(out: Path) -> Path:
    """Return the folder that has a run's lock and checkpoints until the run is in place."""
    place = out.resolve() if out.is_symlink() or out.name in ("", "..") else out
    return place.parent / f"{place.name}.unfinished"


@contextmanager
def building(out: Path, force: bool, scratch: Path) -> Iterator[Path]:
    """Yield an empty folder in `scratch`, and rename it to `out` if the block succeeds."""
    try:
        (new := scratch / _NEW).mkdir()
        yield new
        for path in filter(Path.is_file, new.iterdir()):
            with path.open("r+b") as file:  # Some disks report that they are full only now.
                os.fsync(file.fileno())
        check_destination(out, force)
        if (place := out.resolve()).exists():
            place.rename(scratch / _OLD)
        new.rename(place)
    finally:
        recover(out, scratch)


def recover(out: Path, scratch: Path) -> None:
    """Clear up after `building`, wherever it ended. A run that it moved aside in vain goes back."""
    shutil.rmtree(scratch / _NEW, ignore_errors=True)
    if (scratch / _OLD).exists():
        # It is renamed before it is removed, so that half a run is never put back.
        (scratch / _OLD).rename(scratch / _NEW if out.exists() else out.resolve())
        shutil.rmtree(scratch / _NEW, ignore_errors=True)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` in one step, once it is whole on the disk."""
    partial = path.with_name(f"{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def beside(path: Path) -> Iterator[Path]:
    """Yield a scratch folder from which a rename to `path` is atomic."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as scratch:
            yield Path(scratch)
    except OSError as error:
        raise UserError(unwritable(path, error)) from error


def unwritable(path: Path, error: OSError) -> str:
    return f"{path}: cannot write here ({error.strerror or error})."
