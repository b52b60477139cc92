"""What formulas mean, worked by hand. `t(X)` is as true as the value of X."""

from itertools import product

import keras
import numpy as np
import pytest

from ruleweave_ltn import Constant, NeuralTensorNetwork, Predicate, RealLogic
from ruleweave_testing.backend import differentiate

pytestmark = pytest.mark.filterwarnings("ignore:the rules are best met")

X, Y = np.float32([0.2, 0.5, 0.9]), np.float32([0.1, 0.6])
LINKS = np.array([[1, 1], [0, 1], [0, 0]])


class Seen(keras.layers.Layer):
    """Gives the mean of its arguments, and notes how many rows each call had."""

    def __init__(self):
        super().__init__()
        self.rows = []

    def build(self, _):
        pass

    def call(self, inputs):
        parts = keras.tree.flatten(inputs)
        self.rows.append(parts[0].shape[0])
        return sum(parts) / len(parts)


def logic(rules="true", semantics="product", predicates=None, **symbols):
    predicates = {"t": keras.layers.Identity(), **(predicates or {})}
    return RealLogic(rules, predicates, semantics=semantics, **symbols)


def ask(formula, inputs=None, **symbols):
    return logic(**symbols).query(formula, {"X": X, "Y": Y, "link": LINKS, **(inputs or {})})


def close(values):
    return pytest.approx(np.asarray(values), abs=1e-6)


def test_free_variables_are_axes_in_order_of_appearance():
    assert ask("t(X) & t(Y)") == close(np.outer(X, Y))
    assert ask("t(Y) & t(X)") == close(np.outer(Y, X))


def test_in_a_rule_free_variables_mean_for_all():
    rules = "both: t(X) & t(Y). t(Y) :- t(X)."
    found = logic(rules, "godel").satisfaction({"X": X, "Y": Y})
    assert found == {"both": close(0.1), "rule_2": close(0.1)}


def test_an_inner_quantifier_hides_an_outer_variable_of_its_name():
    assert ask("t(X) & (exists X: t(X))", semantics="godel") == close(X)


def test_a_diagonal_pairs_rows_and_lasts_from_one_formula_to_the_next():
    model, inputs = logic(diagonal=[("X", "Z")]), {"X": X, "Z": X[::-1]}
    for _ in range(2):
        assert model.query("exists X, Z: t(X) & t(Z)", inputs) == close(1 - 0.82 * 0.75 * 0.82)
        assert model.query("t(X) & t(Z)", inputs) == close([0.18, 0.25, 0.18])


def test_a_guard_leaves_rows_out_of_the_mean_and_an_empty_one_is_classical():
    means = {"name": "product", "forall": "mean", "exists": "mean"}
    assert ask("forall Y: link(X, Y) -> t(Y)", semantics=means) == close([0.35, 0.6, 1])
    assert ask("exists Y: link(X, Y) & t(Y)", semantics=means) == close([0.35, 0.6, 0])
    assert ask("forall X: X > 0.3 & t(X) -> t(0)", semantics=means) == close(0.3)


@pytest.mark.parametrize("semantics", ["product", "log"])
@pytest.mark.parametrize(
    ("words", "test"),
    [
        ("atleast 2", lambda k: k >= 2),
        ("atmost 1", lambda k: k <= 1),
        ("exactly 1", lambda k: k == 1),
    ],
)
def test_counting_agrees_with_enumeration(words, test, semantics):
    worlds = np.array([*product([0, 1], repeat=3)])
    chances = np.where(worlds, X, 1 - X).prod(axis=1)
    wanted = chances @ test(worlds @ LINKS)
    assert ask(f"{words} X: link(X, Y) & t(X)", semantics=semantics) == close(wanted)


def test_what_the_data_settles_is_classical_under_any_semantics():
    assert ask("exists Y: link(X, Y)", semantics="stable_product").tolist() == [1, 1, 0]
    assert ask("0.1 + 0.2 = 0.3 & 7 mod 4 = 3 & 1 / 2 < 1") == 1


def test_an_input_may_be_read_in_any_order_of_its_axes():
    inputs, people = {"knows": np.tri(3)}, {"A": "X", "B": "X"}
    assert ask("A != B & knows(B, A)", inputs, variables=people) == close(np.tri(3, k=-1).T)
    assert ask("knows(A, A)", inputs, variables=people) == close([1, 1, 1])


def test_large_ids_are_compared_exactly():
    ids = {"Z": np.int32([2**24, 2**24 + 1])}
    assert ask("Z = 16777217", ids).tolist() == [0, 1]


def test_learned_values_compare_smoothly():
    symbols = {"constants": {"c": Constant([0, 0], trainable=True)}, "sharpness": 2}
    points = {"Z": [[0, 0], [3, 4]]}
    assert ask("Z = c", points, **symbols) == close([1, np.exp(-10)])
    assert ask("Z != c", points, equality="reciprocal", **symbols) == close([0, 10 / 11])
    sigmoid = 1 / (1 + np.exp([-6, -8]))
    assert ask("Z > c", points, **symbols) == close([0.25, sigmoid.prod()])


def test_classes_are_picked_by_name_number_column_or_variable():
    animal = {"animal": Predicate(keras.layers.Identity(), ["cat", "dog"])}
    inputs = {"Z": [[0.9, 0.1], [0.3, 0.7], [0.5, 0.5]], "label": [0, 1, -1]}
    for formula, wanted in {
        "animal(Z, dog)": [0.1, 0.7, 0.5],
        "animal(Z, 0)": [0.9, 0.3, 0.5],
        "animal(Z, C)": inputs["Z"],
        "forall Z: label(Z) >= 0 -> animal(Z, label(Z))": 0.63,
        'forall Z: label(Z) = "dog" -> animal(Z, dog)': 0.7,
    }.items():
        assert ask(formula, inputs, predicates=animal) == close(wanted), formula


def test_a_variable_may_range_over_constants():
    symbols = {"constants": {"a": 0.25, "b": 0.5}, "variables": {"V": ["a", "b", 1]}}
    assert ask("t(V)", **symbols) == close([0.25, 0.5, 1])


@pytest.mark.parametrize("shape", [[2], (2,), (1, 2)])
def test_a_predicate_is_any_model_of_any_arity(shape):
    ends = [keras.Input(shape) for _ in range(3)]
    total = keras.ops.sum(keras.layers.Flatten()(ends[0] + 2 * ends[1] + 4 * ends[2]), axis=1)
    rows = np.float32([0.01, 0.02])
    inputs = {name: np.reshape(np.repeat(rows / 2, 2), (2, *shape)) for name in "ABC"}
    found = ask("r(A, B, C)", inputs, predicates={"r": keras.Model(ends, total)})
    assert found == close(rows[:, None, None] + 2 * rows[:, None] + 4 * rows)


def test_the_neural_tensor_network_follows_its_formula():
    network = NeuralTensorNetwork(slices=2)
    found = ask("r(X, Y)", predicates={"r": network})
    tensor, kernel, bias, readout = network.get_weights()
    v = np.float32([X[2], Y[0]])
    logit = np.tanh([v @ tensor[..., k] @ v for k in range(2)] + v @ kernel + bias) @ readout
    assert found[2, 0] == close(1 / (1 + np.exp(-logit[0])))


def test_a_network_runs_once_for_each_distinct_argument():
    one, two, digit = Seen(), Seen(), Seen()
    rules = "p(A) & q(A, B) -> p(B). q(B, A) -> ~q(A, B). exists C, D: d(Z, C) & ~d(Z, D)."
    predicates = {"p": one, "q": two, "d": Predicate(digit, 10)}
    model = logic(rules, predicates=predicates, variables={"A": "X", "B": "X"})
    model.satisfaction({"X": X, "Z": np.full((4, 10), 0.1)})
    assert (one.rows, two.rows, digit.rows) == ([3], [9], [4])


def test_a_guard_filters_before_networks_are_called():
    one, two, function = Seen(), Seen(), Seen()
    symbols = {"predicates": {"p": one, "q": two}, "functions": {"f": function}}
    found = ask("forall X, Y: link(X, Y) -> q(f(X), Y) & p(X)", **symbols)
    assert (one.rows, two.rows, function.rows) == ([2], [3], [2])
    assert found == close(0.15 * 0.2 * 0.4 * 0.2 * 0.55 * 0.5)


def test_the_guards_of_nested_quantifiers_all_filter():
    seen = Seen()
    formula = "forall X: X > 0.1 & X < 0.6 -> exists Y: link(X, Y) & Y > 0.5 & q(X, Y)"
    assert ask(formula, predicates={"q": seen}) == close(0.4 * 0.55)
    assert seen.rows == [2]


def test_two_guards_on_one_network_share_a_call():
    seen = Seen()
    model = logic("X < 0.3 -> p(X). X > 0.8 -> ~p(X).", predicates={"p": seen})
    assert model.satisfaction({"X": X}) == {"rule_1": close(0.2), "rule_2": close(0.1)}
    assert seen.rows == [2]


def test_an_observed_network_is_a_guard():
    above = keras.layers.Lambda(lambda x: x > 0.4)
    symbols = {"predicates": {"big": above}, "observed": ["big"], "semantics": "log"}
    assert ask("forall X: big(X) -> t(X)", **symbols) == close(0.45**0.5)


@pytest.mark.parametrize("semantics", ["stable_product", "product", "godel", "lukasiewicz", "log"])
def test_gradients_are_finite_at_saturation_equal_points_and_on_empty_domains(semantics):
    rules = """
        t(X). exists X: ~t(X). X > 2 -> t(X). exactly 1 X: t(X). f(X) = X. X > 0 -> f(X) / X > 0.
        t(Zero). exists Zero: t(Zero). t(One). exists One: t(One).
        t(None). exists None: t(None). atmost 1 None: t(None).
    """
    model = logic(rules, semantics, functions={"f": keras.layers.Identity()})

    def outputs(x, _):
        with keras.StatelessScope(collect_losses=True) as scope:
            truths = model({"X": x, "Zero": x[:2], "One": x[2:], "None": x[:0]})
        return keras.ops.append(truths[0], scope.losses[0])

    saturated, compiled = np.float32([0, 0, 1, 1]), keras.config.backend() == "jax"
    found, gradients = differentiate(outputs, saturated, xla=compiled)
    assert np.isfinite(found).all()
    assert np.isfinite(gradients["the input"]).all()
    assert found[-4:-1] == close([1, 0, 1])


@pytest.mark.parametrize(
    ("predicate", "atom", "logits"),
    [((None, "sigmoid"), "p(Z)", [[40]]), ((2, "softmax"), "p(Z, 0)", [[40, 0]])],
)
def test_log_space_keeps_what_probabilities_round_away(predicate, atom, logits):
    model = logic("true", "log", {"p": Predicate(keras.layers.Identity(), *predicate)})
    found = model.query(" & ".join([f"~{atom}"] * 5), {"Z": logits}, log=True)
    assert found == pytest.approx([-200])
