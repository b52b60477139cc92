"""The one training loop."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np

from ruleweave import UserError
from ruleweave.experiment.task import Score
from ruleweave_keras.checkpoints import load_state, save_state
from ruleweave_keras.options import EPOCHS, LEARNING_RATE, TrainOptions
from ruleweave_keras.progress import progress_bar
from ruleweave_keras.stepping import Objective, Stepper, Stream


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
        self.epochs = options.epochs or EPOCHS
        self.weights = [weight for layer in layers for weight in layer.trainable_variables]
        self.state = [variable for layer in layers for variable in layer.variables]
        self.optimizer = optimizer(_step_size(options, self.epochs * len(batches)))
        self.optimizer.build(self.weights)
        self._stepper = Stepper(layers, objective, batches, self.weights, self.optimizer)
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

        Patience is not spent during the first `warmup` epochs.
        """
        curves: dict[str, list[float]] = defaultdict(list)
        best: tuple[Score, int, Snapshot] | None = None
        with progress_bar(title, self.epochs) as advance:
            for epoch in range(1, self.epochs + 1):
                terms = _finite(self.epoch(), epoch)
                if validate:
                    score = validate()
                    terms["validation"] = score.quality
                    if best is None or _rank(score) > _rank(best[0]):
                        best = score, epoch, Snapshot(self.state)
                for name, value in terms.items():
                    curves[name].append(value)
                advance("  ".join(f"{name} {value:.3f}" for name, value in terms.items()))
                if best and epoch - max(best[1], warmup) >= (self.options.patience or math.inf):
                    break
        if best is None:
            return History(dict(curves), self.epochs, None)
        best[2].restore()
        return History(dict(curves), best[1], best[0])

    def resume(self, checkpoint: Path) -> Iterator[tuple[int, dict[str, float]]]:
        """Run the epochs that the file lacks. Save after each, and yield its number and terms."""
        variables = [*self.state, *self.optimizer.variables]
        if checkpoint.exists():
            load_state(checkpoint, variables, self._order)
        done = int(self.optimizer.iterations) // len(self.batches)
        for epoch in range(done + 1, self.epochs + 1):
            terms = _finite(self.epoch(), epoch)
            save_state(checkpoint, variables, self._order)
            yield epoch, terms

    def epoch(self) -> dict[str, float]:
        """Take a step on each batch, in a new order, and return the mean of each term."""
        return self._stepper.epoch(self._order)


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


def _finite(terms: dict[str, float], epoch: int) -> dict[str, float]:
    for name, value in terms.items():
        if not math.isfinite(value):
            raise UserError(
                f"the loss term {name!r} became {value} in epoch {epoch}. "
                "Try a lower `train.learning_rate`."
            )
    return terms


def _rank(score: Score) -> tuple[float, float]:
    return score.quality, -score.loss
