"""`[learn]` weights follow the labels, as the regularizer's inputs show."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import ruleweave as rw
from ruleweave_ltn import LogicRegularizer

AGREEMENT = {"sure": 1.0, "strong": 0.9, "noisy": 0.7, "idle": 0.5, "wrong": 0.1}


@pytest.fixture(scope="module")
def weights():
    """Each edge set joins two nodes of one class as often as `AGREEMENT` says."""
    random, size = np.random.default_rng(0), 2000
    nodes = pd.DataFrame({"topic": np.array(["a", "b"])[np.arange(size) % 2]})
    edges = {}
    for name, share in AGREEMENT.items():
        steps = 2 * random.integers(1, size // 2 - 1, size) + (np.arange(size) >= share * size)
        ends = {"source": np.arange(size), "target": (np.arange(size) + steps) % size}
        edges[name] = {"path": pd.DataFrame(ends)}
    graph = rw.read({"nodes": {"n": {"path": nodes}}, "edges": edges})
    rules = "".join(f"[learn]: {name}(X, Y) & topic(X, C) -> topic(Y, C). " for name in edges)
    layer = LogicRegularizer(rules, rw.Schema.of(graph, ["topic"]))
    assert not layer.trainable_weights
    return dict(zip(edges, layer.ground(graph)["rule_weights"], strict=True))


def test_a_rule_that_always_holds_gets_the_greatest_weight(weights):
    assert weights["sure"] == 5


@pytest.mark.parametrize("name", ["strong", "noisy", "idle"])
def test_a_noisy_rule_gets_the_weight_that_makes_its_record_likeliest(weights, name):
    # Under a weight w, two fair coins agree with the chance e^w / (e^w + 1).
    assert weights[name] == pytest.approx(logit(AGREEMENT[name]), abs=0.05)


def test_a_false_rule_gets_no_weight(weights):
    assert weights["wrong"] == 0
