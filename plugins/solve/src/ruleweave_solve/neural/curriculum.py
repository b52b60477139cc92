"""Training on generated instances, which may grow harder as it goes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import keras
import numpy as np

from ruleweave_keras import Stream, Trainer, TrainOptions
from ruleweave_keras.stepping import Objective

MUON = partial(keras.optimizers.Muon, weight_decay=0.01, adam_beta_2=0.99, global_clipnorm=1.0)


def trainer(
    layers: Sequence[keras.Layer],
    objective: Objective,
    draw: Callable[[np.random.Generator, float], Any],
    epochs: int,
    steps: int = 100,
    *,
    learning_rate: float = 1e-2,
    seed: int = 0,
) -> Trainer:
    """Return a trainer that takes `epochs` times `steps` steps, each on `draw(rng, progress)`.

    Progress goes from 0 to 1, also if it is resumed. Each shape of batch is compiled anew, so
    keep to a few. The step size rises to `learning_rate`, and then falls to zero.
    """
    options = TrainOptions(
        epochs=epochs, patience=None, learning_rate=learning_rate, schedule="cosine", seed=seed
    )
    batches = Stream(lambda rng: draw(rng, int(run.optimizer.iterations) / (epochs * steps)), steps)
    run: Trainer = Trainer(layers, objective, batches, options, MUON)
    return run
