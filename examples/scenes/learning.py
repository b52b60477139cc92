"""Training a network to answer questions, and marking its answers."""

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from ruleweave_keras import Stream, Tensor, Trainer, TrainOptions

from .world import KINDS, Scenes

BATCH, STEPS = 16, 500
"""The scenes of a step, each with all its questions, and the steps of an epoch."""
EPOCHS, RATE = 16, 0.01


def train(network: keras.Model, epochs: int = EPOCHS, rate: float = RATE, seed: int = 0) -> None:
    """Learn from answers alone, with as many scenes to draw from as there will be draws."""
    scenes = Scenes.random(epochs * STEPS * BATCH, np.random.default_rng(seed))
    objects, answers = scenes.objects(), scenes.answers()
    network(objects[:BATCH])

    def draw(rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        chosen = rng.integers(len(objects), size=BATCH)
        return objects[chosen], answers[chosen]

    def objective(batch: tuple[Tensor, Tensor]) -> dict[str, Tensor]:
        seen, right = batch
        losses = ops.sparse_categorical_crossentropy(right, network(seen), from_logits=True)
        return {"answers": ops.mean(losses)}

    options = TrainOptions(epochs=epochs, learning_rate=rate, schedule="cosine", seed=seed)
    Trainer([network], objective, Stream(draw, STEPS), options).train()


def answer(network: keras.Model, scenes: Scenes) -> NDArray[np.int64]:
    """Return the network's guess at `scenes.answers()`."""
    return np.argmax(network(scenes.objects()), axis=-1)


def accuracies(network: keras.Model, scenes: Scenes) -> dict[str, float]:
    """Return the share of right answers to each kind of question."""
    right = answer(network, scenes) == scenes.answers()
    return dict(zip(KINDS, right.reshape(-1, len(KINDS)).mean(axis=0), strict=True))
