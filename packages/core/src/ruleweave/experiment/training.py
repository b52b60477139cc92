"""Handing an experiment to its task, once or for each fold."""

from dataclasses import replace

from ruleweave.experiment.dataset import Dataset, prepare
from ruleweave.experiment.experiment import Experiment
from ruleweave.experiment.metrics import over_folds, validator
from ruleweave.experiment.outcome import Outcome
from ruleweave.experiment.task import Job
from ruleweave.graph.features import encode
from ruleweave.graph.hiding import past, without_held_out_edges
from ruleweave.graph.splits import Fold
from ruleweave.graph.transforms import subgraph
from ruleweave.logic.symbols import lean_schema
from ruleweave.repair.guarantee import check_data, check_rules, check_satisfiable


def train(experiment: Experiment) -> Outcome:
    """Train and assess a model. With `folds`, its metrics also hold a cross-validation."""
    among = experiment.folds or 0
    folds = [_train(experiment, Fold(number, among)).metrics for number in range(among)]
    outcome = _train(experiment, None)
    if not folds:
        return outcome
    return replace(outcome, metrics={**outcome.metrics, "folds": over_folds(folds)})


def assist(experiment: Experiment) -> None:
    """Take part in the trainings of `train` as a worker, and leave assessing them to the chief."""
    among = experiment.folds or 0
    assert experiment.task is not None
    for fold in (*(Fold(number, among) for number in range(among)), None):
        experiment.task.component.load().fit(job_of(experiment, prepare(experiment, fold)))


def _train(experiment: Experiment, fold: Fold | None) -> Outcome:
    dataset = prepare(experiment, fold)
    job = job_of(experiment, dataset)
    assert experiment.task is not None
    fit = experiment.task.component.load().fit(job)
    return Outcome.of(experiment, dataset, job.evaluated, fit)


def job_of(experiment: Experiment, dataset: Dataset) -> Job:
    """Return what the task may see of a dataset."""
    graph = encode(dataset.visible(), dataset.schema)
    check_rules(dataset.program, graph)
    check_data(dataset.program, dataset.graph, experiment.limits)
    check_satisfiable(dataset.program, graph, experiment.limits)
    if whole := dataset.whole():
        check_satisfiable(dataset.program, whole, experiment.limits)
    program = replace(dataset.program, schema=lean_schema(dataset.schema, experiment.theory))

    assert experiment.model is not None
    assert experiment.task is not None
    return Job(
        subgraph(graph, past(without_held_out_edges(dataset.graph, dataset.schema))),
        graph,
        program,
        str(experiment.theory),
        experiment.model,
        experiment.regularizer,
        experiment.task.options,
        experiment.limits,
        validator(dataset),
    )
