import numpy as np
import pytest
from keras import ops

import ruleweave as rw
from ruleweave.logic import Groups
from ruleweave_ltn import Godel, Log, Lukasiewicz, Product, StableProduct
from ruleweave_ltn.options import LogicOptions
from ruleweave_testing.backend import differentiate

ROWS = [0.1, 0.5, 0.9]


def aggregate(semantics, quantifier, values):
    group = Groups(np.zeros(len(values), "int32"), 1)
    values = np.float32(values) if isinstance(values, list) else values
    return getattr(semantics, quantifier)(values[:, None], group)[0, 0]


def test_the_stable_operators_have_the_values_of_both_ltn_libraries():
    stable, a, b = StableProduct(), np.float32(0.3), np.float32(0.8)
    found = [
        *(stable.conjunction(a, b), stable.disjunction(a, b), stable.implication(a, b)),
        StableProduct(implication="goguen").implication(b, a),
        *(aggregate(stable, "exists", ROWS), aggregate(stable, "forall", ROWS)),
        *(aggregate(stable, "forall", [1, 1]), aggregate(stable, "exists", [0, 0])),
    ]
    wanted = [0.240062, 0.85993797, 0.93996203, 0.37499061, 0.59723973, 0.40276027, 0.9999, 0.0001]
    assert found == pytest.approx(wanted, abs=2e-7)


@pytest.mark.parametrize(
    ("family", "both", "either", "implies", "every", "some"),
    [
        (Godel, 0.3, 0.8, 0.3, 0.1, 0.9),
        (Product, 0.24, 0.86, 0.44, 0.045, 0.955),
        (Lukasiewicz, 0.1, 1, 0.5, 0, 1),
        (Log, 0.24, 0.86, 0.44, 0.045 ** (1 / 3), (1.07 / 3) ** 0.5),
    ],
)
def test_each_family_by_hand(family, both, either, implies, every, some):
    semantics, a, b = family(), np.float32(0.8), np.float32(0.3)
    found = [semantics.conjunction(a, b), semantics.disjunction(a, b), semantics.implication(a, b)]
    found += [aggregate(semantics, quantifier, ROWS) for quantifier in ("forall", "exists")]
    assert found == pytest.approx([both, either, implies, every, some], abs=1e-6)


def test_log_prod_is_the_sum_of_logarithms_and_does_not_underflow():
    logs = Log(forall="log_prod").on_logs()
    assert aggregate(logs, "forall", np.log([0.5] * 1000)) == pytest.approx(1000 * np.log(0.5))
    stable = Log(forall="log_prod", stable=True).on_logs()
    assert aggregate(stable, "forall", np.log([1e-30, 1])) == pytest.approx(np.log(1e-4))


@pytest.mark.parametrize("stable", [False, True])
@pytest.mark.parametrize("p", [1, 12, 20, 1000])
@pytest.mark.parametrize(
    ("quantifier", "level"), [("forall", 1), ("forall", 0.999), ("exists", 0), ("exists", 0.001)]
)
def test_a_power_mean_shares_its_gradient_at_saturation(quantifier, level, p, stable):
    semantics = StableProduct(ops, forall_p=p, exists_p=p, stable=stable)
    truth, gradients = differentiate(
        lambda values, _: aggregate(semantics, quantifier, values), np.float32([level] * 2)
    )
    assert truth == pytest.approx(level, abs=2e-4)
    share = gradients["the input"] / np.cos(1)
    # At the kink of max(x, 0), JAX takes half the slope.
    assert share[0] == share[1] in (pytest.approx(0.5, abs=1e-3), pytest.approx(0.25, abs=1e-3))


def test_a_large_p_tends_to_the_extreme():
    assert aggregate(StableProduct(exists_p=1e4), "exists", ROWS) == pytest.approx(0.9, abs=1e-3)
    assert aggregate(Log(exists_p=1e4), "exists", ROWS) == pytest.approx(0.9, abs=1e-3)


def test_goguens_implication_has_a_finite_gradient_at_zero():
    goguen = Product(ops, implication="goguen")
    pairs = np.float32([[0, 0], [0, 1], [1e-30, 0], [1, 0]])
    truth, gradients = differentiate(lambda x, _: goguen.implication(x[:, 0], x[:, 1]), pairs)
    assert truth.tolist() == [1, 1, 0, 0]
    assert np.isfinite(gradients["the input"]).all()


@pytest.mark.parametrize("name", ["min", "max", "mean", "pmean", "pmean_error"])
def test_over_no_rows_forall_is_true_and_exists_is_false(name):
    for quantifier, barred, wanted in ("forall", "max", 1), ("exists", "min", 0):
        if name != barred:
            assert aggregate(Product(**{quantifier: name}), quantifier, []) == wanted


def test_a_schedule_moves_p_in_a_straight_line_and_then_stays():
    scheduled = Product(exists="pmean", exists_p={"start": 1, "end": 3, "steps": 10})
    found = [aggregate(scheduled.at(step), "exists", ROWS) for step in (0, 5, 10, 99)]
    assert found == pytest.approx([np.mean(np.power(ROWS, p)) ** (1 / p) for p in (1, 2, 3, 3)])


def test_equal_weights_give_the_plain_aggregator_and_a_double_weight_counts_twice():
    truths = np.float32(ROWS)
    for semantics in (StableProduct(), Product(), Log()):
        assert semantics.loss(truths, np.float32([3, 3, 3])) == pytest.approx(
            semantics.loss(truths)
        )
        twice = semantics.loss(np.float32([0.1, *ROWS]))
        assert semantics.loss(truths, np.float32([2, 1, 1])) == pytest.approx(twice)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"name": "product", "implicaton": "goguen"}, "Did you mean 'implication'"),
        ({"name": "product", "implication": "gogen"}, "implication: .* 'kleene_dienes'"),
        ({"name": "godel", "forall_p": 2}, "forall_p is for a power mean, but forall is 'min'"),
        ({"name": "godel", "stable": True}, "none of these operators has a stable form"),
        ({"name": "log", "stable": True}, "only `forall: log_prod`"),
        ({"name": "log", "exists_p": 0.5}, "exists_p.number: .* greater than or equal to 1"),
        ({"name": "log", "exists_p": {"start": 1, "end": 2}}, "exists_p.schedule.steps"),
        ({"name": "probability", "stable": True}, "no setting 'stable'"),
        ({"stable": True}, "name a semantics"),
        ("godle", "Did you mean 'godel'"),
    ],
)
def test_an_option_is_honoured_or_refused(given, message):
    with pytest.raises(ValueError, match=message):
        LogicOptions(semantics=given)


def test_the_classes_refuse_an_option_too():
    with pytest.raises(rw.UserError, match="no setting 'p'"):
        StableProduct(p=4)
