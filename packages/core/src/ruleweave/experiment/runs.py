"""A finished run, in memory or read back from its folder."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ruleweave.display import shown_as
from ruleweave.errors import UserError, listing
from ruleweave.experiment import exporting, folder
from ruleweave.experiment.dataset import prepare
from ruleweave.experiment.document import Document
from ruleweave.experiment.experiment import load_experiment
from ruleweave.experiment.exporting import Export, Signature
from ruleweave.experiment.fingerprint import fingerprint
from ruleweave.experiment.options import Provenance
from ruleweave.experiment.outcome import Outcome
from ruleweave.experiment.requests import request
from ruleweave.experiment.sources import markers, read_new
from ruleweave.experiment.tables import (
    prediction_tables,
    refuse_to_overwrite,
    table_paths,
    typed,
    write_tables,
)
from ruleweave.experiment.task import Model
from ruleweave.experiment.versions import naming_newer_plugins, refuse_newer
from ruleweave.explain import Explanation, explain, find_subject
from ruleweave.files import read_text
from ruleweave.graph.features import encode
from ruleweave.graph.graph import Graph
from ruleweave.graph.predictions import Predictions
from ruleweave.graph.schema import Schema
from ruleweave.io.results import read_csv
from ruleweave.limits import Limits
from ruleweave.logic.checking import typecheck
from ruleweave.logic.parser import parse
from ruleweave.logic.source import Source
from ruleweave.logic.syntax import Theory
from ruleweave.logic.typed import Program
from ruleweave.plugins import Component, installed
from ruleweave.repair.guarantee import check_data, repair

if TYPE_CHECKING:
    from ruleweave.report.notebook import Report


class Run:
    """A trained model with its results. `rw.run` and `rw.load` give one.

    Attributes:
        path: The run folder, if there is one.
        settings: The resolved experiment.
        schema: What the model knows of its data.
        metrics: The contents of `metrics.json`.
    """

    def __init__(
        self,
        path: Path | None,
        settings: Mapping[str, Any],
        schema: Schema,
        metrics: Mapping[str, Any],
        tables: Mapping[str, pd.DataFrame] | None = None,
        model: Model | None = None,
        graphs: tuple[Graph, Graph | None] | None = None,
        outcome: Outcome | None = None,
    ) -> None:
        self.path, self.settings, self.schema, self.metrics = path, settings, schema, metrics
        self._tables, self._model, self._graphs, self._outcome = tables, model, graphs, outcome
        self._results = json.dumps(metrics)

    _repr_html_ = shown_as("run")

    def __repr__(self) -> str:
        place = f"{str(self.path)!r}, " if self.path else ""
        return f"Run({place}predicting {listing((t.name for t in self.schema.targets), 4)})"

    @cached_property
    def report(self) -> "Report":
        """The run's `report.html`, which a notebook shows in place. It needs no run folder."""
        from ruleweave import report
        from ruleweave.report.notebook import Report

        return Report(report.render(self._outcome)) if self._outcome else Report.of(self._folder())

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The predictions for the data of the run, by node set."""
        if self._tables is None:
            paths = table_paths(self._folder() / folder.PREDICTIONS, self.schema)
            self._tables = {name: read_csv(path) for name, path in paths.items()}
        return {name: typed(table, name, self.schema) for name, table in self._tables.items()}

    @property
    def predictions(self) -> pd.DataFrame:
        """The predictions for the first set that has a target, as in `predictions.csv`."""
        return self.tables[self.schema.targets[0].set]

    @property
    def model(self) -> Model:
        """The trained model. It is loaded on first use, with the plugins that it needs."""
        if self._model is None:
            with naming_newer_plugins(self.settings):
                loaded = needed_components(path := self._folder(), self.settings)
                task = loaded.pop("task").load()
                self._model = task.load(path / folder.MODEL, [*loaded.values()])
        return self._model

    def predict(
        self, data: Any, out: str | PathLike[str] | None = None, *, force: bool = False
    ) -> pd.DataFrame:
        """Apply the model to new data, and return the table of the first set that has a target.

        The predictions are the most probable that satisfy every hard rule.

        Args:
            data: A `Graph`; a `data:` block, as a dict or in a YAML file; or, if the model reads
                one table, a DataFrame or its path. Targets and splits may be absent.
            out: A CSV file to write. Further sets go to files beside it.
            force: Whether to replace a file that holds anything but such predictions.
        """
        if out is not None and not force:
            refuse_to_overwrite(table_paths(Path(out), self.schema), self.schema)
        graph = self._read(data)
        tables = prediction_tables(graph, self.schema, self._predict(graph))
        if out is not None:
            with folder.beside(Path(out)) as scratch:
                paths = table_paths(scratch / Path(out).name, self.schema)
                write_tables(tables, paths)
                for path in paths.values():
                    path.replace(Path(out).with_name(path.name))
        first = self.schema.targets[0].set
        return typed(tables[first], first, self.schema)

    def explain(self, id: object, target: str | None = None, *, data: Any = None) -> Explanation:
        """Return the groundings, neighbours and features behind one prediction.

        Args:
            id: The row's `id` in the predictions.
            target: The predicted column, if not the first that has this id.
            data: What `predict` takes. By default, the data of the run, which must be unchanged.
        """
        graph, whole = self._own_graphs() if data is None else (self._read(data), None)
        subject = find_subject(graph, self.schema, str(id), target)
        predictions = self._own_predictions if data is None else self._predict(graph)
        return explain(subject, self.model, graph, self._program, predictions, self._limits, whole)

    def export(self, out: str | PathLike[str], *, network_only: bool = False) -> Export:
        """Write the model with its preprocessing as a SavedModel, and return its signatures.

        Args:
            out: A new or empty folder.
            network_only: Whether to accept the loss of hard-rule repair, if there is any.
        """
        task = installed().find(self.settings["task"], "task").load()
        if not hasattr(task, "export"):
            raise UserError(f"the task {self.settings['task']!r} cannot export its models.")
        data = self.settings["data"] or {}

        def write(into: Path) -> Any:
            return task.export(self.model, self.schema, markers(data), into)

        lost = exporting.lost_repair(self._program, self.metrics)
        notes = exporting.left_out(self._program, data)
        return exporting.write_export(Path(out), write, lost, network_only, [*notes])

    def request(self, data: Any, signature: Signature) -> dict[str, Any]:
        """Return the arrays that ask an export of this run what `predict` would be asked.

        Args:
            data: What `predict` takes.
            signature: One of the export's `signatures`.
        """
        graph = read_new(data, self.schema, self.settings["data"])
        encode(graph, self.schema)  # It refuses what does not fit.
        return request(graph, signature)

    @cached_property
    def _limits(self) -> Limits:
        return Limits.model_validate(self.settings["limits"])

    @cached_property
    def _theory(self) -> Theory:
        texts = (Source(text, f"rules.{n}") for n, text in enumerate(self.settings["rules"]))
        return parse(texts, self._limits)

    @property
    def _has_hard_rules(self) -> bool:
        return any(statement.weight == "hard" for statement in self._theory.statements)

    @cached_property
    def _program(self) -> Program:
        return typecheck(self._theory, self.schema, self._limits)

    @cached_property
    def _own_predictions(self) -> Predictions:
        return self._predict(*self._own_graphs())

    def _folder(self) -> Path:
        path = self.path
        assert path is not None

        def has_its_schema() -> bool:
            stored = Schema.model_validate_json(read_text(path / folder.SCHEMA))
            return stored.model_dump_json() == self.schema.model_dump_json()

        folder.refuse_replaced(path, self._results, has_its_schema)
        return path

    def _read(self, data: Any) -> Graph:
        graph = encode(read_new(data, self.schema, self.settings["data"]), self.schema)
        if self._has_hard_rules:
            check_data(self._program, graph, self._limits)
        return graph

    def _predict(self, graph: Graph, whole: Graph | None = None) -> Predictions:
        if not self._has_hard_rules:
            return self.model.predict_graph(graph)
        return repair(self._program, whole or graph, self.model.predict_graph(graph), self._limits)

    def _own_graphs(self) -> tuple[Graph, Graph | None]:
        """Return the data as the task saw it, and `Dataset.whole`. A loaded run reads it again."""
        if self._graphs is None:
            path = self._folder()
            advice = "Pass the data with --data, or `data=` in Python."
            try:
                experiment = load_experiment(_data_settings(path), False)
            except UserError as error:
                raise UserError(
                    f"{self.path}: the data of this run has moved, or was not in files. "
                    f"{advice}\n{error}"
                ) from error
            stored = self.settings["ruleweave"].get("fingerprint")
            if stored and stored != fingerprint(experiment.graph):
                raise UserError(
                    f"{self.path}: the data has changed since this run, so its predictions may "
                    f"have too. {advice}"
                )
            dataset = prepare(experiment)
            self._graphs = encode(dataset.visible(), self.schema), dataset.whole()
        return self._graphs


def needed_components(path: Path, settings: Mapping[str, Any]) -> dict[str, Component]:
    """Return, by kind, the components that a run folder's model was built from."""
    found = {}
    for key, distribution in settings["ruleweave"]["components"].items():
        kind, _, name = key.partition("/")
        try:
            found[kind] = installed().find(name, kind)
        except UserError as error:
            source = "code, which must run first" if distribution == "code" else distribution
            raise UserError(f"{path} needs a {kind} from {source}: {error}") from error
    return found


def load(path: str | PathLike[str]) -> Run | Any:
    """Open a run folder. TensorFlow is imported only when the model is used."""
    refuse_newer(path := Path(path))
    for name in (folder.SETTINGS, folder.SCHEMA, folder.METRICS):
        if not (path / name).is_file():
            inner = f" Did you mean {path / 'run'}?" if (path / "run" / name).is_file() else ""
            raise UserError(f"{path} is not a run folder: it has no {name}.{inner}")
    settings = Document.of(path / folder.SETTINGS).values
    try:
        metrics = json.loads(read_text(path / folder.METRICS))
        if Provenance.model_validate(settings["ruleweave"]).files:
            return needed_components(path, settings)["task"].load().load(path, settings, metrics)
        schema = Schema.model_validate_json(read_text(path / folder.SCHEMA))
    except UserError:
        raise
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{path} is damaged: its settings, schema or metrics do not read."
        ) from error
    return Run(path, settings, schema, metrics)


def _data_settings(path: Path) -> Document:
    """Return a run's settings without those of training, whose options change with releases."""
    document = Document.of(path / folder.SETTINGS)
    train = {key: value for key, value in document.values["train"].items() if key == "seed"}
    values = {**document.values, "train": train, "model": None, "regularizer": None}
    return replace(document, values=values)
