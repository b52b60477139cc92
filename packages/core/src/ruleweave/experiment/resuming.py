"""Holding a folder of checkpoints while something trains, and saving them however that ends."""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from tempfile import mkdtemp

from ruleweave.errors import UserError
from ruleweave.experiment.checkpoints import Checkpoints, keeping
from ruleweave.experiment.folder import unwritable
from ruleweave.experiment.interrupts import Interrupts
from ruleweave.workers import team

_LOCK = "checkpoints.lock"
_log = logging.getLogger("ruleweave")


class Stopped(UserError):
    """The cause lies outside the experiment, as a full disk does, so the run can be resumed."""


@contextmanager
def resumable(folder: str | PathLike[str]) -> Iterator[None]:
    """Keep checkpoints of every `Trainer.train` in the block, as `run` does of its own.

    When the same code runs again, finished trainings return at once, and the unfinished one goes
    on. The checkpoints stay in `folder` until you remove them. Of several workers, the chief alone
    keeps them.
    """
    if not team().is_chief:
        yield
        return
    with checkpointing(Path(folder), Path(folder), "Run the same again to resume.") as checkpoints:
        if earlier := checkpoints.earlier():
            checkpoints.resume(earlier)
        yield
        try:
            checkpoints.save()
        except OSError as error:  # The block's result is in memory, and worth more.
            _log.warning(unwritable(Path(folder), error))


@contextmanager
def checkpointing(folder: Path, name: Path, advice: str) -> Iterator[Checkpoints]:
    """Keep the block's trainings in `folder`. If it fails, save them, and say so with `advice`."""
    with _locked(folder, name), Interrupts().caught() as interrupts:
        checkpoints = Checkpoints(folder, interrupts)
        try:
            with keeping(checkpoints):
                yield checkpoints
        except BaseException as error:
            with interrupts.held():
                news = _saved(checkpoints, advice)
            if isinstance(error, Stopped):
                raise Stopped(f"{error} {news}".strip()) from error
            if news and not isinstance(error, UserError):
                _log.warning(f"Stopped. {news}")
            elif not isinstance(error, Exception):
                _log.warning("Stopped. There was nothing new to save.")
            raise


def _saved(checkpoints: Checkpoints, advice: str) -> str:
    """Save, if need be on the disk of temporary files, and return what the user should know."""
    folder = checkpoints.folder
    with suppress(OSError):
        checkpoints.save()
        return f"The training so far is saved in {folder}. {advice}" if checkpoints.saved else ""
    spare = None
    try:
        spare = Path(mkdtemp(prefix="ruleweave-"))
        checkpoints.folder = spare / folder.name
        shutil.copytree(folder, checkpoints.folder, ignore=shutil.ignore_patterns(_LOCK))
        checkpoints.save()
    except OSError:
        if spare:
            shutil.rmtree(spare, ignore_errors=True)
        return f"There is no room to save what was trained since the last checkpoint. {advice}"
    return (
        f"The training so far is saved in {checkpoints.folder}. Make room, and move that folder "
        f"to {folder}, in place of any that is there. {advice}"
    )


@contextmanager
def _locked(folder: Path, name: Path) -> Iterator[None]:
    """The system lifts the lock when its process dies. Folders that stay empty are removed."""
    from filelock import FileLock, Timeout  # A run that writes nothing need not wait for it.

    made = [folder, *(each for each in folder.parents if not os.path.lexists(each))]
    try:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            held = FileLock(folder / _LOCK).acquire(blocking=False)
        except Timeout:
            raise UserError(
                f"another run is writing to {name}. Wait for it, or choose another folder."
            ) from None
        except OSError as error:
            raise UserError(unwritable(name, error)) from error
        with held:
            try:
                yield
            finally:
                with suppress(OSError):
                    (folder / _LOCK).unlink()
    finally:
        with suppress(OSError):
            for each in made:
                each.rmdir()
