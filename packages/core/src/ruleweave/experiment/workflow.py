"""The contract between core and a task that brings its own data, metrics and outputs."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from ruleweave.display import shown_as
from ruleweave.errors import UserError
from ruleweave.experiment.document import Document
from ruleweave.experiment.folder import refuse_replaced
from ruleweave.plugins import installed
from ruleweave.plugins.catalogue import MissingPlugin

if TYPE_CHECKING:
    import pandas as pd

    from ruleweave.experiment.checking import Check
    from ruleweave.experiment.exporting import Export
    from ruleweave.report.notebook import Report


class Account(Protocol):
    """Why a prediction was made. `ruleweave explain` prints its `str`, or with `--json` this."""

    def as_dict(self) -> dict[str, Any]: ...


class TaskRun(ABC):
    """What `rw.run` and `rw.load` give for such a task.

    Attributes:
        path: The run folder, if there is one.
        settings: The resolved experiment.
        metrics: The contents of `metrics.json`.
    """

    def __init__(
        self, path: Path | None, settings: Mapping[str, Any], metrics: Mapping[str, Any]
    ) -> None:
        self.path, self.settings, self.metrics = path, settings, metrics
        self._results = json.dumps(metrics)

    _repr_html_ = shown_as("task_run")

    @property
    def report(self) -> "Report":
        """The run's `report.html`, which a notebook shows in place."""
        from ruleweave.report.notebook import Report

        return Report.of(self.path and self.own_folder())

    def own_folder(self) -> Path:
        """Return `path` to read from, or refuse if another run has replaced this one there."""
        assert self.path is not None
        refuse_replaced(self.path, self._results)
        return self.path

    @abstractmethod
    def predict(
        self, data: Any, out: str | PathLike[str] | None = None, *, force: bool = False
    ) -> "pd.DataFrame":
        """Apply the model to new data, as `ruleweave predict` does."""

    @abstractmethod
    def explain(self, id: object, target: str | None = None, *, data: Any = None) -> Account:
        """Account for one prediction, as `ruleweave explain` does."""

    def export(self, out: str | PathLike[str], *, network_only: bool = False) -> "Export":
        """Write the model for serving, as `ruleweave export` does, if the task can."""
        raise UserError(f"the task {self.settings['task']!r} cannot export its models.")

    @abstractmethod
    def summarize(self) -> None:
        """Print the results, as `ruleweave run` does."""


class Workflow(Protocol):
    """The object behind a task whose options have a `data_block`: a module will do."""

    def run(self, document: Document, out: Path | None) -> tuple[TaskRun, Callable[[Path], None]]:
        """Validate, train and evaluate. Paths in the run's settings are relative to `out`.

        The function writes `schema.json`, `report.html` and any other files into an empty folder.
        """

    def check(self, document: Document) -> "Check":
        """Validate, and audit the data against the rules."""

    def load(self, path: Path, settings: Mapping[str, Any], metrics: Mapping[str, Any]) -> TaskRun:
        """Open a run folder."""


def workflow_of(document: Document) -> Workflow | None:
    """Return the document's task if it has a `data:` block of its own."""
    if not isinstance(name := document.values.get("task"), str) or name == "predict":
        return None
    try:
        component = installed().find(name, "task")
    except MissingPlugin as error:
        raise MissingPlugin(f"{document.place(('task',))}: {error}") from None
    except UserError:
        return None  # It is reported with the document's other mistakes.
    return component.load() if getattr(component.options, "data_block", None) else None
