"""On thousands of edges, the fast path gives the loss and gradient that the formula does."""

import numpy as np
import pandas as pd
import pytest

import ruleweave as rw
from ruleweave_ltn import LogicRegularizer
from ruleweave_testing.backend import differentiate

NODES = 100
RANDOM = np.random.default_rng(0)
SENDERS, RECEIVERS = np.nonzero(RANDOM.random((NODES, NODES)) < 0.6)  # With loops and reverses.
CHANCES = RANDOM.dirichlet([1, 1, 1], NODES).astype("float32")


@pytest.mark.parametrize(
    ("head", "table"),
    [("level(X) = level(Y)", np.eye(3)), ("level(X) >= level(Y)", np.tri(3))],
)
def test_folded_groundings_have_the_mean_of_all(head, table):
    edges = pd.DataFrame({"source": SENDERS, "target": RECEIVERS})
    nodes = pd.DataFrame({"level": np.arange(NODES) % 3})
    graph = rw.read({"nodes": {"n": {"path": nodes}}, "edges": {"link": {"path": edges}}})
    schema = rw.Schema.of(graph, [{"name": "level", "type": "class"}])
    layer = LogicRegularizer(f"link(X, Y) -> {head}", schema, guard=False)
    arrays = layer.ground(graph, {"rule_1": 1})
    loss, gradients = differentiate(lambda p, a: layer.penalty({"n.level": p}, a), CHANCES, arrays)

    # Both rules are certain on a loop.
    x, y = SENDERS[SENDERS != RECEIVERS], RECEIVERS[SENDERS != RECEIVERS]
    truths = np.sum(CHANCES[x] @ table * CHANCES[y], axis=1, keepdims=True)
    assert loss == pytest.approx(-np.log(truths).sum() / len(edges), abs=1e-5)
    wanted = np.zeros((NODES, 3))
    np.add.at(wanted, x, -CHANCES[y] @ table.T / truths / len(edges))
    np.add.at(wanted, y, -CHANCES[x] @ table / truths / len(edges))
    # Chances add up to 1, so only the differences within a row count.
    error = gradients["the input"] / np.cos(1) - wanted
    assert np.ptp(error, axis=1).max() < 1e-6
    assert arrays["rule0_counts"].sum() == len(x)
    assert arrays["rule0_counts"].max() == (2 if (table == table.T).all() else 1)
