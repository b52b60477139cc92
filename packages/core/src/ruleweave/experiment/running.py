"""Running an experiment from end to end."""

import json
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import yaml

from ruleweave.errors import UserError
from ruleweave.experiment import folder
from ruleweave.experiment.dataset import Dataset, prepare
from ruleweave.experiment.document import Document
from ruleweave.experiment.experiment import Experiment, load_experiment
from ruleweave.experiment.resolved import resolved
from ruleweave.experiment.runs import Run
from ruleweave.experiment.tables import prediction_tables, table_paths, write_tables
from ruleweave.experiment.task import Job
from ruleweave.graph.features import encode
from ruleweave.graph.splits import for_training
from ruleweave.logic.auditing import RuleAudit, audit


def run(
    experiment: str | PathLike[str] | Mapping[str, Any],
    out: str | PathLike[str] | None = None,
    *,
    overrides: Iterable[str] = (),
    force: bool = False,
) -> Run:
    """Train a model with an experiment's rules, evaluate it, and write a run folder.

    Args:
        experiment: The path of a YAML file, or the same settings as a dict.
        out: The folder to make. Without it, nothing is written.
        overrides: Settings such as `train.seed=1`.
        force: Whether to replace an earlier run at `out`.

    Raises:
        UserError: For a mistake in the settings, rules or data, before any training.
    """
    path = None if out is None else Path(out)
    if path:
        folder.check_destination(path, force)
    document = Document.of(experiment).overriding(overrides)
    settings = load_experiment(document)
    if not settings.predict:
        raise UserError(f"{document.name}: `predict:` must name a column to predict.")
    dataset = prepare(settings)
    job = _job(settings, dataset)
    assert settings.task is not None
    fit = settings.task.component.load().fit(job)

    # These import scikit-learn and matplotlib, which a mistake should not have to wait for.
    from ruleweave.experiment.outcome import Outcome
    from ruleweave.report import render

    outcome = Outcome.of(settings, dataset, job.graph, fit)
    schema = job.program.schema
    tables = prediction_tables(job.graph, schema, outcome.predictions)
    stored = resolved(settings, path or Path())
    if path:
        texts = {
            folder.SETTINGS: yaml.safe_dump(stored, sort_keys=False, allow_unicode=True, width=200),
            folder.SCHEMA: schema.model_dump_json(),
            folder.METRICS: json.dumps(outcome.metrics, indent=2) + "\n",
            folder.REPORT: render(outcome),
        }
        with folder.building(path, force) as new:
            for name, text in texts.items():
                (new / name).write_text(text, encoding="utf-8")
            write_tables(tables, table_paths(new / folder.PREDICTIONS, schema))
            fit.model.save(new / folder.MODEL)
    return Run(path, stored, schema, outcome.metrics, tables, fit.model)


def _job(experiment: Experiment, dataset: Dataset) -> Job:
    for rule in dataset.program.rules:
        if rule.weight == "hard" and rule.learned:
            raise rule.span.error(
                "[hard] is a guarantee, which `run` cannot give for a rule about a target. "
                "Give this rule a weight, such as [5]."
            )
    graph = encode(for_training(dataset.graph, dataset.schema), dataset.schema)
    for found in audit(dataset.program, graph, experiment.limits).values():
        _refuse_if_broken(found)
    program = dataset.program.compact()

    from ruleweave.experiment.metrics import validator

    assert experiment.model is not None
    assert experiment.task is not None
    return Job(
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
