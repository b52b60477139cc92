"""Predictions as tables in the user's own ids and values."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ruleweave.experiment.listing import listed, rank_columns, with_blanks
from ruleweave.graph.graph import Graph
from ruleweave.graph.predictions import Predictions, chances, changed, decide, written
from ruleweave.graph.schema import Schema, Target
from ruleweave.io.results import check_replaceable, write_csv
from ruleweave.names import is_number


def prediction_tables(
    graph: Graph, schema: Schema, predictions: Predictions
) -> dict[str, pd.DataFrame]:
    """Return a table for each set that has a target, with each cell as it is written to CSV."""
    columns: dict[str, dict[str, Any]] = {}
    for target in schema.targets:
        table = columns.setdefault(target.set, _keys(graph, target.set))
        table |= {
            name: written(graph, target, cells) for name, cells in _columns(target, predictions)
        }
    return {
        name: listed(pd.DataFrame(table), name, graph, schema, predictions)
        for name, table in columns.items()
    }


def typed(table: pd.DataFrame, name: str, schema: Schema) -> pd.DataFrame:
    """Give the written table of one set Python's types: numbers, and `bool` for true and false."""
    table = table.astype({"id": str})
    if schema.sets[name].listing:
        return with_blanks(table, name, schema, _typed)
    return _typed(table, name, schema)


def _typed(table: pd.DataFrame, name: str, schema: Schema) -> pd.DataFrame:
    for target in (each for each in schema.targets if each.set == name):
        if guaranteed := _repair_column(target) in table:
            table[_repair_column(target)] = table[_repair_column(target)] == "true"
        if target.kind == "number":
            # A float32 could round a number back over its bound.
            table[target.name] = table[target.name].astype(np.float64 if guaranteed else np.float32)
            continue
        table[_chance_column(target)] = table[_chance_column(target)].astype(np.float32)
        if [label.casefold() for label in target.labels] == ["false", "true"]:
            table[target.name] = table[target.name] == target.labels[1]
        elif all(map(is_number, target.labels)):
            table[target.name] = pd.to_numeric(table[target.name])
    return table


def table_paths(first: Path, schema: Schema) -> dict[str, Path]:
    """Name the file of each set that has a target: `first`, then `first` with `.SET` inserted."""
    names = [*dict.fromkeys(target.set for target in schema.targets)]
    return {
        name: first.with_stem(f"{first.stem}.{quote(name, safe=' ')}") if position else first
        for position, name in enumerate(names)
    }


def refuse_to_overwrite(paths: Mapping[str, Path], schema: Schema) -> None:
    """Let only earlier predictions be replaced."""
    for name, path in paths.items():
        wanted = ["id", "source", "target"][: 3 if schema.sets[name].ends else 1]
        for target in (targets := [each for each in schema.targets if each.set == name]):
            wanted += [target.name, _chance_column(target)][: 1 if target.kind == "number" else 2]
        if listing := schema.sets[name].listing:
            wanted = [*listing, *wanted[1:], *rank_columns(name, schema)]
        check_replaceable(path, wanted, [*map(_repair_column, targets)])


def write_tables(tables: Mapping[str, pd.DataFrame], paths: Mapping[str, Path]) -> None:
    for name, table in tables.items():
        write_csv(table, paths[name])


def _keys(graph: Graph, name: str) -> dict[str, Any]:
    """An edge is known by its id or row, and its ends. A symmetric set's reverses are left out."""
    if name in graph.nodes:
        return {"id": graph.nodes[name].ids}
    edges = graph.edges[name]
    senders, receivers = edges.senders[: edges.listed], edges.receivers[: edges.listed]
    return {
        "id": np.arange(len(senders)) if edges.ids is None else edges.ids[: edges.listed],
        "source": graph.nodes[edges.source].ids[senders],
        "target": graph.nodes[edges.target].ids[receivers],
    }


def _columns(target: Target, predictions: Predictions) -> Iterator[tuple[str, NDArray[Any]]]:
    answers, predicted = decide(target, predictions), predictions[target.key]
    repaired = changed(target, predictions)
    if target.kind == "number":
        yield target.name, predicted[:, 0] if repaired is None else answers.values
    else:
        yield target.name, answers.spelled()
        boolean = target.kind == "boolean"
        yield _chance_column(target), predicted[:, 1] if boolean else chances(target, predictions)
    if repaired is not None:
        yield _repair_column(target), np.where(repaired, "true", "false")


def _repair_column(target: Target) -> str:
    return f"{target.name}_repaired"


def _chance_column(target: Target) -> str:
    return f"{target.name}_{'probability' if target.kind == 'boolean' else 'confidence'}"
