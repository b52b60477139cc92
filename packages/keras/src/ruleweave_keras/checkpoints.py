"""One training as a record of arrays, and back."""

import json
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from ruleweave import UserError
from ruleweave.experiment.checkpoints import ACTIVE, Record
from ruleweave.experiment.task import Score
from ruleweave.workers import team


@dataclass
class Standing:
    """How far a training has come: its last `epoch`, and the `best` with its score and weights."""

    curves: dict[str, list[float]] = field(default_factory=dict)
    epoch: int = 0
    best: int = 0
    score: Score | None = None
    weights: Sequence[NDArray[Any]] = ()
    finished: bool = False


@dataclass
class State:
    """All that an epoch changes, and the `settings` that tell this training from another."""

    settings: Mapping[str, Any]
    variables: Sequence[keras.Variable]
    order: np.random.Generator
    standing: Standing = field(default_factory=Standing)

    def record(self) -> Record:
        shared = random.getstate(), np.random.get_state()  # noqa: NPY002
        notes = {
            "training": self._identity(),
            "standing": {**vars(self.standing), "weights": None},
            "random": (self.order.bit_generator.state, *shared),
        }
        text = json.dumps(notes, default=np.ndarray.tolist).encode()
        return {
            "notes": np.frombuffer(text, np.uint8),
            **{f"now{at}": np.asarray(each.numpy()) for at, each in enumerate(self.variables)},
            **{f"best{at}": np.asarray(each) for at, each in enumerate(self.standing.weights)},
        }

    def restore(self, record: Record) -> None:
        notes = json.loads(record["notes"].tobytes())
        if notes["training"] != self._identity():
            raise UserError(
                f"the checkpoint of {notes['training']['title']!r} is of another model or "
                "training. To start anew, remove the folder of checkpoints."
            )
        self.standing = standing = Standing(**{**notes["standing"], "weights": []})
        standing.score = standing.score and Score(*standing.score)
        for variable, value in zip(self.variables, self._arrays(record, "now"), strict=True):
            variable.assign(value)
        standing.weights = self._arrays(record, "best")
        # Later models take their first weights from the global generators.
        self.order.bit_generator.state, (version, words, spare), numpy = notes["random"]
        random.setstate((version, tuple(words), spare))
        np.random.set_state(tuple(numpy))  # noqa: NPY002

    def _identity(self) -> dict[str, Any]:
        return {**self.settings, "shapes": [list(each.shape) for each in self.variables]}

    def _arrays(self, record: Record, kind: str) -> list[NDArray[Any]]:
        """NumPy stores a type that is not its own, such as bfloat16, as plain bytes."""
        named = ((f"{kind}{at}", each.dtype) for at, each in enumerate(self.variables))
        return [record[name].view(dtype) for name, dtype in named if name in record]


@contextmanager
def resuming(state: State) -> Iterator[Callable[[], None]]:
    """Restore a training if it has a checkpoint, and yield a function to call after each epoch."""
    store = ACTIVE.get()
    with store.training() if store else nullcontext() as saved:
        # Other workers have no store, and need not see the chief's disk.
        if record := team().chiefs_arrays(saved or {}):
            state.restore(record)
        yield lambda: store.keep(state.record, state.standing.finished) if store else None
