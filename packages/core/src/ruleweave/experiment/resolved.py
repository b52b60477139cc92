"""The run folder's copy of an experiment: every default spelt out, and what wrote it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from ruleweave.experiment.experiment import Experiment
from ruleweave.experiment.fingerprint import fingerprint
from ruleweave.experiment.options import FORMAT, Provenance
from ruleweave.experiment.validation import Choice
from ruleweave.plugins import installed


def resolved(experiment: Experiment, out: Path) -> dict[str, Any]:
    """Return settings that repeat the run from inside `out`. Data given in memory is `null`."""
    task, model = experiment.task, experiment.model
    assert task is not None
    assert model is not None
    choices = experiment.reader, task, model, experiment.regularizer
    owners = {
        f"{c.component.kind}/{c.name}": installed().offer(c.name, c.component.kind)[0]
        for c in choices
        if c
    }
    provenance = Provenance(
        format=FORMAT,
        plugins={plugin.distribution: plugin.version for plugin in owners.values()},
        components={
            key: owners[key].distribution
            for key in (f"{each.component.kind}/{each.name}" for each in (task, model))
        },
        fingerprint=fingerprint(experiment.graph),
    )
    settings = {
        "ruleweave": provenance.model_dump(),
        "task": task.name,
        "data": _settings(experiment.reader, "format"),
        "predict": [target.model_dump(exclude_none=True) for target in experiment.predict],
        "model": _settings(model, "name"),
        "rules": [f"{statement.span.text}." for statement in experiment.theory.statements],
        "regularizer": _settings(experiment.regularizer, "name"),
        "train": task.options.model_dump(by_alias=True),
        "folds": experiment.folds,
        "limits": experiment.limits.model_dump(),
    }
    return {key: _plain(value, out.resolve()) for key, value in settings.items()}


def _settings(choice: Choice | None, selector: str) -> dict[str, Any] | None:
    return {selector: choice.name, **choice.options.model_dump(by_alias=True)} if choice else None


def _plain(value: Any, out: Path) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(each, out) for key, each in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(each, out) for each in value]
    if isinstance(value, Path):
        path = value.resolve()
        return os.path.relpath(path, out) if path.drive == out.drive else str(path)
    return None if hasattr(value, "shape") else to_jsonable_python(value)
