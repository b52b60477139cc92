import keras
import numpy as np
import pandas as pd
import pytest
import yaml
from keras import ops

import ruleweave as rw
from ruleweave_keras import symbolic
from ruleweave_ltn import LogicRegularizer

SAME = "link(X, Y) & topic(X, C) -> topic(Y, C)"
TOPICS = np.array([[0.9, 0.1], [0.6, 0.4], [0.2, 0.8]], np.float32)


def graph(**columns):
    nodes = pd.DataFrame({"topic": ["a", None, "b"], **columns})
    edges = pd.DataFrame({"source": [0, 1], "target": [1, 2]})
    table = {"path": nodes, "split": "split" if "split" in columns else None}
    return rw.read({"nodes": {"n": table}, "edges": {"link": edges}})


def loss(rules, predictions=TOPICS, data=None, predict="topic", **options):
    data = data or graph()
    options = {"strength": 1, "guard": False, **options}
    layer = LogicRegularizer(rules, rw.Schema.of(data, [predict]), **options)
    layer(predictions, layer.ground(data))
    return float(ops.convert_to_numpy(layer.losses[0]))


def mean_log(*truths):
    return pytest.approx(-np.log(truths).mean(), abs=1e-5)


def test_the_loss_is_minus_log_of_the_rules_probability():
    assert loss(SAME) == mean_log(0.9 * 0.6 + 0.1 * 0.4, 0.6 * 0.2 + 0.4 * 0.8)


def test_product_logic_multiplies_reichenbachs_implication_over_the_classes():
    first, second = (1 - 0.9 * 0.4) * (1 - 0.1 * 0.6), (1 - 0.6 * 0.8) * (1 - 0.4 * 0.2)
    assert loss(SAME, semantics="product") == mean_log(first, second)


def test_probability_knows_that_two_classes_of_one_row_exclude_each_other():
    rule = "topic(X, a) | topic(X, b)"
    assert loss(rule) == mean_log(1)
    assert loss(rule, semantics="product") == mean_log(0.91, 0.76, 0.84)


def test_quantifiers():
    assert loss("exists X: topic(X, a)") == mean_log(1 - 0.1 * 0.4 * 0.8)
    assert loss("exactly 1 X: topic(X, a)") == mean_log(
        0.9 * 0.4 * 0.8 + 0.1 * 0.6 * 0.8 + 0.1 * 0.4 * 0.2
    )


def test_weights_and_strength_multiply():
    assert loss(f"[3]: {SAME}", strength=0.5) == pytest.approx(1.5 * loss(SAME))


def test_a_rule_with_no_groundings_costs_nothing():
    assert loss("link(X, X) -> topic(X, a)", guard=True) == 0


def test_a_boolean_may_be_predicted_as_one_chance():
    data, chances = graph(ok=[1, None, None]), np.array([[0.9], [0.5], [0.1]], np.float32)
    assert loss("link(X, Y) & ok(X) -> ok(Y)", chances, data, "ok") == mean_log(0.55, 0.55)


def test_the_guard_makes_collapse_cost_more_than_a_broken_rule():
    collapsed = np.tile(np.float32([0.99, 0.01]), (3, 1))
    assert loss(SAME, collapsed) < loss(SAME)
    assert loss(SAME, collapsed, guard=True) > loss(SAME, guard=True)


def test_the_guard_holds_the_shares_of_the_training_labels_and_no_others():
    data = graph(topic=[*"aab"], split=["train"] * 3)
    held = np.tile(np.float32([2 / 3, 1 / 3]), (3, 1))
    assert loss(SAME, held, data, guard=True) == pytest.approx(loss(SAME, held, data), abs=1e-5)
    one, other = (graph(topic=[*each], split=["train", "test", "train"]) for each in ("aab", "abb"))
    assert loss(SAME, data=one, guard=True) == loss(SAME, data=other, guard=True)


def test_the_strength_rises_over_the_warmup():
    layer = LogicRegularizer(SAME, rw.Schema.of(graph(), ["topic"]), warmup=2)
    arrays = layer.ground(graph())
    terms = [float(layer.term(ops.array(TOPICS), arrays, training=True)) for _ in range(3)]
    assert np.array(terms) / terms[-1] == pytest.approx([0.5, 1, 1])


def test_predictions_of_the_wrong_width_are_refused():
    with pytest.raises(rw.UserError, match="2 wide, not 3"):
        loss(SAME, np.ones((3, 3), np.float32))


def test_a_mean_under_forall_also_joins_the_groundings():
    errors = np.array([[0.9 * 0.4, 0.1 * 0.6], [0.6 * 0.8, 0.4 * 0.2]])
    unstable = {"name": "stable_product", "stable": False, "forall_p": 4}
    assert loss(SAME, semantics=unstable) == pytest.approx(np.mean(errors**4) ** 0.25)


def test_a_schedule_follows_the_training_steps():
    def layer(p):
        semantics = {"name": "stable_product", "forall_p": p}
        return LogicRegularizer(SAME, rw.Schema.of(graph(), ["topic"]), semantics, warmup=0)

    scheduled = layer({"start": 1, "end": 5, "steps": 2})
    inputs = ops.array(TOPICS), scheduled.ground(graph())
    found = [float(scheduled.term(*inputs, training=True)) for _ in range(4)]
    assert found == pytest.approx([float(layer(p).term(*inputs)) for p in (1, 3, 5, 5)])


@pytest.mark.tensorflow
def test_a_run_takes_options_for_its_semantics_and_writes_them_down(tmp_path):
    semantics = {"name": "log", "exists_p": {"start": 1, "end": 4, "steps": 3}}
    settings = {"data": graph(x=[0, 1, 2], split=["train"] * 3), "predict": "topic", "model": "mlp"}
    settings |= {"rules": ["exists X: topic(X, a)."], "train": {"epochs": 6}}
    rw.run(settings | {"regularizer": {"semantics": semantics}}, out=tmp_path / "run")
    written = yaml.safe_load((tmp_path / "run/experiment.yaml").read_text())
    assert written["regularizer"]["semantics"] == semantics


@pytest.mark.tensorflow
@pytest.mark.parametrize("edges", [1, 5000])
def test_a_push_away_from_the_rarer_of_two_classes_is_scaled_by_its_odds(edges):
    import tensorflow as tf

    nodes = pd.DataFrame({"fraud": [True, None, *[False] * 4]})
    pays = pd.DataFrame({"source": 0, "target": [1] * edges})
    data = rw.read({"nodes": {"n": nodes}, "edges": {"pays": pays}})
    chances = tf.constant([0.5, 0.2, 0.1, 0.1, 0.1, 0.2])  # Their mean is the labels' share.

    def gradient(guard):
        rule = "pays(X, Y) & fraud(X) -> fraud(Y)"
        layer = LogicRegularizer(rule, rw.Schema.of(data, ["fraud"]), strength=1, guard=guard)
        with tf.GradientTape() as tape:
            tape.watch(chances)
            term = layer.term(chances, layer.ground(data))
        return tape.gradient(term, chances).numpy()[:2]

    # The truth is 1 − 0.5 · 0.8 = 0.6, and the odds of fraud are 1 to 4.
    np.testing.assert_allclose(gradient(False), [0.8 / 0.6, -0.5 / 0.6], atol=1e-4)
    np.testing.assert_allclose(gradient(True), [0.8 / 0.6 / 4, -0.5 / 0.6], atol=1e-4)


@pytest.mark.parametrize("rule", [SAME, "n(X) -> atmost 1 Y: link(X, Y) & topic(Y, a)"])
def test_a_functional_model_gives_another_graph_its_true_loss_or_refuses_it(rule):
    def linked(*targets):
        edges = pd.DataFrame({"source": 0, "target": targets})
        nodes = pd.DataFrame({"topic": ["a", None, "b"]})
        return rw.read({"nodes": {"n": nodes}, "edges": {"link": edges}})

    def wired(data):
        layer = LogicRegularizer(rule, rw.Schema.of(data, ["topic"]), strength=1, guard=False)
        given = symbolic({"chances": TOPICS, "rules": layer.ground(data)})
        return layer, keras.Model(given, layer(given["chances"], given["rules"]))

    plain, looped = linked(1, 2), linked(0, 1, 2)
    layer, model = wired(looped)
    model({"chances": TOPICS, "rules": layer.ground(plain)})
    assert float(model.losses[0]) == pytest.approx(loss(rule, data=plain), abs=1e-6)
    with pytest.raises(rw.UserError, match="built without"):
        wired(plain)[0].ground(looped)
