"""The main job from Python, on generated data."""

import numpy as np
import pandas as pd
import pytest

import ruleweave as rw

SAME = "same: cites(X, Y) & topic(X, C) -> topic(Y, C)."
DIFFER = "differ: cites(X, Y) & topic(X, C) -> ~topic(Y, C)."


def run(data, *rules, **settings):
    return rw.run({"data": data, "predict": "topic", "rules": rules, **settings})


def accuracies(run):
    both = run.metrics["without_rules"], run.metrics
    return [metrics["test"]["topic"]["accuracy"] for metrics in both]


@pytest.mark.parametrize("val", [0, 60])
def test_a_true_rule_helps_a_model_that_cannot_see_the_edges(communities, val):
    found = run(communities(val=val), SAME, model="mlp")
    before, after = accuracies(found)
    assert after > before + 0.03
    entry = found.metrics["rules"]["same"]
    assert entry["violations"] < entry["without_rules"]["violations"]


@pytest.mark.parametrize("val", [0, 60])
def test_a_false_rule_does_no_harm(communities, val):
    found = run(communities(val=val), DIFFER)
    before, after = accuracies(found)
    assert after == before > 0.7
    assert found.metrics["training"]["strength"] == 0


def test_a_false_rule_is_reported_and_a_true_one_beside_it_is_still_used(communities):
    found = run(communities(labels=30), SAME, DIFFER, train={"epochs": 20})
    assert [entry["contradicted"] for entry in found.metrics["rules"].values()] == [False, True]
    assert found.metrics["training"]["strength"] > 0


def test_test_labels_change_no_prediction_and_the_seed_does(communities):
    data, shuffled = communities(val=30), communities(val=30)
    nodes = shuffled["nodes"]["paper"]["path"]
    test = nodes["split"] == "test"
    nodes.loc[test, "topic"] = np.random.default_rng(0).permutation(nodes.loc[test, "topic"])
    first, second, third = (
        run(each, SAME, train={"epochs": 30, "seed": seed})
        for each, seed in ((data, 0), (shuffled, 0), (data, 1))
    )
    pd.testing.assert_frame_equal(first.predictions, second.predictions, check_exact=True)
    assert first.metrics["test"] != second.metrics["test"]
    assert not first.predictions.equals(third.predictions)


@pytest.mark.parametrize("model", ["gcn", "gat", "mpnn"])
def test_a_saved_run_predicts_on_a_graph_that_it_has_not_seen(communities, model, tmp_path):
    settings = {"data": communities(labels=30), "predict": "topic", "model": model}
    rw.run({**settings, "train": {"epochs": 60}}, tmp_path / "run")
    new = communities(seed=1, size=120)
    truth = new["nodes"]["paper"]["path"].pop("topic")
    del new["nodes"]["paper"]["path"]["split"]
    assert (rw.load(tmp_path / "run").predict(new)["topic"] == truth).mean() > 0.8


def test_rules_alone_teach_a_target_that_has_no_labels():
    random = np.random.default_rng(0)
    digits, pairs = random.integers(0, 3, 200), random.integers(0, 200, (2, 300))
    images = pd.DataFrame(np.eye(3)[digits] + random.normal(0, 0.1, (200, 3))).add_prefix("pixel")
    sums = pd.DataFrame(
        {"source": pairs[0], "target": pairs[1], "total": digits[pairs].sum(axis=0)}
    )
    found = rw.run(
        {
            "data": {
                "nodes": {"image": images},
                "edges": {"pair": {"path": sums, "messages": False}},
            },
            "predict": [{"name": "digit", "values": [0, 1, 2]}],
            "rules": ["pair(X, Y) & digit(X, A) & digit(Y, B) -> A + B = total(X, Y)"],
        }
    )
    assert (found.predictions["digit"] == digits).all()
    assert "without_rules" not in found.metrics


def test_a_rule_bounds_a_number_where_there_are_no_labels():
    x = np.linspace(0, 3, 90)
    table = pd.DataFrame({"x": x, "y": np.minimum(x, 1), "split": np.where(x < 1, "train", "test")})
    data = {"nodes": {"row": {"path": table, "split": "split"}}}
    found = rw.run({"data": data, "predict": "y", "rules": ["y <= 1"]}).metrics
    assert found["test"]["y"]["rmse"] < found["without_rules"]["test"]["y"]["rmse"] / 2
