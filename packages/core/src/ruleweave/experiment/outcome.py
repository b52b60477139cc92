"""Everything that is known once a model is trained."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from ruleweave.experiment.dataset import Dataset
from ruleweave.experiment.experiment import Experiment
from ruleweave.experiment.metrics import held_out_metrics
from ruleweave.experiment.task import Fit
from ruleweave.graph.graph import Graph
from ruleweave.graph.predictions import Predictions, with_predictions
from ruleweave.logic.auditing import RuleAudit, audit


@dataclass(frozen=True)
class Outcome:
    """A trained model's predictions, and how they fare against held-out labels and the rules.

    Attributes:
        rules: The audit of the predictions.
        rules_before: The audit of `fit.baseline`, on the same groundings; empty without one.
        metrics: The contents of `metrics.json`.
    """

    experiment: Experiment
    dataset: Dataset
    fit: Fit
    predictions: Predictions
    rules: Mapping[str, RuleAudit]
    rules_before: Mapping[str, RuleAudit]
    metrics: Mapping[str, Any]

    @classmethod
    def of(cls, experiment: Experiment, dataset: Dataset, graph: Graph, fit: Fit) -> Self:
        """Assess a fit on `graph`, which is the data as the task saw it."""

        def audited(predictions: Predictions) -> dict[str, RuleAudit]:
            predicted = with_predictions(graph, dataset.schema, predictions)
            return audit(dataset.program, predicted, experiment.limits)

        predictions = fit.model.predict_graph(graph)
        rules, before = audited(predictions), audited(fit.baseline) if fit.baseline else {}
        metrics = held_out_metrics(dataset, predictions)
        if fit.baseline:
            metrics["without_rules"] = held_out_metrics(dataset, fit.baseline)
        metrics["rules"] = {name: _rule_entry(rules[name], before.get(name), fit) for name in rules}
        if fit.chosen:
            metrics["training"] = {"strength": fit.chosen.strength, "epoch": fit.chosen.epoch}
        return cls(experiment, dataset, fit, predictions, rules, before, metrics)


def _rule_entry(after: RuleAudit, before: RuleAudit | None, fit: Fit) -> dict[str, Any]:
    entry = after.summary()
    if before:
        entry["without_rules"] = {
            key: before.summary()[key] for key in ("satisfaction", "violations")
        }
    if evidence := fit.evidence.get(after.rule.name):
        if after.rule.weight == "learn":
            entry["weight"] = evidence.weight
        entry["labelled"] = evidence.labelled._asdict()
        entry["contradicted"] = evidence.contradicted_by is not None
    return entry
