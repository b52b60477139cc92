"""Random formulas have the values that `make_ltntorch_values.py` recorded."""

import json
from pathlib import Path

import keras
import numpy as np
import pytest

from ruleweave.logic import parse
from ruleweave_ltn import Constant, RealLogic
from ruleweave_testing.backend import differentiate

WORLD, *CASES = json.loads(Path(__file__).with_name("ltntorch_values.json").read_text())
# Run eagerly, JAX compiles every operation for every shape.
TRIED = CASES[::5] if keras.config.backend() == "jax" else CASES
INPUTS = {name: np.float32(rows) for name, rows in WORLD["inputs"].items()}

pytestmark = pytest.mark.filterwarnings("ignore:the rules are best met")


def dense(name, activation):
    kernel = np.float32(WORLD["kernels"][name])
    start = keras.initializers.Constant(kernel)
    return keras.layers.Dense(kernel.shape[1], activation, False, start)


def logic(rules, semantics):
    return RealLogic(
        rules,
        predicates={name: dense(name, "sigmoid") for name in "pqr"},
        functions={name: dense(name, "tanh") for name in "fg"},
        constants={"c": Constant(WORLD["constants"]["c"], trainable=True)},
        diagonal=[("U", "V")],
        semantics=semantics,
    )


@pytest.mark.parametrize("case", TRIED)
def test_the_truth_of_a_random_formula(case):
    free = parse(case["formula"]).statements[0].formula.free_variables
    wanted = np.transpose(case["truth"], [case["axes"].index(each.name) for each in free])
    found = logic("true", case["semantics"]).query(case["formula"], INPUTS)
    np.testing.assert_allclose(found, wanted, rtol=0, atol=1e-5)


@pytest.mark.parametrize("case", [each for each in TRIED if "gradient" in each])
def test_the_gradient_of_a_random_formula(case):
    model = logic(case["formula"], case["semantics"])
    model(INPUTS)
    _, gradients = differentiate(
        lambda x, rest: model({**rest, "X": x}), INPUTS["X"], INPUTS, model
    )
    # `differentiate` weighs the first output by cos 1.
    np.testing.assert_allclose(gradients["the weight 'c'"] / np.cos(1), case["gradient"], atol=1e-5)


def test_the_formulas_cover_every_operator_and_kind_of_quantifier():
    used = {(role, name) for case in CASES for role, name in case["semantics"].items()}
    assert sum(isinstance(name, str) and role != "name" for role, name in used) == 19
    for mark in ("forall U, V", "exists U, V", "distance", " = ", "<->"):
        assert any(mark in case["formula"] for case in CASES)
