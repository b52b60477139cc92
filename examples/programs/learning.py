"""Training on planted faults, and ranking the reads of a function."""

from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import Any, NamedTuple

import keras
import numpy as np

from .function import Fault, Function
from .network import Finder, inputs_of

STEPS = 3000
_BATCH, _FAULTY = 16, 0.15
"""The functions of one step, and the share of their reads that are made wrong."""


class Suspect(NamedTuple):
    """A read, the likeliest variable to put in its place, and the log-odds that it is wrong."""

    score: float
    row: int
    repair: str


def train(functions: Sequence[Function], steps: int, seed: int = 0) -> Finder:
    """Learn from correct functions, with new faults in every batch."""
    keras.utils.set_random_seed(seed)
    finder = Finder()
    schedule = keras.optimizers.schedules.CosineDecay(
        0.0, steps - steps // 20, warmup_target=0.006, warmup_steps=steps // 20
    )
    loss = keras.losses.BinaryCrossentropy(from_logits=True)
    optimizer = keras.optimizers.AdamW(schedule, weight_decay=0.1, global_clipnorm=1.0)
    # No two batches have one size, and XLA would compile for each.
    finder.compile(optimizer, loss, jit_compile=False)
    lessons = _lessons(functions, np.random.default_rng(seed))
    finder.fit(lessons, steps_per_epoch=steps, shuffle=False, verbose=0)
    return finder


def suspects(finder: Finder, functions: Sequence[Function]) -> Iterator[list[Suspect]]:
    """Yield the reads of each function, the most suspect first."""
    for first in range(0, len(functions), 4 * _BATCH):
        batch = functions[first : first + 4 * _BATCH]
        logits = iter(keras.ops.convert_to_numpy(finder(inputs_of(batch)))[:, 0].tolist())
        for function in batch:
            found = []
            for row in function.choices:
                odds = {name: next(logits) for name in function.rivals(row)}
                score = float(np.logaddexp.reduce([*odds.values()]))
                found.append(Suspect(score, row, max(odds, key=odds.get)))
            yield sorted(found, reverse=True)


def found_shares(finder: Finder, faults: Sequence[Fault]) -> tuple[float, float]:
    """Return the share of faults that are ranked first, and the share also given their repair."""
    firsts = (ranked[0] for ranked in suspects(finder, [function for function, _ in faults]))
    marks = [
        (first.row in right, right.get(first.row) == first.repair)
        for first, (_, right) in zip(firsts, faults, strict=True)
    ]
    return tuple(np.mean(marks, axis=0).tolist())


def _lessons(functions: Sequence[Function], random: np.random.Generator) -> Iterator[Any]:
    order = (functions[n] for _ in count() for n in random.permutation(len(functions)))
    while True:
        batch, right = [], []
        for function in islice(order, _BATCH):
            faults = max(1, random.binomial(len(function.choices), _FAULTY))
            faulty, names = function.planted(random, faults)
            batch.append(faulty)
            right += [names.get(row) == name for row, name in faulty.repairs()]
        yield inputs_of(batch), np.float32(right)[:, None]
