import re
from dataclasses import replace
from html import unescape
from pathlib import Path

import numpy as np
import pytest

from ruleweave.experiment.metrics import over_folds
from ruleweave.experiment.validation import Choice
from ruleweave.graph.column import Column
from ruleweave.graph.graph import EdgeSet, Graph, NodeSet
from ruleweave.options import Options
from ruleweave.plugins import Component
from ruleweave.report import render

pytestmark = pytest.mark.filterwarnings("error")


def words(page):
    return " ".join(unescape(re.sub("<[^>]*>", " ", page)).split())


def test_the_page_gives_the_figures_offline_and_always_alike(chain):
    page = render(chain())
    assert "accuracy on 6 test rows 66.7% without rules 83.3% with rules +16.7 points" in words(
        page
    )
    assert "fixed 2 wrong predictions and broke 1 right one." in words(page)
    assert "Without rules 57.1% 3 violations With rules 85.7% 1 violation" in words(page)
    assert all(link.startswith("data:") for link in re.findall('(?:src|href)="([^"]*)', page))
    assert page.count("<img") == page.count(' alt="') == 2
    assert "<script" not in page
    assert page == render(chain())


def test_users_text_stays_text(chain):
    odd = '<u>"$\\frac$ 猫{{7*7}}'
    page = render(
        chain(
            classes=(odd, "b"),
            ids=[f"<u>{row}" for row in range(8)],
            rules="`<u>r`: cites(X, Y) & topic(X, C) -> topic(Y, C).",
        )
    )
    assert "<u>" not in page
    assert all(text in words(page) for text in (odd, "<u>4", "<u>r"))


def test_no_absolute_path_is_shown(chain):
    class Settings(Options):
        weights: Path = Path("/home/ada/weights.npz")
        caches: tuple[str, ...] = ("/home/ada/one", "C:\\ada\\two")

    model = Choice(Component("model", "fake", "", None, Settings), Settings())
    text = words(render(chain(model=model)))
    assert "weights: weights.npz, caches: [one, two]" in text
    assert "ada/" not in text


def test_rules_that_cannot_teach_are_flagged(chain):
    truth = "a" * 20 + "b" * 20
    rules = """
        wrong: cites(X, Y) & topic(X, C) -> ~topic(Y, C).
        empty: year(X) > 99 -> topic(X, a).
        observed: year(X) < 30.
        inner [learn]: old(X) -> exists Y: cites(X, Y) & topic(Y, b).
        named: topic(p3, b).
        old(X) :- year(X) < 3.
    """
    text = words(render(chain(truth, "T" * 39 + "t", truth, truth, rules)))
    assert text.count("Contradicted by the training labels") == 1
    assert text.count("No groundings") == 1
    assert "observed Weight 1 · 39 groundings · 1 more skipped" in text
    assert "cannot affect the model. In the data 76.9% 9 violations" in text
    assert "cannot be traced" in text
    assert "trained together" in text
    assert "Definitions old(X) :- year(X) < 3." in text


@pytest.mark.parametrize(
    "settings",
    [
        {"rules": ""},
        {"kept": 0},
        {"split": "TvvvvvvT"},
        {"split": "T------T"},
        {"split": "tttttttt", "before": None, "strengths": []},
    ],
)
def test_no_test_of_noise_is_claimed_without_two_models_and_test_rows(chain, settings):
    assert "noise" not in words(render(chain(**settings)))


def test_a_table_has_each_targets_metrics_and_no_graph(table):
    truth = np.array([0, 1, 0, 1.0])
    flag = Column("boolean", truth, ("no", "yes")), np.eye(2)[[0, 1, 1, 1]], np.eye(2)[[0, 1, 0, 1]]
    size = Column("number", [1, 2, 5, 5]), [1, 2, 4, 4], [1, 2, 3, 3]
    text = words(render(table("flag -> size > 9.", flag=flag, size=size)))
    assert "accuracy 100.0% 50.0% −50.0 points worse" in text
    assert "size : RMSE on 2 test rows 2 without rules 1 with rules" in text
    assert "The graph" not in text


def test_many_rules_are_capped(chain):
    rules = "".join(f"year(X) < {limit}.\n" for limit in range(100))
    assert "These are 30 of 100 rules" in words(render(chain(rules=rules)))


def test_a_large_graph_of_two_node_sets_is_sampled(assess):
    size, random = 5000, np.random.default_rng(0)
    spend = random.normal(size=size)
    users = NodeSet(range(size), columns={"spend": Column("number", spend)})
    shops = NodeSet(range(50), columns={"spend": Column("number", spend[:50])})
    visits = EdgeSet("user", "shop", np.arange(2 * size) // 2, random.integers(50, size=2 * size))
    graph = Graph({"shop": shops, "user": users}, {"visits": visits})
    predicted = {"user.spend": spend[:, None], "shop.spend": spend[:50, None]}
    page = render(assess(graph, [*predicted], "", predicted))
    assert "A sample: 2,000 of 5,050 nodes" in words(page)
    assert all(name in page for name in (*predicted, "nodes of other sets"))
    assert len(page) < 1_000_000


def test_repair_is_shown_and_counts_as_the_rules_doing_even_at_strength_zero(chain):
    rule = "alike [hard]: cites(X, Y) & topic(X, b) -> topic(Y, b)."
    sure = np.array([0.9, 0.6, *[0.9] * 6])
    text = words(render(chain(before="abaabbbb", after="abaabbbb", rules=rule, sure=sure, kept=0)))
    assert "83.3% without rules 100.0% with rules" in text
    assert "Before repair 85.7% 1 violation After repair 100.0% 0 violations" in text
    assert "1 of 8 predictions changed" in text
    assert "accuracy was 83.3% before repair and is 100.0% after it" in text
    assert "p1 b 60.0% a 40.0% a" in text
    assert (
        "Changed by repair paper p1: topic is a, with probability 40.0%. The model chose b" in text
    )
    assert "for X=p1, Y=p2 (would fail for b)" in text


def test_a_model_that_fails_on_a_subgraph_does_not_lose_the_report(chain):
    outcome = chain()
    assert "Not explained" not in render(outcome)
    outcome.fit.model.predict_graph = lambda _: 1 / 0
    assert "on a part of the graph: ZeroDivisionError" in words(render(outcome))


def test_cross_validation_has_its_mean_and_spread(chain):
    outcome = chain()
    folds = over_folds([outcome.metrics, chain(after="aaaabbbb").metrics])
    text = words(render(replace(outcome, metrics={**outcome.metrics, "folds": folds})))
    assert "over 2 folds" in text
    assert "accuracy 66.7% ± 0.0% 91.7% ± 8.3%" in text


def test_many_targets_share_one_table_at_the_top(table):
    truth = np.arange(12) % 2
    right, wrong = np.eye(2)[truth], np.eye(2)[1 - truth]
    column = Column("boolean", truth, ("no", "yes"))
    targets = {name: (column, right, wrong if name == "b" else right) for name in "abcd"}
    text = words(render(table("a -> b.", **targets)))
    assert "a 10 test accuracy 100.0% 100.0% no change b 10 test accuracy 0.0% 100.0%" in text
    assert "+100.0 points * c 10 test accuracy 100.0% 100.0% no change d" in text


def test_repair_of_a_rare_class_is_measured_by_a_metric_that_it_can_move(chain):
    truth, guess = "b" + "a" * 9 + "ba", "b" + "a" * 10 + "b"
    rule = "[hard]: year(X) > 0 & cites(X, Y) -> topic(Y, a)."
    outcome = chain(truth, "T" * 8 + "tttt", guess, guess, rule)
    assert "accuracy was 50.0% before repair and is 75.0% after" in words(render(outcome))
