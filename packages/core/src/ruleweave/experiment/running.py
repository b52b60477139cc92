"""Running an experiment from end to end."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ruleweave.errors import UserError
from ruleweave.experiment import folder
from ruleweave.experiment.destination import claimed
from ruleweave.experiment.document import Document
from ruleweave.experiment.experiment import Experiment, load_experiment
from ruleweave.experiment.inputs import Inputs, common_inputs, resolved_inputs, written_inputs
from ruleweave.experiment.resolved import resolved
from ruleweave.experiment.runs import Run, load
from ruleweave.experiment.tables import prediction_tables, table_paths, write_tables
from ruleweave.experiment.training import assist, train
from ruleweave.experiment.workflow import TaskRun, Workflow, workflow_of
from ruleweave.logic.symbols import lean_schema
from ruleweave.workers import joined
from ruleweave.workers.launcher import launch

_Write = Callable[[Path], None]


def run(
    experiment: str | PathLike[str] | Mapping[str, Any],
    out: str | PathLike[str] | None = None,
    *,
    overrides: Iterable[str] = (),
    force: bool = False,
    resume: bool = False,
    workers: int = 1,
) -> Run | Any:
    """Train a model with an experiment's rules, evaluate it, and write a run folder.

    Args:
        experiment: The path of a YAML file, or the same settings as a dict.
        out: The folder to make. Without it, nothing is written.
        overrides: Settings such as `train.seed=1`.
        force: Whether to replace an earlier run at `out`, finished or not.
        resume: Whether to go on from the checkpoints of an unfinished run. With none, it starts
            one; if the same run is finished, it is opened.
        workers: How many processes of this machine share the batches. Under `TF_CONFIG`, the call
            joins that cluster instead, in which the chief alone writes.

    Returns:
        A `Run` or, from a task with its own `data:` block, such as `link`, that task's kind of run.
        On a worker other than the chief, `None`.

    Raises:
        UserError: For a mistake in the settings, rules or data, before any training.
    """
    path, overrides = None if out is None else Path(out), [*overrides]
    if resume and not path:
        raise UserError("`resume=True` needs `out`, beside which the checkpoints are kept.")
    if workers != 1:
        return _launched(workers, experiment, path, overrides=overrides, force=force, resume=resume)
    with (
        joined() as team,
        claimed(path, force, resume) if path and team.is_chief else nullcontext() as destination,
    ):
        plan = _planned(Document.of(experiment).overriding(overrides), path)
        inputs = common_inputs(team, plan.inputs()) if path or team.size > 1 else {}
        if not team.chiefs(lambda: destination is None or destination.begin(inputs)):
            return load(destination.out) if destination else None
        if not team.is_chief:
            plan.assist()
            return None
        finished, write = plan.train()
        if destination:
            destination.write(write)
    return finished


def _launched(workers: int, experiment: Any, out: Path | None, **choices: Any) -> Any:
    """Have new processes make the run. The plainest mistakes need not wait for them to start."""
    if out is None:
        raise UserError("`workers` needs `out`, through which the chief hands the run back.")
    if not choices["resume"]:
        folder.check_destination(out, choices["force"])
    Document.of(experiment).overriding(choices["overrides"])
    launch(workers, {"experiment": experiment, "out": out, **choices})
    return load(out)


class _Plan(NamedTuple):
    inputs: Callable[[], Inputs]
    train: Callable[[], tuple[Any, _Write]]
    assist: Callable[[], object]


def _planned(document: Document, path: Path | None) -> _Plan:
    if workflow := workflow_of(document):
        own = partial(_own, workflow, document, path)
        return _Plan(partial(written_inputs, document), own, own)
    settings = load_experiment(document)
    if not settings.predict:
        raise UserError(f"{document.name}: `predict:` must name a column to predict.")
    stored = resolved(settings, path or Path())
    inputs = partial(resolved_inputs, stored, settings.graph)
    return _Plan(inputs, partial(_predict, settings, stored, path), partial(assist, settings))


def _own(workflow: Workflow, document: Document, path: Path | None) -> tuple[TaskRun, _Write]:
    own, write_own = workflow.run(document, path)

    def write(new: Path) -> None:
        write_own(new)
        files = {"files": sorted(each.name for each in new.iterdir())}
        own.settings = {**own.settings, "ruleweave": own.settings["ruleweave"] | files}
        _write_records(new, own.settings, own.metrics)

    return own, write


def _predict(settings: Experiment, stored: dict[str, Any], path: Path | None) -> tuple[Run, _Write]:
    outcome = train(settings)
    schema, fit = lean_schema(outcome.dataset.schema, settings.theory), outcome.fit
    tables = prediction_tables(outcome.dataset.graph, schema, outcome.final)

    def write(new: Path) -> None:
        from ruleweave.report import render  # A mistake should not wait for matplotlib.

        _write_records(new, stored, outcome.metrics)
        texts = {folder.SCHEMA: schema.model_dump_json(), folder.REPORT: render(outcome)}
        for name, text in texts.items():
            (new / name).write_text(text, encoding="utf-8")
        write_tables(tables, table_paths(new / folder.PREDICTIONS, schema))
        fit.model.save(new / folder.MODEL)

    graphs = outcome.graph, outcome.dataset.whole()
    parts = outcome.metrics, tables, fit.model, graphs, None if path else outcome
    return Run(path, stored, schema, *parts), write


def _write_records(into: Path, settings: Mapping[str, Any], metrics: Mapping[str, Any]) -> None:
    spelt = yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, width=200)
    (into / folder.SETTINGS).write_text(spelt, encoding="utf-8")
    (into / folder.METRICS).write_text(json.dumps(metrics, indent=2) + "\n", encoding="utf-8")
