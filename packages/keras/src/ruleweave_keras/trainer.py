"""The one training loop."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np

from ruleweave import UserError
from ruleweave.experiment.task import Score
from ruleweave.workers import team
from ruleweave_keras.blame import named, unsound
from ruleweave_keras.checkpoints import Standing, State, resuming
from ruleweave_keras.options import EPOCHS, LEARNING_RATE, TrainOptions
from ruleweave_keras.progress import progress_bar
from ruleweave_keras.sharing import stepper_for
from ruleweave_keras.stepping import Objective, Stream


@dataclass(frozen=True)
class History:
    """A value for each epoch by name, and the epoch (from 1) whose weights were kept."""

    curves: Mapping[str, Sequence[float]]
    epoch: int
    score: Score | None


class Trainer:
    """Minimises an objective on some batches over the weights of built layers.

    The step is compiled once, and `reset` brings back the first weights and random state, so
    several trainings can be compared from one start. `optimizer` is called with the step size.
    One that sets `takes_rows` gets the gradient of a gather as rows, not as a whole table.
    Among several workers, each step takes a batch on each, and the chief alone validates.
    """

    def __init__(
        self,
        layers: Sequence[keras.layers.Layer],
        objective: Objective,
        batches: Sequence[Any] | Stream,
        options: TrainOptions,
        optimizer: Callable[[Any], keras.Optimizer] = keras.optimizers.Adam,
    ) -> None:
        self.layers, self.batches, self.options = layers, batches, options
        stepper = stepper_for(batches)
        self.epochs, self.steps = options.epochs or EPOCHS, stepper.steps(len(batches))
        self._objective = objective
        self.weights = [weight for layer in layers for weight in layer.trainable_variables]
        self.state = [variable for layer in layers for variable in layer.variables]
        self.optimizer = optimizer(_step_size(options, self.epochs * self.steps))
        self.optimizer.build(self.weights)
        self._stepper = stepper(layers, objective, batches, self.weights, self.optimizer)
        self._start = Snapshot([*self.state, *self.optimizer.variables])
        self._order = np.random.default_rng(options.seed)

    def reset(self) -> None:
        self._start.restore()
        self._order = np.random.default_rng(self.options.seed)

    def train(
        self,
        validate: Callable[[], Score] | None = None,
        *,
        warmup: int = 0,
        title: str = "training",
    ) -> History:
        """Run epochs until patience or their number runs out. Keep the best weights, or the last.

        Patience is not spent during the first `warmup` epochs. Within a run, or `rw.resumable`, it
        keeps checkpoints, and goes on from them. Terms called `a/b` and `a/c` share the curve `a`.
        """
        settings = {"title": title, "epochs": self.epochs, "steps": self.steps}
        settings |= {"seed": self.options.seed, "rate": self.options.learning_rate}
        state = State(settings, [*self.state, *self.optimizer.variables], self._order)
        with resuming(state) as keep, progress_bar(title, self.epochs, state.standing.epoch) as bar:
            now = state.standing
            while not now.finished:
                terms = self._advance(now, validate)
                bar("  ".join(f"{name} {value:.3f}" for name, value in terms.items()))
                waited = now.epoch - max(now.best, warmup) if validate else 0
                if now.epoch == self.epochs or waited >= (self.options.patience or math.inf):
                    for variable, value in zip(self.state, now.weights, strict=False):
                        variable.assign(value)
                    now.finished, now.weights = True, ()
                keep()
        return History(now.curves, now.best or now.epoch, now.score)

    def epoch(self) -> dict[str, float]:
        """Take a step on each batch, in a new order, and return the mean of each term."""
        return self._stepper.epoch(self._order)

    def _advance(self, now: Standing, validate: Callable[[], Score] | None) -> dict[str, float]:
        """Run an epoch, and return what it adds to the curves."""
        now.epoch += 1
        terms: dict[str, float] = defaultdict(float)
        for name, value in self._finite(self.epoch(), now.epoch).items():
            terms[name.partition("/")[0]] += value
        if validate:
            score = Score(*map(float, team().chiefs(validate)))
            terms["validation"] = score.quality
            if now.score is None or _rank(score) > _rank(now.score):
                now.best, now.score = now.epoch, score
                now.weights = [variable.numpy() for variable in self.state]
        for name, value in terms.items():
            now.curves.setdefault(name, []).append(value)
        return terms

    def _finite(self, terms: dict[str, float], epoch: int) -> dict[str, float]:
        broken = [name for name, value in terms.items() if not math.isfinite(value)]
        last = epoch == self.epochs  # No further step would show what this one did.
        if not (broken or (last and any(np.isnan(each.numpy()).any() for each in self.weights))):
            return terms
        self._start.restore()
        if culprits := unsound(self._objective, self._example(), self.weights):
            raise UserError(
                f"{named(culprits)} became nan in epoch {epoch}, in value or gradient. Look "
                "for a division by zero, a root or logarithm of zero, or a huge number."
            )
        what = f"{named(broken)} became {terms[broken[0]]}" if broken else "the weights became nan"
        raise UserError(f"{what} in epoch {epoch}. Try a lower `train.learning_rate`.")

    def _example(self) -> Any:
        if isinstance(self.batches, Stream):
            return next(self.batches.epoch(self._order, range(1)))
        return self.batches[0]


class Snapshot:
    """The values of some variables, to go back to."""

    def __init__(self, variables: Sequence[keras.Variable]) -> None:
        self._saved = [(variable, variable.numpy()) for variable in variables]

    def restore(self) -> None:
        for variable, value in self._saved:
            variable.assign(value)


def _step_size(options: TrainOptions, steps: int) -> Any:
    peak, rising = options.learning_rate or LEARNING_RATE, steps // 10
    if options.schedule != "cosine":
        return peak
    return keras.optimizers.schedules.CosineDecay(
        0.0, steps - rising, warmup_target=peak, warmup_steps=rising
    )


def _rank(score: Score) -> tuple[float, float]:
    return score.quality, -score.loss
