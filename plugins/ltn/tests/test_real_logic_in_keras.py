import json
import subprocess
import sys

import keras
import numpy as np
import pytest
from keras import layers

from ruleweave_keras import as_dataset
from ruleweave_ltn import Constant, NeuralTensorNetwork, Predicate, RealLogic

RULES = """
labels [2]: kind(X, label(X)).
near:       X != Y & distance(X, Y) < 1 -> alike(X, Y).
far:        distance(X, Y) > 2 -> ~alike(X, Y).
one:        atmost 1 X: label(X) = low & kind(X, high).
centre:     exists X: label(X) = high & moved(X) = c.
"""
SCHEDULED = {"name": "stable_product", "exists_p": {"start": 1, "end": 4, "steps": 100}}
POINTS = np.random.default_rng(0).normal(size=(22, 2)).astype("float32")
DATA = {"X": POINTS, "label": (POINTS[:, 0] > 0).astype("int32")}


def everything():
    trunk = layers.Dense(8, "tanh")
    kind = keras.Sequential([keras.Input((2,)), trunk, layers.Dense(2)])
    return RealLogic(
        RULES,
        {"kind": Predicate(kind, ["low", "high"], "softmax"), "alike": NeuralTensorNetwork(4)},
        {"moved": keras.Sequential([keras.Input((2,)), trunk, layers.Dense(2)])},
        {"c": Constant([1, 1], trainable=True)},
        variables={"Y": "X"},
        semantics=SCHEDULED,
    )


@pytest.fixture(scope="module")
def trained():
    keras.utils.set_random_seed(0)
    model = everything()
    model.compile(keras.optimizers.Adam(0.05))
    model.fit(as_dataset(DATA).repeat(80), shuffle=False, verbose=0)
    return model


def test_plain_fit_learns_every_rule(trained):
    assert min(trained.satisfaction(DATA).values()) > 0.6
    assert (trained.query("kind(X, C)", DATA).argmax(axis=1) == DATA["label"]).all()
    assert trained.choice.now().step == 80


def test_masks_under_xla_give_what_filtering_gives(trained):
    twin = RealLogic.from_config(trained.get_config())
    twin.satisfaction(DATA)
    twin.compile(jit_compile=True)
    wanted = [*twin.satisfaction(DATA).values()]
    np.testing.assert_allclose(twin.predict_on_batch(DATA), [wanted], atol=1e-5)


def test_one_file_restores_everything_in_a_new_process(trained, tmp_path):
    trained.save(tmp_path / "logic.keras")
    np.savez(tmp_path / "data.npz", **DATA)
    script = """
import json, keras, numpy
from ruleweave_ltn import RealLogic
model = keras.saving.load_model("logic.keras")
print(json.dumps([model.satisfaction({**numpy.load("data.npz")}), len(model.trainable_weights)]))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    truths, weights = json.loads(done.stdout.splitlines()[-1])
    assert truths == pytest.approx(trained.satisfaction(DATA), abs=1e-6)
    assert weights == len(trained.trainable_weights)


def test_a_scalar_constant_trains_and_a_proposition_stays_in_its_bounds():
    constants = {"mean": Constant(0, True), "rain": Constant(0.5, True, (0, 1)), "fixed": 2}
    model = RealLogic("X = mean. rain. fixed = mean.", constants=constants, semantics="log")
    model.compile(keras.optimizers.Adam(0.05))
    model.fit({"X": np.full(200, 2.0)}, batch_size=2, verbose=0)
    found = [float(each.numpy()) for each in model.constants.values()]
    assert found == [pytest.approx(2, abs=0.1), 1, 2]


def test_it_adds_its_loss_to_a_functional_model():
    points = keras.Input((2,))
    chances = layers.Dense(1, "sigmoid")(points)
    logic = RealLogic("right(X) > 0 <-> t(X)", {"t": layers.Identity()})
    model = keras.Model(points, [chances, logic({"X": chances, "right": points[:, 0]})])
    model.compile(keras.optimizers.Adam(0.1))
    model.fit(np.tile(POINTS, (60, 1)), batch_size=22, verbose=0)
    assert ((np.asarray(model(POINTS)[0])[:, 0] > 0.5) == DATA["label"]).mean() > 0.9


@pytest.mark.filterwarnings("ignore:the rules are best met")
def test_a_guard_that_passes_nothing_leaves_batch_normalisation_finite():
    network = keras.Sequential([layers.BatchNormalization(), layers.Dense(1, "sigmoid")])
    RealLogic("label(X) > 5 -> p(X)", {"p": network})(DATA, training=True)
    assert all(np.isfinite(each).all() for each in network.get_weights())


@pytest.mark.filterwarnings("ignore:the rules are best met")
def test_batches_may_have_any_size():
    rules = "Y != X & label(Y) -> p(X, Y). atleast 1 X: label(X) & p(X, X)."
    model = RealLogic(rules, {"p": layers.Dense(1, "sigmoid")}, variables={"Y": "X"})
    parts = [{name: rows[part] for name, rows in DATA.items()} for part in np.s_[:20, 20:]]
    wanted = [[*model.satisfaction(part).values()] for part in parts]
    np.testing.assert_allclose(model.predict(DATA, batch_size=20, verbose=0), wanted, atol=1e-5)
