"""Getting a `Graph` from whatever a user points at."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from ruleweave.errors import UserError, listing
from ruleweave.experiment.document import Document
from ruleweave.experiment.validation import Choice, Validator
from ruleweave.graph.graph import Graph
from ruleweave.graph.schema import Schema
from ruleweave.io.options import NodeTable
from ruleweave.names import name_key
from ruleweave.options import Options
from ruleweave.plugins import installed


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
    """Read data to predict on, with the run's symmetric sets and its markers of a blank.

    A lone table is read as the table of the run's `data:` block was.
    """
    if not isinstance(graph := data, Graph):
        graph = _read(_new_document(data, schema, trained_on or {}), schema.fitted)
    elif schema.fitted and graph.fitted and graph.fitted != schema.fitted:
        raise UserError(
            f"the {listing(graph.fitted)} reader fitted this graph to its own data, and not to "
            "the run's. Pass the table itself, or its `data:` block."
        )
    symmetric = {name for name, rows in schema.sets.items() if rows.symmetric}
    completed = {
        name: edges.symmetric()
        for name, edges in graph.edges.items()
        if name in symmetric and edges.listed is None and edges.source == edges.target
    }
    return replace(graph, edges={**graph.edges, **completed}) if completed else graph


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
        missing = {} if "missing" in block else markers(trained_on)
        tables = {
            k: {n: _for_prediction(table, schema, missing.get(n)) for n, table in block[k].items()}
            for k in kinds
        }
        block = {**block, **tables}
    elif _is_one_table(block):
        same = block["format"] == trained_on.get("format")
        block = _for_prediction(block, schema, trained_on["missing"] if same else None)
    return replace(document, values={"data": block})


def _is_one_table(block: Any) -> bool:
    """Tell whether a `data:` block names a reader that makes its whole graph of one table."""
    if not (isinstance(block, Mapping) and isinstance(name := block.get("format"), str)):
        return False
    return issubclass(installed().find(name, "reader").options, NodeTable)


def _lone(table: Any, schema: Schema, trained_on: Mapping[str, Any]) -> Mapping[str, Any]:
    if _is_one_table(trained_on):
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


def _for_prediction(table: Any, schema: Schema, missing: list[str] | None) -> Any:
    """Drop the settings that name columns which only training needs; the schema knows the rest."""
    if missing and not isinstance(table, Options):
        table = {"missing": missing, **(table if isinstance(table, Mapping) else {"path": table})}
    if (coded := _with_class_na(schema)) and not isinstance(table, Options):
        table = {**(table if isinstance(table, Mapping) else {"path": table}), "keep_na": coded}
    if not isinstance(table, Mapping):
        return table
    idle = {"split", "train_only"}
    if isinstance(table.get("features"), list | tuple):
        idle.add("features")
    kept = {key: value for key, value in table.items() if key not in idle}
    if isinstance(types := kept.get("types"), Mapping):
        targets = {name_key(target.name) for target in schema.targets}
        kept["types"] = {key: kind for key, kind in types.items() if name_key(key) not in targets}
    return kept


def _with_class_na(schema: Schema) -> list[str]:
    """Return the columns in which NA was a class. A few new rows could not show that it is."""
    found = []
    for rows in schema.sets.values():
        classes = {name: each.labels for name, each in rows.columns.items()} | rows.encoding.classes
        found += [name for name, labels in classes.items() if "NA" in labels]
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
