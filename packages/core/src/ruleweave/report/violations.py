"""The groundings that break a rule although the model is sure of every prediction in them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ruleweave.experiment.outcome import Outcome
from ruleweave.graph.column import Column
from ruleweave.graph.labels import labels_of
from ruleweave.graph.predictions import chances, decide
from ruleweave.graph.schema import Target
from ruleweave.logic.auditing import RuleAudit
from ruleweave.logic.typed import Cell, Edge, Entity, Ranging
from ruleweave.report import wording
from ruleweave.report.rules import predicted_rows

_MOST_CASES = 5
_MOST_CELLS = 6
_CANDIDATES = 200


class Reading(NamedTuple):
    """One prediction in a grounding, as `digit(X)`, and the row's label if it has one."""

    term: str
    predicted: str
    label: str | None


class Case(NamedTuple):
    """A violation. Its `confidence` is that of its least certain class, if it has any."""

    ids: Mapping[str, str]
    readings: list[Reading]
    confidence: float | None


class Violations(NamedTuple):
    audit: RuleAudit
    cases: list[Case]


def worst_violations(found: RuleAudit, outcome: Outcome) -> Violations:
    groundings = np.flatnonzero(~found.holds)
    cells = [
        (cell, target, rows)
        for cell, rows in predicted_rows(found, groundings).items()
        if (target := outcome.dataset.schema.target(cell.set, cell.column))
    ]
    sure = [
        chances(target, outcome.predictions)[rows]
        for _, target, rows in cells
        if target.kind != "number"
    ]
    confidence = np.min(sure, axis=0) if sure else np.zeros(len(groundings))
    labels = {t.key: labels_of(outcome.dataset.graph, t) for _, t, _ in cells[:_MOST_CELLS]}
    cases: dict[tuple[tuple[str | None, int], ...], Case] = {}
    for at in np.argsort(-confidence, kind="stable")[:_CANDIDATES]:
        # A symmetric edge set gives each pair twice.
        nodes = tuple(sorted((v.set, int(r[groundings[at]])) for v, r in found.nodes.items()))
        readings = [
            _reading(cell, target, rows[at], outcome, labels[target.key])
            for cell, target, rows in cells[:_MOST_CELLS]
        ]
        least = float(confidence[at]) if sure else None
        cases.setdefault(nodes, Case(found.ids(groundings[at]), readings, least))
        if len(cases) == _MOST_CASES:
            break
    return Violations(found, [*cases.values()])


def _reading(cell: Cell, target: Target, row: int, outcome: Outcome, labels: Column) -> Reading:
    nodes = cell.row.arguments if isinstance(cell.row, Edge) else (cell.row,)
    named = (each for each in nodes if isinstance(each, Entity | Ranging))
    arguments = ", ".join(each.id if isinstance(each, Entity) else each.spelling for each in named)
    predicted = wording.cell(labels, decide(target, outcome.predictions).values[row])
    label = None if np.isnan(value := labels.values[row]) else wording.cell(labels, value)
    return Reading(f"{target.name}({arguments})", predicted, label)
