"""`report.html` for a knowledge base."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ruleweave.report.curves import training
from ruleweave.report.figures import COLOURS, INK, chart, embedded
from ruleweave.report.settings import settings
from ruleweave.report.templating import environment
from ruleweave_kg.link import summary
from ruleweave_kg.link.account import LinkAccount
from ruleweave_kg.link.answers import NAMES
from ruleweave_kg.link.outcome import Outcome
from ruleweave_kg.link.questions import Question

_COLOURS = {"rules": COLOURS[1], "embeddings": COLOURS[0], "link": INK}
_MOST, _EXAMPLES = 20, 3


def render(outcome: Outcome) -> str:
    """Return the page. It needs no network and no script."""
    experiment, fit, metrics = outcome.experiment, outcome.fit, outcome.metrics
    model = fit.kept.model
    chosen = next((each for each in fit.trials if each.strength == fit.kept.strength), None)
    shown = [*model.names, "link"] if len(model.names) > 1 else ["link"]
    records = [(each.rule, metrics["rules"][each.rule.name]) for each in fit.constraints]
    return (
        environment(__package__)
        .get_template("link.html")
        .render(
            metrics=metrics,
            summary=summary,
            shown=shown,
            colours=_COLOURS,
            hits=_hits(outcome, shown) if outcome.test else None,
            relations=[*_relations(outcome, shown)],
            examples=[*_examples(outcome)],
            worst=outcome.predictions.nlargest(_EXAMPLES + 2, "tail_rank").query("tail_rank > 1"),
            rules=sorted(records, key=lambda each: each[1]["satisfaction"])[:_MOST],
            predicting=model.rules and model.rules.rules,
            training=training(fit.trials, chosen),
            settings=settings(
                experiment.scorer if fit.trials else None, experiment.regularizer, experiment.task
            ),
        )
    )


def _hits(outcome: Outcome, shown: list[str]) -> str:
    axes = chart("k", "Hits@k")
    cuts = np.unique(np.geomspace(1, min(outcome.metrics["data"]["entities"], 1000), 60).round())
    for name in shown:
        shares = np.mean(outcome.test[name] <= cuts[:, None], axis=1)
        axes.plot(cuts, shares, color=_COLOURS[name], linewidth=1.8 if name == "link" else 1.1)
    axes.set_xscale("log")
    axes.minorticks_off()
    axes.xaxis.set_major_formatter("{x:,.0f}")
    return embedded(axes)


def _relations(outcome: Outcome, shown: list[str]) -> Iterator[tuple[str, int, list[float], Any]]:
    """Yield the commonest relations of the test facts: name, facts, each MRR, and the mix."""
    column = outcome.predictions["relation"]
    for name, count in column.value_counts().head(_MOST).items():
        rows = np.tile(column == name, 2)
        scores = [float(np.mean(1 / outcome.test[each][rows])) for each in shown]
        yield name, count, scores, outcome.metrics["mix"].get(name)


def _examples(outcome: Outcome) -> Iterator[LinkAccount]:
    """Explain the surest test fact of each of a few relations."""
    surest = outcome.predictions.query("score > 0").sort_values(
        "score", ascending=False, kind="stable"
    )
    for names in surest.drop_duplicates("relation")[NAMES].head(_EXAMPLES).itertuples(False):
        yield LinkAccount.of(outcome.fit.kept.model, Question(*names), "test")
