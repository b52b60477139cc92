"""Training a machine. Small ones borrow a twin's compiled step, which takes longer than they do."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from threading import Lock
from typing import Any

import numpy as np

from ruleweave import UserError
from ruleweave.options import validated
from ruleweave.workers import team
from ruleweave_keras import TrainOptions
from ruleweave_keras.trainer import History
from ruleweave_rbm.learning.options import ObjectiveName, ObjectiveOptions
from ruleweave_rbm.learning.rbm import RBM, Array
from ruleweave_rbm.learning.training import Lesson, Training

_SMALL, _MOST_KEPT, _LEAST_ROOM = 2**18, 16, 128
_IDLE: dict[Hashable, Training] = {}
_LOCK = Lock()


def train_rbm(
    rbm: RBM,
    states: Any,
    objective: ObjectiveName = "persistent",
    targets: Sequence[int] = (),
    **settings: Any,
) -> History:
    """Train a machine from where it is, and return each term of the loss by epoch.

    Args:
        rbm: The machine.
        states: [rows, visible], between 0 and 1, with NaN for a blank.
        objective: As in `ObjectiveOptions`.
        targets: The places of the columns to predict.
        settings: `generative` and `sweeps`, and the keys of a `train:` block.
    """
    own = {key: settings.pop(key) for key in ObjectiveOptions.model_fields if key in settings}
    losses = validated(ObjectiveOptions, {"objective": objective, **own}, "`train_rbm`")
    if not len(states := rbm.columns.checked(states)):
        raise UserError("there are no states to learn from.")
    options = validated(TrainOptions, settings, "`train_rbm`")
    lesson = Lesson(losses, options, rbm.columns.places(targets))
    rbm.center(states)
    return train(rbm, lesson, states)


def train(rbm: RBM, lesson: Lesson, states: Array, links: Sequence[int] = ()) -> History:
    """Train a machine whose offsets are set. `links` are as in `Training.load`."""
    if max(len(states), rbm.hidden) * rbm.columns.width > _SMALL:
        (training := Training(rbm, lesson, len(states), bool(links))).load(states, links)
        return training.trainer.train()
    seed, lesson = lesson.options.seed, replace(lesson, options=_seeded(lesson.options, 0))
    size = min(lesson.options.batch_size or len(states), _room(len(states)))
    key = sizes, hidden, _, rows, _ = (
        _sizes(rbm, lesson),
        rbm.hidden,
        lesson,
        lesson.batches(len(states)) * size,
        team(),
    )
    with _LOCK:  # A twin is taken out while it works, so that no two threads share one.
        twin = _IDLE.pop(key, None) or Training(RBM(sizes, hidden), lesson, rows)
    twin.trainer.options = _seeded(twin.trainer.options, seed)
    twin.trainer.reset()
    _copy(rbm, twin.rbm)
    twin.load(states, links)
    history = twin.trainer.train()
    _copy(twin.rbm, rbm)
    with _LOCK:
        _IDLE[key] = twin
        if len(_IDLE) > _MOST_KEPT:
            del _IDLE[next(iter(_IDLE))]
    return history


def _sizes(rbm: RBM, lesson: Lesson) -> tuple[int, ...]:
    """P(y | x) reads x as plain numbers, so one twin with spare units serves many tables."""
    sizes = tuple(rbm.columns.sizes.tolist())
    if lesson.losses.objective != "discriminative" or not lesson.targets:
        return sizes
    kept = sizes[: max(lesson.targets) + 1]
    return kept + (1,) * (_room(rbm.columns.width) - sum(kept))


def _room(needed: int) -> int:
    return -(-needed // _LEAST_ROOM) * _LEAST_ROOM


def _copy(source: RBM, twin: RBM) -> None:
    """Cut off spare visible units, or add some whose weights are 0, and stay so."""
    for old, new in zip(source.variables, twin.variables, strict=True):
        values, shared = np.zeros(new.shape, new.dtype), min(old.shape[0], new.shape[0])
        values[:shared] = old.numpy()[:shared]
        new.assign(values)


def _seeded(options: TrainOptions, seed: int) -> TrainOptions:
    return options.model_copy(update={"seed": seed})
