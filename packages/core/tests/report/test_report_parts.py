import numpy as np
import pytest

from ruleweave.graph.column import Column
from ruleweave.report.comparison import compare
from ruleweave.report.layout import connected_part, layout, undirected
from ruleweave.report.mistakes import confusion
from ruleweave.report.rules import rule_records
from ruleweave.report.violations import worst_violations
from ruleweave.report.wording import metric_change, names, percent


def test_a_rules_effect_is_on_held_out_rows_in_the_baselines_violations(chain):
    outcome = chain()
    (record,) = rule_records(outcome, compare(outcome))
    # abbabbbb breaks p0-p1, p2-p3 and p3-p4. p0 trains; p1 and p2 are fixed, and p4 is broken.
    assert (record.before.violations, record.after.violations) == (3, 1)
    assert [effect[1:] for effect in record.effects] == [(4, 2, 1)]


def test_violations_are_ranked_by_their_least_certain_prediction(chain):
    outcome = chain(after="abbabbbb", sure=[0.99, 0.6, 0.7, 0.9, 0.8, 1, 1, 1])
    cases = worst_violations(outcome.rules["alike"], outcome).cases
    assert [case.ids["X"] for case in cases] == ["p3", "p2", "p0"]
    assert [case.confidence for case in cases] == pytest.approx([0.8, 0.7, 0.6])
    assert cases[1].readings == [("topic(X)", "b", "a"), ("topic(Y)", "a", "a")]


def test_confusion_has_labels_down_and_predictions_across(chain):
    found = confusion(*compare(chain()))
    assert (found.counts, found.pairs) == ([[3, 0], [1, 2]], [("b", "a", 1)])


def test_many_classes_are_pooled_and_the_confused_ones_kept(table):
    truth = np.array([0, 1, *range(200)])
    chances = np.eye(200)[np.where(truth == 150, 199, truth)]
    column = Column("class", truth, tuple(f"c{code}" for code in range(200)))
    found = confusion(*compare(table(y=(column, chances, chances))))
    assert (found.classes[-2:], found.pooled) == (["c150", "c199"], 189)
    assert np.sum(found.counts) == 200


def test_a_sample_is_connected_and_starts_at_a_labelled_node():
    links = undirected(np.arange(999), np.arange(1, 1000), 1100)
    part = connected_part(links, np.arange(1100) == 500, 5)
    assert sorted(part) == [498, 499, 500, 501, 502]


def test_the_layout_keeps_two_cliques_apart():
    senders, receivers = np.nonzero(np.kron(np.eye(2), np.ones((10, 10))))
    first, second = layout(undirected(senders, receivers, 20)).reshape(2, 10)
    assert abs(first.mean() - second.mean()) > 3 * max(first.std(), second.std())


def test_rounding_never_claims_always_or_never():
    assert [*map(percent, (0, 1e-5, 0.99999, 1))] == ["0.0%", "<0.1%", ">99.9%", "100.0%"]
    assert metric_change(-0.0002, "accuracy") == "−0.020 points"
    assert names("abcdef") == "a, b, c, d and 2 more"
