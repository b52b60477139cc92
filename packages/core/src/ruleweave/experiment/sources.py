"""Getting a `Graph` from whatever a user points at."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ruleweave.errors import UserError, listing
from ruleweave.experiment.document import Document
from ruleweave.experiment.validation import Choice, Validator
from ruleweave.graph.graph import Graph
from ruleweave.graph.roles import times
from ruleweave.graph.schema import Schema
from ruleweave.io.options import CellOptions, NodeTable, Trained
from ruleweave.names import name_key
from ruleweave.options import Options
from ruleweave.plugins import installed

_SPELLING = ("decimal", "dates")


def read(data: str | PathLike[str] | Mapping[str, Any]) -> Graph:
    """Read the graph of a YAML file's `data:` block, or of such a block given as a dict."""
    return _read(_document(data))


def choose_reader(data: Any, check: Validator) -> Choice | Graph | None:
    if isinstance(data, Graph):
        return data
    if not isinstance(data, Mapping):
        place = check.document.place(("data",))
        check.mistakes.append(f"{place}: expected tables, as in `nodes: {{row: table.csv}}`.")
        return None
    return check.choice(data, ("reader",), ("data",), "tables", selector="format")


def load_graph(data: Choice | Graph, fitted: Mapping[str, Any] | None = None) -> Graph:
    """Call a reader. One that has `fitted` something to a run's data is given that back."""
    if isinstance(data, Graph):
        return data
    own = [fitted[data.name]] if fitted and data.name in fitted else []
    graph: Graph = data.component.load()(data.options, *own)
    return graph


def read_new(data: Any, schema: Schema, trained_on: Mapping[str, Any] | None) -> Graph:
    """Read data to predict on, with the run's symmetric sets and its ways of spelling cells.

    A lone table is read as the table of the run's `data:` block was.
    """
    if not isinstance(graph := data, Graph):
        graph = _read(_new_document(data, schema, trained_on or {}), schema.fitted)
    elif schema.fitted and graph.fitted and graph.fitted != schema.fitted:
        raise UserError(
            f"the {listing(graph.fitted)} reader fitted this graph to its own data, and not to "
            "the run's. Pass the table itself, or its `data:` block."
        )
    _mention_missing_past(graph, schema)
    symmetric = {name for name, rows in schema.sets.items() if rows.symmetric}
    completed = {
        name: edges.symmetric()
        for name, edges in graph.edges.items()
        if name in symmetric and edges.listed is None and edges.source == edges.target
    }
    return replace(graph, edges={**graph.edges, **completed}) if completed else graph


def _mention_missing_past(graph: Graph, schema: Schema) -> None:
    """Rows that come without those before them all look like the first of their kind."""
    for name, rows in schema.sets.items():
        if (history := rows.encoding.history) and len(graph.sets.get(name, ())):
            covered = np.ptp(times(graph.update(name, time=rows.time), name))
            if covered < history.reach / 4:
                logging.getLogger("ruleweave").warning(
                    f"The model learned from each row's past, and {name!r} covers only "
                    f"{covered / history.reach:.0%} of the time that it looks back over. "
                    "Add the earlier rows, for better predictions."
                )


def markers(block: Mapping[str, Any]) -> dict[str, list[str]]:
    """Return each table's markers of a blank, from a run's own `data:` block."""
    if block.get("format") != "tables":
        return {}
    tables = {**block["nodes"], **block["edges"]}
    return {name: [*block["missing"], *table["missing"]] for name, table in tables.items()}


def _new_document(data: Any, schema: Schema, trained_on: Mapping[str, Any]) -> Document:
    is_yaml = isinstance(data, str | PathLike) and Path(data).suffix.lower() in (".yaml", ".yml")
    document = _document(
        data if is_yaml or isinstance(data, Mapping) else _lone(data, schema, trained_on)
    )
    block = document.values["data"]
    if isinstance(block, Mapping) and block.get("format", "tables") == "tables":
        kinds = [kind for kind in ("nodes", "edges") if isinstance(block.get(kind), Mapping)]
        habits = _habits(trained_on, "missing" not in block)
        tables = {
            k: {n: _for_prediction(t, schema, habits.get(n, {}), n) for n, t in block[k].items()}
            for k in kinds
        }
        block = {**block, **tables}
    elif _takes(block, NodeTable):
        same = block["format"] == trained_on.get("format")
        kept = {key: trained_on.get(key) for key in ("missing", *_SPELLING) if same}
        block = _for_prediction(block, schema, kept, *schema.sets)
    elif _takes(block, CellOptions):
        block = {**block, "trained": _trained(schema, *schema.sets)}
    return replace(document, values={"data": block})


def _habits(block: Mapping[str, Any], with_markers: bool) -> dict[str, dict[str, Any]]:
    """Return how each table of a run's own `data:` block spelt its cells."""
    found = {}
    for name, missing in markers(block).items():
        table = {**block["nodes"], **block["edges"]}[name]
        found[name] = {key: table.get(key) for key in _SPELLING}
        found[name]["missing"] = missing if with_markers else []
    return found


def _takes(block: Any, options: type[Options]) -> bool:
    """Tell whether the reader of a `data:` block has these options."""
    if not (isinstance(block, Mapping) and isinstance(name := block.get("format"), str)):
        return False
    return issubclass(installed().find(name, "reader").options, options)


def _lone(table: Any, schema: Schema, trained_on: Mapping[str, Any]) -> Mapping[str, Any]:
    if _takes(trained_on, NodeTable):
        if not isinstance(trained_on.get("features"), str):
            return {**trained_on, "path": table, "types": {}}
        raise _not_one_table("a features file")
    needed = [name for name in schema.sets if schema.reads(name)]
    if len(needed) > 1 or schema.sets[needed[0]].encoding.matrix:
        raise _not_one_table(listing(needed) if len(needed) > 1 else "a features file")
    settings = {**trained_on.get("nodes", {}).get(needed[0], {}), "path": table, "types": {}}
    return {"nodes": {needed[0]: settings}, "missing": trained_on.get("missing", ())}


def _not_one_table(parts: str) -> UserError:
    return UserError(
        f"this model reads {parts}, which one table cannot give. "
        "Pass a YAML file with a `data:` block like the experiment's."
    )


def _for_prediction(table: Any, schema: Schema, habits: Mapping[str, Any], *names: str) -> Any:
    """Drop the settings that name columns which only training needs; the schema knows the rest."""
    if isinstance(table, Options):
        return table
    table = table if isinstance(table, Mapping) else {"path": table}
    table = {**habits, **table, "trained": _trained(schema, *names)}
    idle = {"split", "train_only", "keep_na"}
    if isinstance(table.get("features"), list | tuple):
        idle.add("features")
    kept = {key: value for key, value in table.items() if key not in idle}
    if isinstance(types := kept.get("types"), Mapping):
        targets = {name_key(target.name) for target in schema.targets}
        kept["types"] = {key: kind for key, kind in types.items() if name_key(key) not in targets}
    return kept


def _trained(schema: Schema, *names: str) -> dict[str, Trained]:
    """Return how the columns of some sets were read. A few new rows could not show it."""
    found: dict[str, Trained] = {}
    for name, rows in ((name, schema.sets[name]) for name in names if name in schema.sets):
        own = {key: Trained(kind, False) for key, kind in rows.encoding.numbers.items()}
        own |= {key: Trained("class", "NA" in each) for key, each in rows.encoding.classes.items()}
        own |= {k: Trained(c.kind, "NA" in c.labels, c.notation) for k, c in rows.columns.items()}
        found |= {key: each for key, each in own.items() if not schema.target(name, key)}
    return found


def _document(data: str | PathLike[str] | Mapping[str, Any]) -> Document:
    document = Document.of(
        {"data": data} if isinstance(data, Mapping) and "data" not in data else data
    )
    if "data" not in document.values:
        raise UserError(f"{document.name}: there is no `data:` block.")
    return document


def _read(document: Document, fitted: Mapping[str, Any] | None = None) -> Graph:
    data = choose_reader(document.values["data"], check := Validator(document))
    check.finish()
    assert data is not None
    return load_graph(data, fitted)
