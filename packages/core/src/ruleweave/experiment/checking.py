"""Validating an experiment and auditing its data, without training."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

from ruleweave.display import shown_as
from ruleweave.errors import counted
from ruleweave.experiment.dataset import prepare
from ruleweave.experiment.document import Document
from ruleweave.experiment.experiment import load_experiment
from ruleweave.experiment.workflow import workflow_of
from ruleweave.graph.graph import Graph
from ruleweave.graph.schema import Schema
from ruleweave.graph.splits import Fold
from ruleweave.logic.auditing import RuleAudit, audit


@dataclass(frozen=True)
class Check:
    """What `check` found. `missing` names the plugins that a run would need and not find."""

    graph: Graph
    schema: Schema
    rules: Mapping[str, RuleAudit]
    missing: tuple[str, ...]

    def __repr__(self) -> str:
        return f"Check({self.graph!r}, {counted(len(self.rules), 'rule')}, broken={self.broken})"

    _repr_html_ = shown_as("check")

    @property
    def broken(self) -> list[str]:
        """The hard rules that the data breaks."""
        hard = {name: each for name, each in self.rules.items() if each.rule.weight == "hard"}
        return [name for name, each in hard.items() if each.violations]


def check(
    experiment: str | PathLike[str] | Mapping[str, Any], *, overrides: Iterable[str] = ()
) -> Check:
    """Validate an experiment, and audit all its data, labels included, against its rules."""
    document = Document.of(experiment).overriding(overrides)
    if workflow := workflow_of(document):
        return workflow.check(document)
    settings = load_experiment(document, need_plugins=False)
    if settings.folds:
        prepare(settings, Fold(0, settings.folds))
    dataset = prepare(settings)
    rules = audit(dataset.program, dataset.graph, settings.limits)
    return Check(dataset.graph, dataset.schema, rules, settings.missing)
