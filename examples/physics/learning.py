"""Fitting a network to observed motion, and following the motion that it has learned."""

import keras
import numpy as np
import tensorflow as tf
from keras import ops

from ruleweave_keras import Tensor, Trainer, TrainOptions

from .integration import States, roll_out, runge_kutta
from .networks import describe
from .springs import Springs

SYSTEMS, SIZE, MOMENTS = 32, 6, 200
"""The training data: so many systems of so many particles, each seen at so many moments."""
EPOCHS, RATE = 30, 0.01


def train(
    kind: type[keras.Model], epochs: int = EPOCHS, rate: float = RATE, seed: int = 0
) -> keras.Model:
    """Fit the rates at which the states change. No energy is ever shown."""
    keras.utils.set_random_seed(seed)
    springs = Springs.random(SYSTEMS, SIZE, np.random.default_rng(seed))
    path = roll_out(runge_kutta(springs.motion, step=0.1), springs.start, MOMENTS - 1)
    moments = [(tf.cast(now, "float32"), tf.cast(springs.motion(now), "float32")) for now in path]
    network, known = kind(), describe(springs)
    network(springs.start, *known)

    def objective(moment: tuple[Tensor, Tensor]) -> dict[str, Tensor]:
        states, motion = moment
        return {"motion": ops.mean(ops.square(network(states, *known) - motion))}

    options = TrainOptions(epochs=epochs, learning_rate=rate, schedule="cosine", seed=seed)
    Trainer([network], objective, moments, options).train(title=kind.__name__)
    return network


def predict(network: keras.Model, springs: Springs, steps: int) -> States:
    """Return the path that a network expects, given the first states alone."""
    known, compiled = describe(springs), tf.function(jit_compile=True, autograph=False)
    motion = compiled(lambda states: network(states, *known))
    return roll_out(compiled(runge_kutta(motion)), tf.cast(springs.start, "float32"), steps)
