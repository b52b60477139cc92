"""The place of a run: what may be there already, and what `force` and `resume` make of it."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from ruleweave.errors import UserError
from ruleweave.experiment import folder
from ruleweave.experiment.checkpoints import Checkpoints, Manifest
from ruleweave.experiment.inputs import Inputs, changes
from ruleweave.experiment.resuming import Stopped, checkpointing

WORTH_KEEPING = 60
"""The seconds of training that are not discarded unless the user says so."""
_RESUME = "To go on, run the same with --resume (`resume=True` in Python)."
_log = logging.getLogger("ruleweave")


@dataclass
class Destination:
    """A run folder that no other process may write, and the checkpoints beside it."""

    out: Path
    force: bool
    resume: bool
    checkpoints: Checkpoints

    def begin(self, inputs: Inputs) -> bool:
        """Resume or start anew. Return `False` if there is nothing left to do."""
        earlier = self.checkpoints.earlier() if self.resume or not self.force else None
        if self.resume and earlier:
            if changed := changes(earlier.inputs, inputs):
                raise UserError(
                    f"{self.out} cannot be resumed, because it began otherwise:\n{changed}"
                    "Undo that, or start anew with --force in place of --resume."
                )
            self.force = earlier.force = self.force or earlier.force
        if self.resume and not (earlier and self.force) and self._finished(inputs):
            _log.warning(f"{self.out} is finished already.")
            self.checkpoints.clear()
            return False
        folder.check_destination(self.out, self.force)
        if self.resume and earlier:
            _log.warning(f"Resuming {self.out}, after {_spent(earlier)}.")
            self.checkpoints.resume(earlier)
            return True
        if earlier:
            self._give_up(earlier)
        self.checkpoints.manifest = Manifest(inputs=inputs, force=self.force)
        return True

    def write(self, files: Callable[[Path], None]) -> None:
        """Put the run folder in place, and only then let go of the checkpoints."""
        try:
            with folder.building(self.out, self.force, self.checkpoints.folder) as new:
                text = json.dumps(self.checkpoints.manifest.inputs, indent=2)
                (new / folder.INPUTS).write_text(text + "\n", encoding="utf-8")
                files(new)
        except OSError as error:
            raise Stopped(folder.unwritable(self.out, error)) from error
        except UserError as error:
            raise Stopped(error) from error
        self.checkpoints.unsaved.clear()
        self.checkpoints.clear()

    def _finished(self, inputs: Inputs) -> bool:
        try:
            changed = changes(dict(json.loads((self.out / folder.INPUTS).read_bytes())), inputs)
        except (OSError, ValueError, TypeError):
            return False
        if changed and not self.force:
            raise UserError(
                f"{self.out} holds a finished run that was made otherwise:\n{changed}"
                "Choose another folder, or replace it with --force."
            )
        return not changed

    def _give_up(self, earlier: Manifest) -> None:
        found = f"{self.checkpoints.folder} holds an unfinished run, with {_spent(earlier)}."
        if earlier.seconds >= WORTH_KEEPING:
            raise UserError(f"{found} Go on with --resume, or start anew with --force.")
        _log.warning(f"{found} Starting anew, since --resume was not given.")


@contextmanager
def claimed(out: Path, force: bool, resume: bool) -> Iterator[Destination]:
    """Hold a run's place for the block, and keep the checkpoints of what trains in it."""
    if not (resume and out.is_dir()):
        folder.check_destination(out, force)
    with checkpointing(folder.unfinished(out), out, _RESUME) as checkpoints:
        folder.recover(out, checkpoints.folder)
        destination = Destination(out, force, resume, checkpoints)
        try:
            yield destination
        except UserError as error:
            # The same mistake would end a resumed run, and mending it changes the inputs.
            if not isinstance(error, Stopped) and checkpoints.manifest.seconds < WORTH_KEEPING:
                checkpoints.unsaved.clear()
                if checkpoints.saved:
                    checkpoints.clear()
            raise


def _spent(manifest: Manifest) -> str:
    return f"{timedelta(seconds=round(manifest.seconds))} of training"
