"""The springs obey their laws, and a learned energy drifts less than a learned motion."""

import numpy as np
import pytest
from examples.physics.__main__ import main
from examples.physics.errors import drift, position_error
from examples.physics.integration import STEP, roll_out, runge_kutta
from examples.physics.springs import Springs


def test_two_masses_on_a_spring_swing_as_on_paper():
    # With masses of 2 and a stiffness of 4, the stretch is 0.5 cos 2t, and the energy is 0.5.
    start = np.array([[0, 0, 0, 0], [1.5, 0, 0, 0]])
    pair = Springs(2, np.array([2, 2]), np.array([[0], [1]]), np.array([4]), start)
    path = roll_out(runge_kutta(pair.motion), start, 100)
    stretch = 0.5 * np.cos(2 * STEP * np.arange(101))
    np.testing.assert_allclose(path[:, 1, 0] - path[:, 0, 0], 1 + stretch, atol=1e-5)
    np.testing.assert_allclose([*map(pair.energy, path)], 0.5, atol=1e-5)
    np.testing.assert_allclose(pair.gain(np.array([[0, 0, 0, 0], [2, 0, 0, 0]])), [3])


def test_each_system_keeps_its_own_energy_under_the_true_laws():
    springs = Springs.random(5, 6, np.random.default_rng(0))
    path = roll_out(runge_kutta(springs.motion, 0.005), springs.start, 300)
    assert np.abs(path[-1] - path[0]).mean() > 0.3
    np.testing.assert_allclose(springs.gain(path[-1]), np.zeros(5), atol=1e-4)


def test_standing_still_keeps_the_energy_but_not_the_places():
    springs = Springs.random(5, 6, np.random.default_rng(0))
    still = roll_out(lambda states: states, springs.start, 20)
    assert drift(springs, still) == 0
    assert position_error(springs, still, time=1) > 0.5
    true = roll_out(runge_kutta(springs.motion), springs.start, 20)
    assert position_error(springs, true, time=1) < 0.001


@pytest.mark.tensorflow
def test_the_quick_form_keeps_the_energy_only_with_a_hamiltonian():
    (plain_drift, plain_error), (own_drift, own_error) = main(quick=True).values()
    assert own_drift < min(0.06, plain_drift / 5)
    assert max(own_error, plain_error) < 0.15
