import numpy as np
import pytest

import ruleweave as rw
from ruleweave.logic.evidence import weigh_rules

SAME = "next(X, Y) & y(X, C) -> y(Y, C)"
DIFFER = "next(X, Y) & y(X, C) -> ~y(Y, C)"


def weigh(rules, labels, witness=None):
    """Weigh rules on a chain of nodes, whose column x counts from 0."""
    rows = np.arange(len(labels))
    nodes = rw.NodeSet(rows, columns={"x": rw.as_column(rows), "y": rw.as_column(labels)})
    graph = rw.Graph({"n": nodes}, {"next": rw.EdgeSet("n", "n", rows[:-1], rows[1:])})
    program = rw.logic.typecheck(rw.logic.parse(rules), rw.Schema.of(graph, ["y"]))
    return weigh_rules(program, graph, witness, rw.Limits())


def test_labels_refute_a_false_rule_and_leave_a_true_one_its_weight():
    found = weigh(f"same [2]: {SAME}. differ: {DIFFER}.", ["a"] * 20 + ["b"] * 20)
    assert (found["same"].weight, found["same"].contradicted_by) == (2, None)
    assert (found["differ"].weight, found["differ"].contradicted_by) == (0, "labels")
    assert found["same"].labelled[:2] == (39, 38 / 39)
    assert found["same"].labelled.chance == pytest.approx(19 / 39, abs=0.05)


def test_a_rule_whose_groundings_favour_a_rare_class_is_held_to_their_share_of_it():
    # Among the first 400, 3 in 4 rare rows lead to another, against 1 in 5 by chance. Shuffled
    # over all 4,000 rows, the rare class would hardly be there to break the rule.
    labels = (["rare"] * 4 + ["usual"] * 16) * 20 + ["usual"] * 3600
    rule = "x(X) < 400 & next(X, Y) & y(X, rare) -> y(Y, rare)"
    found = weigh(f"r: {rule}", labels)["r"]
    assert (found.weight, found.labelled.satisfaction) == (1, 0.95)
    assert found.labelled.chance == pytest.approx(1 - 0.2 * 0.8, abs=0.02)


def test_one_counterexample_refutes_nothing():
    assert weigh(f"r: {SAME}", ["a", "b", None, None])["r"].weight == 1


def test_where_no_labels_meet_predictions_from_features_decide():
    labels, witness = ["a", *[None] * 38, "b"], {"n.y": np.eye(2)[[0] * 20 + [1] * 20]}
    assert weigh(f"r: {DIFFER}", labels)["r"].weight == 1
    found = weigh(f"same: {SAME}. differ: {DIFFER}.", labels, witness)
    assert (found["same"].weight, found["differ"].contradicted_by) == (1, "features")


def test_a_rule_about_one_row_must_hold_more_often_than_not():
    labels = ["a"] * 10 + ["b"] * 190
    found = weigh("narrow: x < 12 -> y = a. wide: x < 60 -> y = a.", labels)
    assert (found["narrow"].weight, found["wide"].weight) == (1, 0)


def test_a_learned_weight_is_the_log_odds_ratio_against_chance():
    # 9 in 10 neighbours agree, against 1 in 2 by chance: log 9.
    found = weigh(f"r [learn]: {SAME}", (["a"] * 10 + ["b"] * 10) * 50)
    assert found["r"].weight == pytest.approx(np.log(9), abs=0.05)
