import keras
import numpy as np
import pytest

import ruleweave as rw
from ruleweave_ltn import Predicate, RealLogic

pytestmark = pytest.mark.filterwarnings("ignore:the rules are best met")

INPUTS = {
    "X": [0.2, 0.5],
    "Y": [1, 2, 3],
    "Z": [[0.5, 0.5]],
    "U": [0.1],
    "V": [0.1, 0.2],
    "faint": [0.01, 1],
    "label": [2],
}


def logic(rules, **settings):
    same = keras.layers.Identity()
    predicates = {"true_as": same, "animal": Predicate(same, ["cat", "dog"])}
    return RealLogic(rules, predicates, {"f": same}, **{"diagonal": [("U", "V")], **settings})


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("tru_as(X)", r"1:1: no predicate, function or input 'tru_as'. Did you mean 'true_as'"),
        ("tru_as(f(X))", "an input takes only variables. Did you mean 'true_as'"),
        ("true_as(W)", "1:9: W ranges over the input 'W', but there is none"),
        (
            'label(Z) = "cta" -> animal(Z, cat)',
            "1:12: no constant or class 'cta'. Did you mean 'cat'",
        ),
        ("animal(Z)", "needs an argument and then a class"),
        ("animal(Z, label(Z))", "not a whole number from 0 to 1"),
        ("animal(Z, 2)", "not a whole number from 0 to 1"),
        ("true_as(Z)", "must have 1 value"),
        ("true_as(Y)", r"truth outside \[0, 1\]"),
        ("faint(X) -> true_as(X)", "must be 0 or 1"),
        ("faint(Y) -> true_as(Y)", r"the input 'faint' has the shape \(2,\)"),
        ("f(X)", "'f' is a function"),
        ("f(true_as(X)) = 1", "expected a value here"),
        ("true_as(U) & true_as(V)", "V has 2 rows, but the rest of its diagonal has 1"),
        ("forall U: exists V: true_as(U) & true_as(V)", "one quantifier must bind both"),
        ("[learn]: true_as(X)", "give a number"),
        ("a: true_as(X). a: true_as(X).", "already a rule named 'a'"),
        ("0.5::true_as(X)", "no '::'"),
        ("", "there are no rules"),
    ],
)
def test_a_mistake_in_the_rules_is_named(rules, message):
    with pytest.raises(rw.UserError, match=message):
        logic(rules).satisfaction(INPUTS)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"semantics": "probability"}, "needs `LogicRegularizer`"),
        ({"constants": {"f": 1}}, "'f' is declared twice"),
        ({"diagonal": ("U", "V")}, "a list of groups"),
        ({"observed": ["g"]}, "no network 'g'"),
        ({"sharpness": 0}, "sharpness: .* greater than 0"),
        ({"limits": {"values": 5}}, "takes 6 combinations of individuals, and the limit is 5"),
    ],
)
def test_a_mistake_in_the_settings_is_named(settings, message):
    with pytest.raises(rw.UserError, match=message):
        logic("Y > 1 -> true_as(X)", **settings).satisfaction(INPUTS)


def test_inputs_are_a_dict_of_numbers():
    with pytest.raises(rw.UserError, match="must be a dict"):
        logic("true_as(X)").query("true_as(X)", [0.5])
    with pytest.raises(rw.UserError, match="'label' must hold numbers"):
        logic("true_as(X)").query("true_as(X)", {"X": [0.5], "label": ["cat"]})


def test_in_training_a_truth_out_of_range_makes_the_loss_nan():
    model = logic("true_as(X)", semantics="godel")
    model({"X": np.float32([0.5, 3])})
    assert np.isnan(model.losses[0])


@pytest.mark.filterwarnings("error")
def test_a_predicate_that_is_never_denied_gets_a_warning():
    with pytest.warns(UserWarning, match="'true_as' always true. Add negative examples"):
        logic("true_as(X). animal(Z, cat) -> true_as(Y).")
    with pytest.warns(UserWarning, match="'true_as' always false"):
        logic("true_as(X) -> animal(Z, cat).")
    logic("true_as(X) <-> known(X).")
    logic("true_as(X). ~true_as(Y).")
