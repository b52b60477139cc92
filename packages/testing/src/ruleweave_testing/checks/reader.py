"""Checks for a `reader`: a function from its options to a `Graph`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pytest
from scipy import sparse

from ruleweave import EdgeSet, Graph, Options, Schema, UserError
from ruleweave_testing.assertions import require
from ruleweave_testing.subject import Subject


def gives_a_graph(subject: Subject) -> None:
    """Called with its options, it returns a `ruleweave.Graph` that has nodes.

    Make each column with `ruleweave.as_column`.
    """
    graph = _read(subject)
    require(isinstance(graph, Graph), f"it returned a {type(graph).__name__}.")
    require(any(map(len, graph.nodes.values())), "the graph has no node.")
    Schema.of(graph)


def unique_ids(subject: Subject) -> None:
    """No two nodes of a set share an id, because predictions are reported by id."""
    for name, nodes in _read(subject).nodes.items():
        repeats = len(nodes) - len(set(nodes.ids))
        require(not repeats, f"{name!r} repeats {repeats} id(s).")


def repeatable(subject: Subject) -> None:
    """Reading twice gives the same rows in the same order. Keep no state, and shuffle nothing."""
    first, second = (dict(_parts(_read(subject))) for _ in range(2))
    require([*first] == [*second], f"it gave {[*first]}, and then {[*second]}.")
    for name, values in first.items():
        same = np.array_equal(values, second[name], equal_nan=values.dtype.kind == "f")
        require(same, f"{name} changed between two readings.")


def missing_file(subject: Subject) -> None:
    """A path that does not exist is a `ruleweave.UserError` that names it, not a traceback.

    Read with `ruleweave.files.read_text(path)`, or inside `with ruleweave.files.opening(path):`.
    """
    with TemporaryDirectory() as folder:
        options = _moved(subject.options, Path(folder, "absent"))
        if Path(folder).name not in repr(options):
            pytest.skip("its options hold no path")
        try:
            subject.component.load()(options)
        except UserError as error:
            require("absent" in str(error), f"the message does not give the path: {error}")
        else:
            raise AssertionError("it returned a graph although its files do not exist.")


def _read(subject: Subject) -> Graph:
    graph: Graph = subject.component.load()(subject.options)
    return graph


def _parts(graph: Graph) -> Iterator[tuple[str, Any]]:
    for name, rows in graph.sets.items():
        keys = np.stack([rows.senders, rows.receivers]) if isinstance(rows, EdgeSet) else rows.ids
        yield f"the rows of {name!r}", keys
        for key, column in rows.columns.items():
            yield f"the column {key!r} of {name!r}", column.values
            yield f"the classes of {key!r} of {name!r}", np.array(column.labels)
        if rows.split is not None:
            yield f"the split of {name!r}", rows.split
        if rows.features is not None:
            entries = sparse.find(sparse.csr_array(rows.features))
            yield f"the features of {name!r}", np.stack(entries)


def _moved(value: Any, folder: Path) -> Any:
    """Point every path among some options into another folder."""
    if isinstance(value, Options):
        return value.model_copy(update=_moved(dict(value), folder))
    if isinstance(value, Mapping):
        return {key: _moved(each, folder) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_moved(each, folder) for each in value)
    return folder / value.name if isinstance(value, Path) else value


CHECKS = (gives_a_graph, unique_ids, repeatable, missing_file)
