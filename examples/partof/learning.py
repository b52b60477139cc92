"""Training on a few labelled images and many unlabelled ones."""

import keras
import numpy as np
import tensorflow as tf

from ruleweave_ltn import RealLogic

from .images import Wholes
from .logic import accuracy, inputs

EPOCHS, STEPS, BATCH = 10, 50, 64


def batches(train: Wholes, labels: int, seed: int, epochs: int = EPOCHS) -> tf.data.Dataset:
    """Draw half of each batch from the first `labels` wholes, the only ones that keep theirs."""
    told = train.pieces.copy()
    told[labels:] = -1
    shape = epochs * STEPS, BATCH // 2, 2
    draws = np.random.default_rng(seed).integers([labels, len(told)], size=shape)
    each = [inputs(Wholes(train.images[rows], told[rows])) for rows in draws.reshape(-1, BATCH)]
    stacked = {name: np.stack([batch[name] for batch in each]) for name in each[0]}
    return tf.data.Dataset.from_tensor_slices(stacked)


def fit(logic: RealLogic, data: tf.data.Dataset, val: Wholes) -> None:
    """Train, and keep the epoch that is most often right on `val`."""
    epochs = len(data) // STEPS
    callbacks = [
        keras.callbacks.LambdaCallback(
            on_epoch_end=lambda _, logs: logs.update(val_accuracy=accuracy(logic, val))
        ),
        keras.callbacks.EarlyStopping(
            "val_accuracy", patience=epochs, mode="max", restore_best_weights=True
        ),
    ]
    logic.fit(
        data, epochs=epochs, steps_per_epoch=STEPS, shuffle=False, callbacks=callbacks, verbose=0
    )
