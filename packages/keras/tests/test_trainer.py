import keras
import numpy as np
import pytest
from keras import ops

import ruleweave as rw
import ruleweave_keras as rk
from ruleweave.experiment.task import Score

pytestmark = pytest.mark.tensorflow


def descent(slope=1.0, **options):
    """Adam lowers one weight, which starts at 0, by the learning rate at every step."""
    layer = keras.layers.Layer()
    weight = layer.add_weight(shape=(), initializer="zeros")
    settings = rk.TrainOptions(learning_rate=1, **options)
    return rk.Trainer(
        [layer], lambda x: {"slope": x * weight}, [ops.array(slope)], settings
    ), weight


def scores(*qualities):
    return iter(
        [Score(*pair) if isinstance(pair, tuple) else Score(pair, 0) for pair in qualities]
    ).__next__


def test_training_stops_after_its_patience_and_keeps_the_best_weights():
    trainer, weight = descent(patience=2)
    history = trainer.train(scores(1, (3, 9), (3, 8), 2, 2, 99))
    assert (history.epoch, history.curves["validation"]) == (3, [1, 3, 3, 2, 2])
    assert weight.numpy() == pytest.approx(-3, abs=1e-3)


def test_patience_is_not_spent_during_the_warmup_or_if_it_is_none():
    trainer, _ = descent(patience=1)
    assert len(trainer.train(scores(*range(9, 0, -1)), warmup=4).curves["slope"]) == 5
    trainer, _ = descent(patience=None, epochs=9)
    assert len(trainer.train(scores(*range(9, 0, -1))).curves["slope"]) == 9


def test_a_reset_repeats_the_training():
    trainer, _ = descent(epochs=3)
    first = trainer.train()
    trainer.reset()
    assert trainer.train() == first
    np.testing.assert_allclose(first.curves["slope"], [0, -1, -2], atol=1e-3)


def test_a_loss_that_is_not_finite_stops_training_and_is_named():
    trainer, _ = descent(slope=np.nan)
    with pytest.raises(rw.UserError, match="'slope' became nan in epoch 1"):
        trainer.train()


def test_a_cosine_schedule_rises_for_a_tenth_of_the_steps_then_falls_to_nothing():
    trainer, _ = descent(epochs=20, schedule="cosine")
    steps = -np.diff(trainer.train().curves["slope"])
    falling = (1 + np.cos(np.pi * np.arange(17) / 18)) / 2
    np.testing.assert_allclose(steps, [0, 0.5, *falling], atol=1e-3)


def test_a_stream_draws_a_new_batch_of_any_shape_for_each_step_and_a_reset_repeats_them():
    layer, drawn = keras.layers.Layer(), []
    weight = layer.add_weight(shape=(), initializer="zeros")

    def draw(rng):
        drawn.append(rng.random(rng.integers(1, 3), np.float32))
        return {"x": drawn[-1]}

    options = rk.TrainOptions(learning_rate=1, epochs=2)
    trainer = rk.Trainer(
        [layer],
        lambda batch: {"slope": ops.sum(batch["x"]) * weight},
        rk.Stream(draw, steps=5),
        options,
        optimizer=keras.optimizers.SGD,
    )
    first = trainer.train()
    assert (len(drawn), {*map(len, drawn)}) == (10, {1, 2})
    assert weight.numpy() == pytest.approx(-np.concatenate(drawn).sum())
    trainer.reset()
    assert trainer.train() == first
