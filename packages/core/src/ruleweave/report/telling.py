"""Choosing a few predictions that are worth explaining."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ruleweave.experiment.outcome import Outcome
from ruleweave.explain import Explanation, Subject, explain
from ruleweave.graph.labels import labels_of
from ruleweave.graph.predictions import chances, decide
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
    predictions, targets = outcome.predictions, outcome.dataset.schema.targets
    for target in targets:
        if (rows := largest_changes(outcome, target)) is not None and len(rows):
            yield "Changed by repair", Subject(target, int(rows[0]))
    for each in leading:
        held = each.held
        if each.numeric:
            errors, sure = np.abs(held.answers(predictions) - held.truth), np.ones(each.rows)
        else:
            errors = np.not_equal(held.answers(predictions), held.truth)
            sure = chances(held.target, predictions)[held.rows]
        merits = {
            "Improved by the rules": each.gains * sure if each.before else np.zeros(1),
            "The largest error" if each.numeric else "A confident mistake": errors * sure,
            "Confident and right": (errors == 0) * sure * (not each.numeric),
        }
        for reason, merit in merits.items():
            if merit.max() > 0:
                yield reason, Subject(held.target, int(held.rows[merit.argmax()]))
    if not leading and len(decide(targets[0], predictions)):
        yield "The first row", Subject(targets[0], 0)


def _told(outcome: Outcome, subject: Subject, reason: str) -> Telling:
    labels = labels_of(outcome.dataset.graph, subject.target)
    label = None if np.isnan(value := labels.values[subject.row]) else cell(labels, value)
    given = outcome.fit.model, outcome.graph, outcome.dataset.program, outcome.predictions
    try:
        return Telling(reason, label, explain(subject, *given, outcome.experiment.limits))
    except Exception as error:  # A plugin's model may fail on a subgraph. The run must not be lost.
        return Telling(reason, label, None, f"{type(error).__name__}: {error}")
