from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log

import numpy as np
import pytest

from ruleweave import UserError
from ruleweave.energy import enumerate_states
from ruleweave.limits import Limits


@dataclass
class Model:
    variables: Sequence[str]
    energy: Callable


def weather(offset=0.0):
    """Dry 1, wet without rain 2, rain and wet 5, and rain that leaves it dry is impossible."""
    energies = offset - np.array([[0, log(2)], [-np.inf, log(5)]])
    return Model(["rain", "wet"], lambda states: energies[states[:, 0], states[:, 1]])


@pytest.mark.parametrize("offset", [0, 1e4, -1e4])
def test_marginals_are_shares_of_the_weight(offset):
    found = enumerate_states(weather(offset))
    assert found.marginals == pytest.approx({"rain": 5 / 8, "wet": 7 / 8})
    assert found.best == {"rain": 1, "wet": 1}
    assert found.log_partition == pytest.approx(log(8) - offset)


def test_what_is_given_is_held_fixed():
    assert enumerate_states(weather(), {"wet": 1}).marginals == pytest.approx(
        {"rain": 5 / 7, "wet": 1}
    )
    found = enumerate_states(weather(), {"rain": 0, "wet": 1})
    assert (found.best, found.log_partition) == ({"rain": 0, "wet": 1}, pytest.approx(log(2)))


def test_independent_variables_have_logistic_marginals_across_chunks():
    biases = np.linspace(-2, 2, 18)
    found = enumerate_states(Model([f"x{n}" for n in range(18)], lambda states: -states @ biases))
    assert [*found.marginals.values()] == pytest.approx(1 / (1 + np.exp(-biases)))
    assert [*found.best.values()] == [0] * 9 + [1] * 9


def test_a_model_without_variables_has_one_state():
    assert enumerate_states(Model([], lambda states: np.ones(len(states)))).log_partition == -1


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"rian": 1}, "Did you mean 'rain'"),
        ({"rain": 2}, "a variable is 0 or 1"),
        ({"rain": 1, "wet": 0}, "no state is possible"),
    ],
)
def test_mistakes_in_what_is_given(given, message):
    with pytest.raises(UserError, match=message):
        enumerate_states(weather(), given)


def test_only_free_variables_count_towards_the_limit():
    with pytest.raises(UserError, match=r"2 free variables.*limits\.states"):
        enumerate_states(weather(), limits=Limits(states=2))
    assert enumerate_states(weather(), {"wet": 0}, Limits(states=2)).marginals["rain"] == 0
