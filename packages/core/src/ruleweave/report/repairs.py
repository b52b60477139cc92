"""What repair changed, target by target."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ruleweave.experiment.metrics import title
from ruleweave.experiment.outcome import Outcome
from ruleweave.explain import Subject
from ruleweave.graph.labels import labels_of
from ruleweave.graph.predictions import chances, changed, decide, unrepaired, written
from ruleweave.graph.schema import Target
from ruleweave.logic.bindings import Index
from ruleweave.report.comparison import Comparison
from ruleweave.report.wording import cell

_MOST_CHANGES = 5


class Change(NamedTuple):
    """One row's answer before and after, and for a class the model's probability of each."""

    id: str
    before: str
    after: str
    chances: tuple[float, float] | None
    label: str | None


class Repairs(NamedTuple):
    """One target's `changes` in `rows` rows, and the `largest` of them.

    Attributes:
        scored: Its held-out rows, if it has any.
        metric: One that reads the answers, since repair leaves the probabilities alone.
        before: Its value before repair.
    """

    name: str
    changes: int
    rows: int
    largest: list[Change]
    scored: Comparison | None
    metric: str
    before: float | None


def repairs(outcome: Outcome, leading: Sequence[Comparison]) -> list[Repairs]:
    """Return a record for each target that a hard rule reads."""
    found, schema = [], outcome.dataset.schema
    for target in schema.targets:
        if (rows := largest_changes(outcome, target)) is None:
            continue
        scored = next((each for each in leading if each.held.target == target), None)
        name = title(target, schema)
        metric = scored.metric if scored and scored.numeric else "accuracy"
        before = scored.held.report(dict(outcome.predictions))[metric] if scored else None
        largest = _changes(outcome, target, rows[:_MOST_CHANGES])
        total = len(written(outcome.graph, target, outcome.predictions[target.key]))
        found.append(Repairs(name, len(rows), total, largest, scored, metric, before))
    return found


def largest_changes(outcome: Outcome, target: Target) -> Index | None:
    """Return the repaired rows of predictions.csv, from the one that the model most resisted."""
    if (marks := changed(target, outcome.final)) is None:
        return None
    rows = np.flatnonzero(written(outcome.graph, target, marks))
    predicted = outcome.final[target.key][rows]
    if target.kind == "number":
        sizes = np.abs(decide(target, outcome.final).values[rows] - predicted[:, 0])
    else:
        sizes = predicted.max(axis=1) - chances(target, outcome.final)[rows]
    return rows[np.argsort(-sizes, kind="stable")]


def _changes(outcome: Outcome, target: Target, rows: Index) -> list[Change]:
    labels, predicted = labels_of(outcome.dataset.graph, target), outcome.final[target.key]
    before, after = (
        unrepaired(target, outcome.final),
        decide(target, outcome.final).values,
    )
    return [
        Change(
            Subject(target, row).id(outcome.graph),
            cell(labels, before[row]),
            cell(labels, after[row]),
            None
            if target.kind == "number"
            else (predicted[row].max(), predicted[row, int(after[row])]),
            None if np.isnan(label := labels.values[row]) else cell(labels, label),
        )
        for row in rows.tolist()
    ]
