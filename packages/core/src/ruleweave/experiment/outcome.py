"""Everything that is known once a model is trained."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from ruleweave.experiment.dataset import Dataset
from ruleweave.experiment.experiment import Experiment
from ruleweave.experiment.held_out import held_out_audits
from ruleweave.experiment.metrics import held_out_metrics, title
from ruleweave.experiment.task import Fit
from ruleweave.graph.graph import Graph
from ruleweave.graph.predictions import Predictions, changed, with_predictions, written
from ruleweave.logic.auditing import RuleAudit, audit
from ruleweave.logic.typed import Program
from ruleweave.repair.guarantee import hard_rules, repair
from ruleweave.repair.reading import narrowed


@dataclass(frozen=True)
class Outcome:
    """A trained model's predictions, and how they fare against held-out labels and the rules.

    Attributes:
        graph: The data as the task saw it.
        predictions: The model's, repaired to satisfy the hard rules on `graph`. They are scored.
        final: Those that are written: repaired on held-out edges too, which would spoil a score.
        rules: The audit of the predictions.
        rules_before: The audit of `fit.baseline`, on the same groundings; empty without one.
        metrics: The contents of `metrics.json`.
    """

    experiment: Experiment
    dataset: Dataset
    graph: Graph
    fit: Fit
    predictions: Predictions
    final: Predictions
    rules: Mapping[str, RuleAudit]
    rules_before: Mapping[str, RuleAudit]
    metrics: Mapping[str, Any]

    @classmethod
    def of(cls, experiment: Experiment, dataset: Dataset, graph: Graph, fit: Fit) -> Self:
        """Repair and assess a fit's predictions for `graph`."""

        def audited(predictions: Predictions, program: Program) -> dict[str, RuleAudit]:
            predicted = with_predictions(graph, dataset.schema, predictions)
            return audit(program, predicted, experiment.limits, sample=True)

        program, own = dataset.program, fit.model.predict_graph(graph)
        predictions = repair(program, graph, own, experiment.limits)
        whole = dataset.whole()
        final = repair(program, whole, own, experiment.limits) if whole else predictions
        rules = audited(predictions, program)
        before = audited(fit.baseline, program) if fit.baseline else {}
        metrics = held_out_metrics(dataset, predictions)
        if fit.baseline:
            metrics["without_rules"] = held_out_metrics(dataset, fit.baseline)
        metrics["rules"] = {name: _rule_entry(rules[name], before.get(name), fit) for name in rules}
        for split, found in held_out_audits(dataset, predictions, experiment.limits):
            metrics["rules"][found.rule.name][split] = _record(found)
        if hard := hard_rules(program):
            counts = _changes(dataset, final)
            metrics["repair"] = {"changed": counts, "before": held_out_metrics(dataset, own)}
            for name, found in audited(own, narrowed(program, hard)).items():
                assert not rules[name].violations, f"repair left {name!r} broken"
                metrics["rules"][name]["before_repair"] = _record(found)
        if fit.chosen:
            metrics["training"] = {"strength": fit.chosen.strength, "epoch": fit.chosen.epoch}
        return cls(experiment, dataset, graph, fit, predictions, final, rules, before, metrics)


def _changes(dataset: Dataset, predictions: Predictions) -> dict[str, int]:
    return {
        title(target, dataset.schema): int(written(dataset.graph, target, marks).sum())
        for target in dataset.schema.targets
        if (marks := changed(target, predictions)) is not None
    }


def _record(found: RuleAudit) -> dict[str, Any]:
    return {"satisfaction": found.satisfaction, "violations": found.violations}


def _rule_entry(after: RuleAudit, before: RuleAudit | None, fit: Fit) -> dict[str, Any]:
    entry = after.summary()
    if before:
        entry["without_rules"] = _record(before)
    if evidence := fit.evidence.get(after.rule.name):
        if after.rule.weight == "learn":
            entry["weight"] = evidence.weight
        entry["labelled"] = evidence.labelled._asdict()
        entry["contradicted"] = evidence.contradicted_by is not None
    return entry
