"""What the guard takes back from a rule that ties rows to each other."""

import numpy as np
import pytest

import ruleweave as rw
from ruleweave_ltn import LogicRegularizer

SAME = "link(X, Y) & topic(X, C) -> topic(Y, C)."
EVEN, LEANING = [1 / 3] * 3, [0.5, 0.25, 0.25]


def guard(rule, chances, baseline=None):
    """Only the rows 0 and 1 of these four are linked, and each class has one label."""
    topics = rw.Column("class", np.array([0, 1, 2, np.nan]), ("a", "b", "c"))
    nodes = {"n": rw.NodeSet(range(4), columns={"topic": topics})}
    graph = rw.Graph(nodes, {"link": rw.EdgeSet("n", "n", [0], [1])})
    layer = LogicRegularizer(f"r: {rule}", rw.Schema.of(graph, ["topic"]), strength=1)
    arrays = layer.ground(graph, {"r": 1.0}, baseline and {"n.topic": np.array(baseline)})
    return float(layer.terms(np.array(chances, np.float32), arrays)["rules"])


# In each, the mean of all four rows is even, so the class shares alone see nothing amiss.
DOUBTFUL = [LEANING, LEANING, *[[1 / 6, 5 / 12, 5 / 12]] * 2]
SURE = [[1, 0, 0], [0, 1, 0], *[[1 / 6, 1 / 6, 2 / 3]] * 2]


def test_rows_that_lean_alike_gain_nothing_by_it():
    assert guard(SAME, DOUBTFUL) == pytest.approx(np.log(0.375 / (1 / 3)), abs=1e-4)
    assert guard(SAME, [EVEN] * 4) == pytest.approx(0, abs=1e-4)


def test_sure_rows_a_lean_that_the_baseline_has_and_a_rule_of_one_row_cost_nothing():
    assert guard(SAME, SURE) == pytest.approx(0, abs=1e-4)
    assert guard(SAME, DOUBTFUL, [LEANING] * 4) == pytest.approx(0, abs=1e-4)
    assert guard("link(X, Y) -> topic(X, a).", DOUBTFUL) == pytest.approx(0, abs=1e-4)


def test_the_baseline_is_asked_about_the_rows_that_the_rule_reads():
    first, second, third = [0.34, 0.33, 0.33], [0.33, 0.34, 0.33], [0.33, 0.33, 0.34]
    surer = [[0.8, 0.1, 0.1]] * 2 + DOUBTFUL[2:]
    drift = guard("link(X, Y) -> topic(X, a).", surer)
    assert guard(SAME, surer, [first, first, second, third]) == pytest.approx(drift, abs=1e-4)
    crowded = guard(SAME, surer, [second, third, first, first])
    assert crowded == pytest.approx(drift + np.log(0.66 / 0.5), abs=1e-3)
