"""The Keras machine, against sums over all of its states."""

import re
from itertools import product

import keras
import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from ruleweave import UserError
from ruleweave_rbm import RBM, compile_rbm, conditional, fill, train_rbm
from ruleweave_rbm.learning.objectives import Objective, discriminative, pseudo_likelihood
from ruleweave_rbm.learning.options import ObjectiveOptions

SIZES, NAN = [3, 1, 2, 1], np.nan
UNITS = [slice(0, 3), slice(3, 4), slice(4, 6), slice(6, 7)]
VALUES = [np.eye(size) if size > 1 else [[0], [1]] for size in SIZES]
STATES = np.array([np.concatenate(each) for each in product(*VALUES)], np.float32)
HIDDEN = np.array([*product([0, 1], repeat=3)], float)


@pytest.fixture
def rbm():
    rbm, random = RBM(SIZES, 3), np.random.default_rng(0)
    rbm.set_weights([random.normal(size=weight.shape) for weight in rbm.weights])
    return rbm


def log_chances(kernel, visible, hidden, shares, activity):
    energies = -(STATES - shares) @ kernel @ (HIDDEN - activity).T
    logits = logsumexp(-energies + (STATES @ visible)[:, None] + HIDDEN @ hidden, axis=1)
    return logits - logsumexp(logits)


def chance(weights, row):
    return np.exp(log_chances(*weights))[agreeing(row)].sum()


def agreeing(row):
    return (np.isnan(row) | (row == STATES)).all(axis=1)


def blanked(row, *columns):
    row = row.copy()
    for column in columns:
        row[UNITS[column]] = NAN
    return row


def expected(rbm, row):
    chances = np.exp(log_chances(*rbm.get_weights())) * agreeing(row)
    return chances @ STATES / chances.sum()


def numbers(tensor):
    return keras.ops.convert_to_numpy(tensor)


def test_free_energy_gives_the_distribution(rbm):
    wanted = np.exp(log_chances(*rbm.get_weights()))
    assert softmax(-numbers(rbm.free_energy(STATES))) == pytest.approx(wanted, abs=1e-5)
    assert np.exp(log_chances(*rbm.parameters(), 0, 0)) == pytest.approx(wanted, abs=1e-5)


@pytest.mark.parametrize("columns", [[0], [1], [0, 3]])
def test_a_conditional_is_exact(rbm, columns):
    rows = [blanked(row, *columns) for row in STATES]
    wanted = [expected(rbm, row)[np.isnan(row)] for row in rows]
    assert conditional(rbm, STATES, columns) == pytest.approx(np.array(wanted), abs=1e-5)


def test_one_blank_is_filled_exactly_in_any_column(rbm):
    rows = [blanked(row, column) for row in STATES[::5] for column in range(4)]
    assert fill(rbm, rows) == pytest.approx(np.array([expected(rbm, r) for r in rows]), abs=1e-5)


def test_several_blanks_are_filled_on_average(rbm):
    row = blanked(STATES[7], 0, 1, 2)
    found = fill(rbm, np.tile(row, (1500, 1)), samples=2).mean(axis=0)
    assert found == pytest.approx(expected(rbm, row), abs=0.025)


def test_gibbs_sampling_reaches_the_distribution(rbm):
    drawn = numbers(rbm.gibbs(np.tile(STATES[0], (20_000, 1)), steps=20))
    shares = np.array([(drawn == state).all(axis=1).mean() for state in STATES])
    assert shares.sum() == pytest.approx(1)
    assert np.abs(shares - np.exp(log_chances(*rbm.get_weights()))).sum() / 2 < 0.02


def test_exact_losses_are_what_they_say(rbm):
    weights, rows = rbm.get_weights(), np.array([STATES[3], blanked(STATES[9], 0)])
    wanted = [np.log(chance(weights, blanked(r, 0, 1)) / chance(weights, r)) for r in rows]
    assert numbers(discriminative(rbm, rows, [0, 1])) == pytest.approx(wanted, abs=1e-4)
    each = [[chance(weights, blanked(r, c)) / chance(weights, r) for c in range(4)] for r in STATES]
    assert numbers(pseudo_likelihood(rbm, STATES)) == pytest.approx(np.log(each).sum(1), abs=1e-4)


@pytest.mark.tensorflow
@pytest.mark.parametrize("name", ["discriminative", "contrastive", "persistent", "hybrid"])
def test_the_gradient_is_that_of_the_likelihood(rbm, name):
    import tensorflow as tf

    rows = np.array([STATES[3], STATES[20], blanked(STATES[9], 0)])
    batch = keras.ops.convert_to_tensor(np.tile(rows, (8000, 1)))
    options = ObjectiveOptions(
        objective=name, generative=0.5, sweeps=1 if name == "persistent" else 12
    )
    objective = Objective(rbm, options, [0], len(batch))
    for _ in range(12 * (name == "persistent")):
        objective(batch)
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(sum(objective(batch).values()))
    found = tape.gradient(loss, [weight.value for weight in rbm.trainable_weights])

    def exact(weights):
        joint = -np.mean([np.log(chance(weights, row)) for row in rows])
        labels = joint + np.mean([np.log(chance(weights, blanked(row, 0))) for row in rows])
        return {"discriminative": labels, "hybrid": labels + joint / 2}.get(name, joint)

    weights = [each.astype(float) for each in rbm.get_weights()]
    for weight, gradient in zip(weights, found, strict=False):
        for place in np.ndindex(weight.shape):
            before = exact(weights)
            weight[place] += 1e-6
            slope, margin = (exact(weights) - before) / 1e-6, 1e-4 if name[0] == "d" else 0.025
            assert gradient.numpy()[place] == pytest.approx(slope, abs=margin)


@pytest.mark.tensorflow
def test_persistent_chains_learn_that_columns_go_together():
    """Independent columns with the same shares would give each row 1/16. A batch is short."""
    train_rbm(rbm := RBM(SIZES, 8), STATES[[0, -1] * 32], batch_size=24)
    chances = softmax(-numbers(rbm.free_energy(STATES)))[[0, -1]]
    assert chances.min() > 0.25
    assert chances.sum() > 0.8


def test_a_compiled_theory_keeps_its_energy_beside_free_units():
    machine = compile_rbm("[5]: y <- x1 & ~x2.")
    states = np.array([*product([0, 1], repeat=3)], np.float32)
    for free, margin in ((0, 1e-5), (4, 0.01)):
        gaps = numbers(RBM.of(machine, free).free_energy(states)) - machine.free_energy(states)
        assert np.ptp(gaps) < margin
    with pytest.raises(UserError, match="strict_dnf"):
        RBM.of(compile_rbm("[5]: y <- x1 & ~x2.", "max_pool"))


def test_it_saves_and_loads(rbm, tmp_path):
    rbm.save(tmp_path / "rbm.keras")
    loaded = keras.saving.load_model(tmp_path / "rbm.keras")
    assert conditional(loaded, STATES, [0]) == pytest.approx(conditional(rbm, STATES, [0]))


@pytest.mark.parametrize(
    ("states", "settings", "message"),
    [
        (STATES[:, :5], {}, "must be [rows, 7], but are [24, 5]"),
        (STATES * 255, {}, "row 0 has 255 for unit 0"),
        (np.ones((2, 7)), {}, "the units of column 0 must add up to 1"),
        (STATES[:0], {}, "no states"),
        (STATES, {"objective": "discriminative"}, "needs a column to predict"),
        (STATES, {"targets": [4]}, "from 0 to 3"),
        (STATES, {"epoch": 3}, "Did you mean 'epochs'"),
    ],
)
def test_a_mistake_is_named(rbm, states, settings, message):
    with pytest.raises(UserError, match=re.escape(message)):
        train_rbm(rbm, states, **settings)
