"""A finished run, in memory or read back from its folder."""

import json
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ruleweave.errors import UserError
from ruleweave.experiment import folder
from ruleweave.experiment.document import Document
from ruleweave.experiment.options import FORMAT, Provenance
from ruleweave.experiment.sources import read_new
from ruleweave.experiment.tables import (
    prediction_tables,
    refuse_to_overwrite,
    table_paths,
    typed,
    write_tables,
)
from ruleweave.experiment.task import Model
from ruleweave.files import read_text
from ruleweave.graph.features import encode
from ruleweave.graph.schema import Schema
from ruleweave.io.results import read_csv
from ruleweave.plugins import installed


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
    ) -> None:
        self.path, self.settings, self.schema, self.metrics = path, settings, schema, metrics
        self._tables, self._model = tables, model

    def __repr__(self) -> str:
        return f"Run({str(self.path) if self.path else ''!r}, test={self.metrics.get('test')})"

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The predictions for the data of the run, by node set."""
        if self._tables is None:
            assert self.path is not None
            paths = table_paths(self.path / folder.PREDICTIONS, self.schema)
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
            assert self.path is not None
            loaded = {}
            for key, distribution in self.settings["ruleweave"]["components"].items():
                kind, _, name = key.partition("/")
                try:
                    component = installed().find(name, kind)
                except UserError as error:
                    source = (
                        "code, which must run first" if distribution == "code" else distribution
                    )
                    raise UserError(f"{self.path} needs a {kind} from {source}: {error}") from error
                loaded[kind] = component
            task = loaded.pop("task").load()
            self._model = task.load(self.path / folder.MODEL, [*loaded.values()])
        return self._model

    def predict(
        self, data: Any, out: str | PathLike[str] | None = None, *, force: bool = False
    ) -> pd.DataFrame:
        """Apply the model to new data, and return the table of the first set that has a target.

        Args:
            data: A `Graph`; a `data:` block, as a dict or in a YAML file; or, if the model reads
                one table, a DataFrame or its path. Targets and splits may be absent.
            out: A CSV file to write. Further sets go to files beside it.
            force: Whether to replace a file that holds anything but such predictions.
        """
        if out is not None and not force:
            refuse_to_overwrite(table_paths(Path(out), self.schema), self.schema)
        graph = encode(read_new(data, self.schema, self.settings["data"]), self.schema)
        tables = prediction_tables(graph, self.schema, self.model.predict_graph(graph))
        if out is not None:
            with folder.beside(Path(out)) as scratch:
                paths = table_paths(scratch / Path(out).name, self.schema)
                write_tables(tables, paths)
                for path in paths.values():
                    path.replace(Path(out).with_name(path.name))
        first = self.schema.targets[0].set
        return typed(tables[first], first, self.schema)


def load(path: str | PathLike[str]) -> Run:
    """Open a run folder. TensorFlow is imported only when the model is used."""
    path = Path(path)
    for name in (folder.SETTINGS, folder.SCHEMA, folder.METRICS):
        if not (path / name).is_file():
            inner = f" Did you mean {path / 'run'}?" if (path / "run" / name).is_file() else ""
            raise UserError(f"{path} is not a run folder: it has no {name}.{inner}")
    settings = Document.of(path / folder.SETTINGS).values
    try:
        if (version := settings["ruleweave"]["format"]) > FORMAT:
            raise UserError(
                f"{path} has format {version}, and this ruleweave reads up to {FORMAT}. Upgrade it."
            )
        Provenance.model_validate(settings["ruleweave"])
        schema = Schema.model_validate_json(read_text(path / folder.SCHEMA))
        metrics = json.loads(read_text(path / folder.METRICS))
    except UserError:
        raise
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{path} is damaged: its settings, schema or metrics do not read."
        ) from error
    return Run(path, settings, schema, metrics)
