"""The steps of an epoch: from batches to new weights."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from ruleweave import UserError
from ruleweave_keras.compiling import compiled, compiled_by_shape
from ruleweave_keras.tensors import Tensor

Objective = Callable[[Any], Mapping[str, Tensor]]
"""Maps a batch to the named terms of the loss."""


@dataclass(frozen=True)
class Stream:
    """Endless batches: `draw(rng)` makes a new one for each of an epoch's `steps`.

    The step is compiled for each shape of batch, so draw from only a few.
    """

    draw: Callable[[np.random.Generator], Any]
    steps: int = 100

    def __len__(self) -> int:
        return self.steps

    def epoch(self, rng: np.random.Generator, places: range) -> Iterator[Any]:
        """Yield those of an epoch's batches that are at `places`: one worker's share, or all.

        A subclass may skip the others, if neither a batch nor what becomes of `rng` depends on
        which places are asked for.
        """
        for place in range(self.steps):
            batch = self.draw(rng)
            if place in places:
                yield batch


@dataclass
class Stepper:
    """Applies an optimizer to the gradient of an objective, batch by batch."""

    layers: Sequence[keras.layers.Layer]
    objective: Objective
    batches: Sequence[Any] | Stream
    weights: Sequence[keras.Variable]
    optimizer: keras.Optimizer

    @classmethod
    def steps(cls, batches: int) -> int:
        """Return how often the optimizer is applied in an epoch of so many batches."""
        return batches

    def epoch(self, rng: np.random.Generator) -> dict[str, float]:
        """Take a step on each batch, in a new order, and return the mean of each term."""
        steps = []
        try:
            for step in self._steps(rng):
                steps.append({name: float(value) for name, value in step.items()})
                if not math.isfinite(sum(steps[-1].values())):
                    return steps[-1]  # After it every term is NaN, and none could be blamed.
        except (tf.errors.InvalidArgumentError, tf.errors.UnimplementedError) as error:
            if "xla" not in error.message.lower():
                raise
            raise UserError(
                "XLA cannot compile a layer of this model. Its author can set "
                "`self.supports_jit = False` in its constructor. `--debug` shows the cause."
            ) from error
        return {name: sum(step[name] for step in steps) / len(steps) for name in steps[0]}

    def _steps(self, rng: np.random.Generator) -> Iterator[Mapping[str, Any]]:
        return self._updates(rng, range(len(self.batches)))

    @cached_property
    def _updates(self) -> Callable[[np.random.Generator, range], Iterator[Any]]:
        """Calls `_update`, compiled, on the batches at some places of an epoch's order."""
        if isinstance(stream := self.batches, Stream):
            step = compiled_by_shape(self._update, self.layers)
            return lambda rng, places: map(step, stream.epoch(rng, places))
        steps = compiled(self._update, stream, self.layers)
        return lambda rng, places: (steps[at]() for at in rng.permutation(len(steps))[places])

    def _update(self, batch: Any) -> Any:
        terms, gradients = self._gradients(batch)
        self.optimizer.apply(gradients, self.weights)
        return terms

    def _gradients(self, batch: Any) -> tuple[Mapping[str, Tensor], list[Any]]:
        with tf.GradientTape() as tape:
            terms = self.objective(batch)
            loss = sum(terms.values())
        # TensorFlow can make zeros for its own variables, but not for Keras's.
        sources = [weight.value for weight in self.weights]
        gradients = tape.gradient(loss, sources, unconnected_gradients="zero")
        if not getattr(self.optimizer, "takes_rows", False):
            gradients = [*map(tf.convert_to_tensor, gradients)]
        return terms, gradients
