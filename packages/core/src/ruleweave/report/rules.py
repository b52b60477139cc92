"""Each rule's record: on the labels, on the predictions, and on the held-out rows it touches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ruleweave.experiment.outcome import Outcome
from ruleweave.graph.schema import Schema
from ruleweave.limits import DEFAULT_LIMITS
from ruleweave.logic.auditing import RuleAudit
from ruleweave.logic.bindings import Bindings, Index
from ruleweave.logic.evidence import Evidence
from ruleweave.logic.typed import Cell, Edge, learned_cells
from ruleweave.logic.world import World
from ruleweave.report.comparison import Comparison, rules_used

_MOST_RULES = 30


class Effect(NamedTuple):
    """What became of a target's held-out rows in the groundings that the baseline violated."""

    comparison: Comparison
    rows: int
    fixed: int
    broken: int


@dataclass(frozen=True)
class RuleRecord:
    """One rule. `before` is `None` unless there are two models to compare.

    `unrepaired` has a hard rule's `satisfaction` and `violations` before repair.
    """

    after: RuleAudit
    before: RuleAudit | None
    evidence: Evidence | None
    effects: Sequence[Effect]
    unrepaired: Mapping[str, float] | None

    @property
    def contradicted_by(self) -> str | None:
        return self.evidence.contradicted_by if self.evidence else None


def rule_records(outcome: Outcome, leading: Sequence[Comparison]) -> list[RuleRecord]:
    """Return the rules as written or, of too many, those that most need a look."""
    evidence = outcome.fit.evidence

    def concern(found: RuleAudit) -> tuple[bool, bool, int]:
        weighed = evidence.get(found.rule.name)
        return bool(weighed and weighed.contradicted_by), not found.groundings, found.violations

    audits = [*outcome.rules.values()]
    if len(audits) > _MOST_RULES:
        audits = sorted(audits, key=concern, reverse=True)[:_MOST_RULES]
    baselines = outcome.rules_before if rules_used(outcome) else {}
    records = []
    for after in audits:
        before = baselines.get(after.rule.name)
        effects = _effects(before, leading) if before else []
        unrepaired = outcome.metrics["rules"][after.rule.name].get("before_repair")
        records.append(
            RuleRecord(after, before, evidence.get(after.rule.name), effects, unrepaired)
        )
    return records


def definitions(outcome: Outcome) -> list[str]:
    """Return the statements that define predicates, without which rules cannot be read."""
    rules = {found.rule.span for found in outcome.rules.values()}
    spans = (statement.span for statement in outcome.experiment.theory.statements)
    return [f"{span.text}." for span in spans if span not in rules]


def predicted_rows(found: RuleAudit, groundings: Index) -> dict[Cell, Index]:
    """Return the row of each predicted cell in some groundings.

    A cell under an inner quantifier has no one row, nor has one of an edge that is absent or
    repeated. They are left out.
    """
    world = World(found.graph, Schema(sets={}), DEFAULT_LIMITS)
    table = Bindings.start(
        {v: rows[groundings] for v, rows in found.nodes.items()}, len(groundings)
    )
    rows = {}
    for cell in (each for each in learned_cells(found.rule.formula) if not table.unbound(each)):
        if not isinstance(cell.row, Edge):
            rows[cell] = world.rows(cell.row, table)
        elif ((matches := world.matching(cell.row, table)).counts == 1).all():
            rows[cell] = matches.pairs()[1]
    return rows


def _effects(before: RuleAudit, leading: Sequence[Comparison]) -> list[Effect]:
    cells, effects = predicted_rows(before, np.flatnonzero(~before.holds)), []
    for comparison in leading:
        target = comparison.held.target
        own = [rows for c, rows in cells.items() if (c.set, c.column) == (target.set, target.name)]
        if own:
            gains = comparison.gains[np.isin(comparison.held.rows, np.concatenate(own))]
            counts = len(gains), int((gains > 0).sum()), int((gains < 0).sum())
            effects.append(Effect(comparison, *counts))
    return effects
