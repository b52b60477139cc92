"""A training that is stopped at any epoch, and a loss that turns NaN."""

import random
import signal

import keras
import numpy as np
import pytest
from keras import ops

import ruleweave as rw
import ruleweave_keras as rk
from ruleweave.experiment import checkpoints
from ruleweave.experiment.task import Score

pytestmark = pytest.mark.tensorflow


class Noisy(keras.layers.Layer):
    def __init__(self, width=3):
        super().__init__()
        self.supports_jit, self.dropout = False, keras.layers.Dropout(0.3, seed=1)
        self.weight = self.add_weight(shape=(width,), initializer="zeros")
        self.spare = self.add_weight((), "ones", "bfloat16", trainable=False)

    def terms(self, x):
        return {"error": ops.sum((self.dropout(self.weight, training=True) - x) ** 2)}


class Script:
    """Two trainings that stop early, of which the second goes on from the first."""

    def __init__(self, batches):
        self.layer, self.stop = Noisy(), None
        options = rk.TrainOptions(epochs=9, patience=2, learning_rate=0.2, schedule="cosine")
        self.trainer = rk.Trainer([self.layer], self.layer.terms, batches, options)

    def __call__(self, stop=None):
        self.trainer.reset()
        self.epochs, self.stop = 0, stop
        random.seed(0)
        histories = [self.trainer.train(self.validate, warmup=warmup) for warmup in (0, 2)]
        return histories, self.layer.weight.numpy().tolist(), random.random()

    def validate(self):
        self.epochs += 1
        if self.epochs == self.stop:
            self.how()
        return Score(-abs(self.layer.weight.numpy().mean() - 0.6), random.random())


def terminate():
    signal.raise_signal(signal.SIGTERM)


def crash():
    raise MemoryError


@pytest.fixture(scope="module")
def script():
    return Script(rk.Stream(lambda rng: np.float32(rng.normal(2)), steps=3))


@pytest.mark.parametrize(("how", "error"), [(terminate, SystemExit), (crash, MemoryError)])
def test_a_stop_at_any_epoch_changes_nothing(script, how, error, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "pause", lambda *_: 0 if how is crash else 3600)
    script.how, expected, total = how, script(), script.epochs
    assert all(each.epoch < len(each.curves["error"]) < 9 for each in expected[0])
    for stop in range(1, total + 1):
        with pytest.raises(error), rw.resumable(tmp_path / str(stop)):
            script(stop)
        for left in (total - stop + (how is crash), 0):
            with rw.resumable(tmp_path / str(stop)):
                assert (script(), script.epochs) == (expected, left)


def test_the_checkpoint_of_another_model_is_refused(script, tmp_path):
    with rw.resumable(tmp_path):
        script()
    wider = rk.Trainer([Noisy(4)], None, script.trainer.batches, script.trainer.options)
    with pytest.raises(rw.UserError, match="of another model"), rw.resumable(tmp_path):
        wider.train()


@pytest.mark.parametrize(
    ("term", "said"),
    [
        (lambda w: ops.sqrt(w * w), "the loss of the rule 'odd' became nan in epoch 1"),
        (lambda w: ops.sqrt(1 - w), r"rule 'odd' became nan in epoch 1\. Try a lower"),
    ],
    ids=["gradient", "later value"],
)
def test_a_nan_stops_the_epoch_and_is_blamed_on_the_term_where_it_began(term, said):
    layer, drawn = Noisy(1), []

    def terms(_):
        weight = layer.weight[0]
        return {"labels": -weight, "rules/fine": weight / 9, "rules/odd": term(weight)}

    stream = rk.Stream(lambda _: drawn.append(1) or np.float32(1), steps=50)
    options = rk.TrainOptions(learning_rate=0.4)
    with pytest.raises(rw.UserError, match=said):
        rk.Trainer([layer], terms, stream, options).train()
    assert len(drawn) < 10


def test_a_last_step_that_ruins_the_weights_does_not_pass():
    layer = Noisy(1)
    batches, options = [ops.array(1.0)], rk.TrainOptions(epochs=1)
    with pytest.raises(rw.UserError, match="'root' became nan in epoch 1, in value or gradient"):
        rk.Trainer([layer], lambda _: {"root": ops.norm(layer.weight)}, batches, options).train()
