from dataclasses import replace

import numpy as np
import pytest

from ruleweave.graph.column import Column
from ruleweave.report.comparison import compare, decisive
from ruleweave.report.headline import headline
from ruleweave.report.wording import percent


def said(outcome):
    return headline(outcome, decisive(compare(outcome)))


@pytest.mark.parametrize(
    ("settings", "title"),
    [
        ({"before": "abbbaaab", "after": "aaaabbbb"}, "The rules helped"),
        ({"before": "aaaabbbb", "after": "abbbaaab"}, "The rules made the model worse on the test"),
        ({}, "The model did better with rules, but it could be noise"),
        ({"before": "aaaabbbb"}, "The model did worse with rules, but it could be noise"),
        ({"before": "abaabbbb"}, "The rules made no difference to the test score"),
        ({"kept": 0}, "The rules did not help, so the model without them was kept"),
        ({"strengths": [0.0]}, "The rules were not used"),
        ({"rules": ""}, "A model trained without rules"),
        ({"rules": "year(X) < 3."}, "The rules only check the data"),
        ({"rules": "year(X) > 99 -> topic(X, a)."}, "The rules apply to nothing"),
        ({"split": "TvvvvvvT"}, "The effect of the rules is untested"),
        ({"split": "tttttttt", "before": None}, "Rules alone taught topic"),
        ({"before": None, "strengths": []}, "A model trained with rules"),
    ],
)
def test_each_kind_of_run_has_its_headline(chain, settings, title):
    assert said(chain(**settings)).title.startswith(title)


def test_a_contradicted_rule_is_the_news(chain):
    truth = "a" * 20 + "b" * 20
    rule = "cites(X, Y) & topic(X, C) -> ~topic(Y, C)."
    outcome = chain(truth, "T" * 39 + "t", truth, truth, rule, strengths=[0.0])
    assert said(outcome).title == "The data contradicts the rules, so they were left out"


def test_missing_test_rows_are_admitted(chain):
    assert "flatter" in said(chain(split="TvvvvvvT")).detail
    assert "not scored" in said(chain(split="T------T")).detail


def test_mcnemar_counts_only_the_rows_that_changed(chain):
    (found,) = compare(chain())
    assert (found.rows, found.fixed, found.broken) == (6, 2, 1)
    assert found.paired_test[1] == pytest.approx(1)
    (found,) = compare(chain(before="abbbaaab", after="aaaabbbb"))
    assert found.paired_test[1] == pytest.approx(2 / 2**6)


def test_numbers_are_tested_on_their_squared_errors(table):
    truth = np.arange(4.0)
    before = truth + np.array([0, 0, 1, 3**0.5])
    (found,) = compare(table("y >= 0.", y=(Column("number", truth), truth, before)))
    # Gains of 1 and 3 give t = 2 on one degree of freedom, which is a Cauchy distribution.
    assert found.paired_test[1] == pytest.approx(1 - 2 * np.arctan(2) / np.pi, rel=1e-5)


def test_a_better_ranking_counts_although_no_decision_changed(chain):
    truth, guess = "b" + "a" * 49 + "b" * 10, "a" * 60
    sure = [0.6 if letter == "b" else 0.9 for letter in truth]
    (found,) = compare(chain(truth, "T" * 10 + "t" * 50, guess, guess, sure=sure))
    assert (found.metric, found.fixed, found.significant) == ("average_precision", 0, True)


def test_targets_that_disagree_are_named(table):
    truth = np.arange(30.0)
    column = Column("number", truth)
    outcome = table("y <= z.", y=(column, truth, truth + 1), z=(column, truth + 1, truth))
    assert said(outcome).title == "The rules helped with y, and made z worse"


def test_one_lucky_target_among_several_is_not_called_a_success(table):
    """Six fixed rows and none broken give p = 1/32: under 5%, but not under half of it."""
    truth = np.arange(8) % 2
    right, wrong = np.eye(2)[truth], np.eye(2)[1 - truth]
    column = Column("boolean", truth, ("no", "yes"))
    lucky, still = (column, right, wrong), (column, right, right)
    assert said(table("y | ~y.", y=lucky)).title == "The rules helped"
    assert said(table("y | ~y.", y=lucky, z=still)).title.endswith("but it could be noise")


def test_rounding_is_no_difference(chain):
    (found,) = compare(chain())
    found = replace(found, before={"accuracy": 1.0}, after={"accuracy": 1 - 2**-53})
    assert (found.direction(), percent(found.after["accuracy"])) == (0, "100.0%")
