"""What is kept of the trainings of a run, so that a second run can skip them.

One seed gives one result, so a resumed run asks for the same trainings in the same order. Their
number in that order is all that there is to know about the place in a search.
"""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from time import monotonic
from typing import Any, Protocol, TypeVar
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, TypeAdapter

from ruleweave.errors import UserError
from ruleweave.experiment.folder import replacing
from ruleweave.experiment.interrupts import Interrupts
from ruleweave.workers import team

FORMAT = 1
"""The version of the checkpoints' layout."""
_MANIFEST, _RECORD = "checkpoints.json", "training-{}.checkpoint.npz"
_T = TypeVar("_T")

Record = dict[str, NDArray[Any]]
"""All that is needed to go on with one training."""


class Store(Protocol):
    """What a trainer needs of checkpoints."""

    def training(self) -> AbstractContextManager[Record | None]:
        """Begin the next training, and yield what was saved of it."""

    def keep(self, record: Callable[[], Record], last: bool) -> None:
        """Take note of an epoch's end. `record` is called only if it is needed."""


ACTIVE: ContextVar[Store | None] = ContextVar("checkpoints", default=None)
"""Where the trainings that begin now are kept, if anywhere."""


@contextmanager
def keeping(store: Store | None) -> Iterator[None]:
    token = ACTIVE.set(store)
    try:
        yield
    finally:
        ACTIVE.reset(token)


def once(work: Callable[[], _T], kind: type[_T]) -> _T:
    """Return the result of long work that uses no trainer. A resumed run reads it, as JSON."""
    if team().size > 1:  # Work that is bounded by the clock would end otherwise on each worker.
        text = team().chiefs(lambda: TypeAdapter(kind).dump_json(once(work, kind)).decode())
        return TypeAdapter(kind).validate_json(text)
    if (store := ACTIVE.get()) is None:
        return work()
    adapter = TypeAdapter(kind)
    with store.training() as saved:
        if saved:
            return adapter.validate_json(saved["result"].tobytes())
        result = work()
        store.keep(lambda: {"result": np.frombuffer(adapter.dump_json(result), np.uint8)}, True)
    return result


class Manifest(BaseModel):
    """What checkpoints were made from, in how many `seconds`, and if their run had `force`."""

    format: int = FORMAT
    inputs: dict[str, Any] = {}
    force: bool = False
    seconds: float = 0.0


def pause(trained: float, saving: float) -> float:
    """Return the seconds to the next save: little work is at risk, and saving takes 1% at most."""
    return max(min(max(trained / 20, 2), 60), 100 * saving)


class Checkpoints:
    """A `Store` in a folder. What an earlier run left there stays until the first save.

    Attributes:
        saved: Whether what the folder holds is of this run.
    """

    def __init__(self, folder: Path, interrupts: Interrupts) -> None:
        self.folder, self.interrupts, self.manifest = folder, interrupts, Manifest()
        self.saved = self._failed = False
        self.unsaved: dict[int, Record] = {}
        self._number, self._clock, self._due = 0, 0.0, pause(0, 0)

    def earlier(self) -> Manifest | None:
        """Return the manifest that is in the folder, if there is one."""
        if not (path := self.folder / _MANIFEST).exists():
            return None
        try:
            if (found := json.loads(path.read_bytes()))["format"] == FORMAT:
                return Manifest.model_validate(found)
            problem = f"has format {found['format']}, and this ruleweave reads {FORMAT}"
        except (OSError, ValueError, KeyError, TypeError):
            problem = "does not read"
        raise UserError(f"{path} {problem}. To start anew, remove its folder.")

    def resume(self, earlier: Manifest) -> None:
        self.manifest, self.saved = earlier, True
        self._due = earlier.seconds + pause(earlier.seconds, 0)

    @contextmanager
    def training(self) -> Iterator[Record | None]:
        self._number, self._clock = self._number + 1, monotonic()
        # A training inside this one would be skipped with it, so it must take no number.
        with self.interrupts.held(), keeping(None):
            yield self._read(self.folder / _RECORD.format(self._number))
        self.interrupts.deliver()

    def keep(self, record: Callable[[], Record], last: bool) -> None:
        now, stopping = monotonic(), self.interrupts.waiting
        self.manifest.seconds += now - self._clock
        self._clock, due = now, self.manifest.seconds >= self._due
        if last or due or stopping:
            self.unsaved[self._number] = record()
        if stopping:
            self.interrupts.deliver()
        if due:
            self._save_if_possible()
            self._due = self.manifest.seconds + pause(self.manifest.seconds, monotonic() - now)
            self._clock = monotonic()

    def save(self) -> None:
        """Write what is still in memory alone. Each file is replaced in one step."""
        if not self.unsaved:
            return
        if not self.saved:
            self.clear()
        self.saved = True
        with replacing(self.folder / _MANIFEST) as file:
            file.write(json.dumps(self.manifest.model_dump(), indent=2).encode())
        for number in [*self.unsaved]:
            with replacing(self.folder / _RECORD.format(number)) as file:
                np.savez(file, **self.unsaved[number])  # type: ignore[arg-type]
            del self.unsaved[number]

    def clear(self) -> None:
        """Remove the checkpoints: the manifest first, since no record counts without it."""
        for pattern in (_MANIFEST, _RECORD.format("*")):
            for path in (*self.folder.glob(pattern), *self.folder.glob(f"{pattern}.partial")):
                path.unlink()
        self.saved = False

    def _save_if_possible(self) -> None:
        try:
            self.save()
        except OSError as error:
            if not self._failed:
                logging.getLogger("ruleweave").warning(
                    f"{self.folder}: cannot save a checkpoint ({error.strerror or error}). "
                    "Training goes on, and will try again."
                )
            self._failed = True

    def _read(self, path: Path) -> Record | None:
        if not (self.saved and path.exists()):
            return None
        with suppress(OSError, ValueError, EOFError, BadZipFile), path.open("rb") as file:
            return dict(np.load(file, allow_pickle=False))
        logging.getLogger("ruleweave").warning(f"{path} is damaged, so its training starts again.")
        return None
