"""Choosing a few predictions that are worth explaining."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruleweave.experiment.outcome import Outcome
from ruleweave.explain import Explanation, Subject, explain
from ruleweave.graph.labels import labels_of
from ruleweave.graph.predictions import chances
from ruleweave.report.comparison import Comparison
from ruleweave.report.repairs import largest_changes
from ruleweave.report.wording import cell

_MOST_EXPLAINED = 3


class Telling(NamedTuple):
    """A prediction, why it was chosen, and its row's label. `failure` is why it has no account."""

    reason: str
    label: str | None
    explanation: Explanation | None
    failure: str | None = None


def telling(outcome: Outcome, leading: Sequence[Comparison]) -> list[Telling]:
    chosen: dict[Subject, str] = {}
    for reason, subject in _candidates(outcome, leading):
        if reason not in chosen.values():
            chosen.setdefault(subject, reason)
        if len(chosen) == _MOST_EXPLAINED:
            break
    return [_told(outcome, subject, reason) for subject, reason in chosen.items()]


def _candidates(outcome: Outcome, leading: Sequence[Comparison]) -> Iterator[tuple[str, Subject]]:
    targets = outcome.dataset.schema.targets
    for target in targets:
        if (rows := largest_changes(outcome, target)) is not None and len(rows):
            yield "Changed by repair", Subject(target, int(rows[0]))
    for each in leading:
        for reason, merit in _merits(each).items():
            if merit.max(initial=0) > 0:
                yield reason, Subject(each.held.target, int(each.held.rows[merit.argmax()]))
    if not leading and len(outcome.graph.sets[targets[0].set]):
        yield "The first row", Subject(targets[0], 0)


def _merits(scored: Comparison) -> dict[str, NDArray[Any]]:
    """Return, for each reason, how well each held-out row shows it."""
    held, gains = scored.held, scored.gains if scored.before else np.zeros(scored.rows)
    answers = held.answers(scored.predictions)
    if scored.numeric:
        return {"Improved by the rules": gains, "The largest error": np.abs(answers - held.truth)}
    sure = chances(held.target, scored.predictions)[held.rows]
    return {
        "Fixed by the rules": gains * sure,
        "A confident mistake": (answers != held.truth) * sure,
        "The closest call": 2 - sure,
    }


def _told(outcome: Outcome, subject: Subject, reason: str) -> Telling:
    labels = labels_of(outcome.dataset.graph, subject.target)
    label = None if np.isnan(value := labels.values[subject.row]) else cell(labels, value)
    given = outcome.fit.model, outcome.graph, outcome.dataset.program, outcome.final
    limits, whole = outcome.experiment.limits, outcome.dataset.whole()
    try:
        return Telling(reason, label, explain(subject, *given, limits, whole))
    except Exception as error:  # A plugin's model may fail on a subgraph. The run must not be lost.
        return Telling(reason, label, None, f"{type(error).__name__}: {error}")
