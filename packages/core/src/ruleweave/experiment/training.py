"""Handing an experiment to its task, once or for each fold."""

from dataclasses import replace

from ruleweave.experiment.dataset import Dataset, prepare
from ruleweave.experiment.experiment import Experiment
from ruleweave.experiment.metrics import over_folds, validator
from ruleweave.experiment.outcome import Outcome
from ruleweave.experiment.task import Job
from ruleweave.graph.features import encode
from ruleweave.graph.hiding import for_training, past, without_held_out_edges
from ruleweave.graph.splits import Fold
from ruleweave.graph.transforms import subgraph
from ruleweave.logic.auditing import RuleAudit, audit


def train(experiment: Experiment) -> Outcome:
    """Train and assess a model. With `folds`, its metrics also hold a cross-validation."""
    among = experiment.folds or 0
    folds = [_train(experiment, Fold(number, among)).metrics for number in range(among)]
    outcome = _train(experiment, None)
    if not folds:
        return outcome
    return replace(outcome, metrics={**outcome.metrics, "folds": over_folds(folds)})


def _train(experiment: Experiment, fold: Fold | None) -> Outcome:
    dataset = prepare(experiment, fold)
    job = job_of(experiment, dataset)
    assert experiment.task is not None
    fit = experiment.task.component.load().fit(job)
    return Outcome.of(experiment, dataset, job.evaluated, fit)


def job_of(experiment: Experiment, dataset: Dataset) -> Job:
    """Return what the task may see of a dataset."""
    for rule in dataset.program.rules:
        if rule.weight == "hard" and rule.learned:
            raise rule.span.error(
                "[hard] is a guarantee, which `run` cannot give for a rule about a target. "
                "Give this rule a weight, such as [5]."
            )
    data = without_held_out_edges(dataset.graph, dataset.schema)
    graph = encode(for_training(data, dataset.schema), dataset.schema)
    for found in audit(dataset.program, graph, experiment.limits).values():
        _refuse_if_broken(found)
    program = dataset.program.compact()

    assert experiment.model is not None
    assert experiment.task is not None
    return Job(
        subgraph(graph, past(data)),
        graph,
        program,
        str(experiment.theory),
        experiment.model,
        experiment.regularizer,
        experiment.task.options,
        experiment.limits,
        validator(dataset),
    )


def _refuse_if_broken(found: RuleAudit) -> None:
    if found.rule.weight == "hard" and found.violations:
        raise found.rule.span.error(
            f"the data breaks the hard rule {found.rule.name!r} in {found.violations:,} "
            f"grounding(s), whatever is predicted: {found.cases()}."
        )
