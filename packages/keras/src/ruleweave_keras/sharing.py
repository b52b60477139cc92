"""The steps of an epoch, shared among workers."""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from ruleweave import UserError
from ruleweave.workers import Team, team
from ruleweave_keras.compiling import Varied, compiled_by_shape
from ruleweave_keras.stepping import Stepper, Stream

_SEED_STRIDE = 1_000_003


def stepper_for(batches: Sequence[Any] | Stream) -> type[Stepper]:
    """Return the kind of stepper that suits the team at work."""
    if team().size == 1:
        return Stepper
    return SharedStepper if len(batches) > 1 else LoneStepper


@dataclass
class LoneStepper(Stepper):
    """One batch cannot be shared. The chief steps as if alone, and hands the result round."""

    def epoch(self, rng: np.random.Generator) -> dict[str, float]:
        _say_alone(workers := team())
        terms = workers.chiefs(partial(super().epoch, rng))
        _copy_chiefs(workers, [each for layer in self.layers for each in layer.variables])
        return terms


@dataclass
class SharedStepper(Stepper):
    """In each step every worker takes one batch, and all apply the mean of the gradients.

    Of an epoch's batches in their order, step s has those from s · workers on. In the last step,
    a worker may have none. What gradients do not train is each worker's own during an epoch, and
    the chief's after it.
    """

    team: Team = field(default_factory=team)
    _reached: int | None = None
    _varied: bool = False

    @classmethod
    def steps(cls, batches: int) -> int:
        return -(-batches // team().size)

    def epoch(self, rng: np.random.Generator) -> dict[str, float]:
        if team() is not self.team:
            raise UserError(
                "this trainer was made for all the workers, so one cannot use it alone. "
                "Use it within `rw.workers.joined()` and outside `chiefs`, or make another."
            )
        state = [variable for layer in self.layers for variable in layer.variables]
        # In every epoch, since a step would wait for ever for a worker that trains no further.
        layout = len(self.batches), [each.shape for each in state], rng.bit_generator.state
        self.team.agree("their batches, models or seeds", layout)
        if int(self.optimizer.iterations) != self._reached:  # Another training begins.
            _copy_chiefs(self.team, state)
        for seeds in (each for each in state if each.name == "seed_generator_state"):
            seeds.assign_add(np.array([self.team.index * _SEED_STRIDE, 0], seeds.dtype))
        try:
            terms = super().epoch(rng)
        except BaseException:
            self.team.leave()  # The caller may catch this, and the others are amid a step.
            raise
        trained = {*map(id, self.weights)}
        _copy_chiefs(self.team, [each for each in state if id(each) not in trained])
        self._reached = int(self.optimizer.iterations)
        return terms

    def _steps(self, rng: np.random.Generator) -> Iterator[Mapping[str, Any]]:
        """Yield the mean terms of each step, once for each of its batches."""
        count, index, size = len(self.batches), self.team.index, self.team.size
        # A worker with no batch at all still needs the shapes of the gradients.
        updates, found = self._updates(rng, range(index, count, size) or range(1)), None
        for start in range(0, count, size):
            found, busy = next(updates, found), min(size, count - start)
            yield from [self._mean_step(found, (index < busy) / busy)] * busy
        next(updates, None)  # A stream may draw the batches of others after the last of ours.

    def _update(self, batch: Any) -> Any:
        """Return the terms, one vector of those and the dense gradients, and the other ones."""
        terms, gradients = self._gradients(batch)
        terms = {name: tf.cast(terms[name], "float32") for name in terms}
        rows, dense = {}, [*terms.values()]
        for place, each in enumerate(gradients):
            if isinstance(each, tf.IndexedSlices):
                rows[place] = each.indices, each.values
                self._varied |= each.indices.shape[0] is None
            else:
                dense.append(tf.cast(each, "float32"))
        return terms, tf.concat([tf.reshape(each, [-1]) for each in dense], 0), rows

    def _mean_step(self, update: Any, share: float) -> dict[str, float]:
        terms, dense, rows = update
        mean = self.team.total(np.asarray(dense) * np.float32(share))
        gradients = {"dense": mean[len(terms) :], "rows": rows and self._all_rows(rows, share)}
        self._apply(Varied(gradients) if self._varied else gradients)
        return dict(zip(terms, mean, strict=False))

    def _all_rows(self, rows: Mapping[int, Any], share: float) -> dict[int, Any]:
        """A table's gradient travels as the rows that were read, however large the table."""
        own: dict[str, Any] = {}
        for place, (indices, values) in rows.items() if share else ():
            own |= {f"indices{place}": indices, f"values{place}": np.asarray(values) * share}
        parts = [*filter(None, self.team.gather_arrays(own))]

        def joined(name: str) -> Any:
            return np.concatenate([part[name] for part in parts])

        return {place: (joined(f"indices{place}"), joined(f"values{place}")) for place in rows}

    @cached_property
    def _apply(self) -> Any:
        def apply(mean: Any) -> tuple[()]:
            dense, rows, gradients, start = mean["dense"], mean["rows"], [], 0
            for place, weight in enumerate(self.weights):
                if place in rows:
                    indices, values = rows[place]
                    gradients.append(tf.IndexedSlices(values, indices, tf.shape(weight.value)))
                else:
                    own = dense[start : (start := start + math.prod(weight.shape))]
                    gradients.append(tf.cast(tf.reshape(own, weight.shape), weight.dtype))
            self.optimizer.apply(gradients, self.weights)
            return ()

        return compiled_by_shape(apply, self.layers)


def _copy_chiefs(team: Team, variables: Sequence[keras.Variable]) -> None:
    if variables and team.size > 1:
        own = {str(at): each.numpy() for at, each in enumerate(variables) if team.is_chief}
        for variable, value in zip(variables, team.chiefs_arrays(own).values(), strict=True):
            variable.assign(value.view(variable.dtype))


@cache
def _say_alone(team: Team) -> None:
    if team.is_chief and team.size > 1:
        logging.getLogger("ruleweave").warning(
            f"This training has one batch, which {team.size} workers cannot share. The chief "
            "trains alone, as a single worker would. A graph has more batches with "
            "`train.fanout`, and a smaller `train.batch_size`."
        )
