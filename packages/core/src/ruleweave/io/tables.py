"""Building a graph from one table for each node set and each edge set."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ruleweave.errors import UserError, listing, suggest
from ruleweave.graph.graph import EdgeSet, Graph, NodeSet, Split
from ruleweave.graph.roles import split_by_time
from ruleweave.io.columns import Reading, read_column
from ruleweave.io.features import read_features
from ruleweave.io.ids import end_rows, unique_ids
from ruleweave.io.loading import load_table
from ruleweave.io.options import EdgeTable, NodeTable, Periods, TableOptions, TablesOptions
from ruleweave.io.table import Table
from ruleweave.io.text import as_text, distinct
from ruleweave.names import find_name, label_key

_SPLITS = {
    **dict.fromkeys(("train", "training"), Split.TRAIN),
    **dict.fromkeys(("val", "valid", "validation"), Split.VAL),
    **dict.fromkeys(("test", "testing"), Split.TEST),
}


def read_tables(options: TablesOptions) -> Graph:
    """Read the graph that a `data:` block describes."""
    missing = options.missing
    nodes = {name: _nodes(name, table, missing) for name, table in options.nodes.items()}
    edges = {name: _edges(name, table, missing, nodes) for name, table in options.edges.items()}
    return _without_split_columns(Graph(nodes, edges), {**options.nodes, **options.edges})


def _without_split_columns(graph: Graph, tables: Mapping[str, TableOptions]) -> Graph:
    """Where one file serves as several tables, the split of one is no column of the others."""
    for one, name in product(tables.values(), tables):
        path, columns = tables[name].path, graph.sets[name].columns
        files = isinstance(path, Path) and isinstance(one.path, Path)
        same = path == one.path if files else path is one.path
        if same and isinstance(one.split, str) and (key := find_name(one.split, columns)):
            if key in (graph.sets[name].inputs or ()):
                raise UserError(
                    f"`features` of {name!r} lists {key!r}, which is the `split` of another set. "
                    "Remove it there."
                )
            graph = graph.update(name, columns={k: c for k, c in columns.items() if k != key})
    return graph


def _nodes(name: str, options: NodeTable, missing: tuple[str, ...]) -> NodeSet:
    table, _ = _load(name, options, id=options.id, split=_split_column(options))
    return as_nodes(table, options, missing)


def as_nodes(table: Table, options: NodeTable, missing: tuple[str, ...] = ()) -> NodeSet:
    """Type a table's columns, and give them the roles that the options name."""
    keys = _keys(table, id=options.id, split=_split_column(options))
    return NodeSet(
        unique_ids(table, keys["id"]) if "id" in keys else np.arange(len(table)),
        **_contents(table, options, missing, keys),
    )


def _edges(
    name: str, options: EdgeTable, missing: tuple[str, ...], nodes: Mapping[str, NodeSet]
) -> EdgeSet:
    source = _node_set(name, "from", options.from_, nodes)
    target = _node_set(name, "to", options.to, nodes)
    if options.symmetric and source != target:
        raise UserError(
            f"edge set {name!r} goes from {source!r} to {target!r}, so it cannot be symmetric. "
            "Remove `symmetric:`; messages flow both ways without it."
        )
    ends = {"source": options.source, "target": options.target}
    table, keys = _load(name, options, **ends, id=options.id, split=_split_column(options))
    edges = EdgeSet(
        source,
        target,
        end_rows(table, keys["source"], source, nodes[source]),
        end_rows(table, keys["target"], target, nodes[target]),
        ids=unique_ids(table, keys["id"]) if "id" in keys else None,
        messages=options.messages,
        pool=options.pool,
        weight=table.find(options.weight, "weight") if options.weight else None,
        reverse=source != target if options.reverse is None else options.reverse,
        **_contents(table, options, missing, keys),
    )
    del table  # Arrow would keep its room for later tables, and the reverses need as much.
    pa.default_memory_pool().release_unused()
    return edges.symmetric() if options.symmetric else edges


def _load(name: str, options: TableOptions, **keys: str | None) -> tuple[Table, dict[str, str]]:
    """Return a table, and its own spelling of each key column that the options name."""
    wanted = [key for key in keys.values() if key is not None]
    table = load_table(options.path, name, wanted, options.columns)
    return table, _keys(table, **keys)


def _keys(table: Table, **keys: str | None) -> dict[str, str]:
    found = {option: table.find(key, option) for option, key in keys.items() if key is not None}
    if len(set(found.values())) < len(found):
        raise UserError(f"{table.origin}: {listing(found)} name one column. Give each its own.")
    return found


def _contents(
    table: Table, options: TableOptions, missing: tuple[str, ...], keys: Mapping[str, str]
) -> dict[str, Any]:
    """Return the fields that node sets and edge sets share."""

    def find(option: str, name: str) -> str:
        if (found := table.find(name, option)) in keys.values():
            raise UserError(f"{table.origin}: {found!r} is a key. Remove it from `{option}:`.")
        return found

    kinds = {find("types", name): kind for name, kind in options.types.items()}
    kept = tuple(table.find(name, "keep_na") for name in options.keep_na)
    reading = Reading.of(options, where=table.where, commas=table.commas)
    reading = replace(reading, missing=missing + options.missing, keep_na=kept)
    columns = {
        name: read_column(cells, replace(reading, name=name, kind=kinds.get(name)))
        for name, cells in table.columns.items()
        if name not in keys.values()
    }
    train_only = tuple(find("train_only", name) for name in options.train_only)
    inputs = features = None
    if isinstance(options.features, tuple):
        inputs = tuple(dict.fromkeys(find("features", name) for name in options.features))
        if both := [name for name in inputs if name in train_only]:
            raise UserError(
                f"{table.origin}: {both[0]!r} is under `train_only:`, so it cannot be a feature."
            )
    elif options.features is not None:
        features = read_features(options.features, table, options.shape)
    time = find("time", options.time) if options.time else None
    split = read_split(table, keys["split"]) if "split" in keys else None
    if time and isinstance(options.split, Periods):
        split = split_by_time(columns[time], time, options.split.val, options.split.test)
    roles = {"inputs": inputs, "train_only": train_only, "split": split, "time": time}
    return {"columns": columns, "features": features, **roles}


def _split_column(options: TableOptions) -> str | None:
    return options.split if isinstance(options.split, str) else None


def read_split(table: Table, column: str) -> NDArray[np.int8]:
    words, codes = distinct(as_text(table.columns[column]))
    splits = [_SPLITS.get(label_key(word).rstrip("."), Split.UNUSED) for word in words]
    return np.array([*splits, Split.UNUSED], np.int8)[codes]


def _node_set(edges: str, option: str, name: str | None, nodes: Collection[str]) -> str:
    if name is None and len(nodes) == 1:
        return next(iter(nodes))
    if name is None:
        raise UserError(f"edge set {edges!r} needs `{option}:`. Choose from {listing(nodes)}.")
    if (found := find_name(name, nodes)) is None:
        hint = suggest(name, nodes)
        raise UserError(f"edge set {edges!r}: no node set {name!r} for `{option}:`.{hint}")
    return found
