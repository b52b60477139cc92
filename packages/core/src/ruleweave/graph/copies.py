"""Columns that say again what the graph says elsewhere, as when one file serves as two tables."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruleweave.graph.column import Column
from ruleweave.graph.graph import Graph
from ruleweave.names import find_name

_COMPARED = 100


class Copy(NamedTuple):
    """The column `key` of `edges`, which repeats the column `original` of `nodes` at `ends`."""

    edges: str
    key: str
    nodes: str
    original: str
    ends: NDArray[np.int64]


def copies(graph: Graph) -> Iterator[Copy]:
    """Yield each edge column that has the name of an end's column, and its rows or its cells."""
    for name, edges in graph.edges.items():
        listed = np.arange(len(edges))[: edges.listed] if edges.columns else np.zeros(0, np.int64)
        for end, ends in ((edges.source, edges.senders), (edges.target, edges.receivers)):
            nodes = graph.nodes[end]
            row_for_row = len(listed) == len(nodes) and np.array_equal(ends[listed], listed)
            for key, column in edges.columns.items():
                if (own := find_name(key, nodes.columns)) and (
                    row_for_row or _same(column.take(listed), nodes.columns[own].take(ends[listed]))
                ):
                    yield Copy(name, key, end, own, ends)


def twins(graph: Graph, name: str, key: str) -> Iterator[tuple[str, str]]:
    """Yield each other set that repeats a column row for row, and its name for that column."""

    def listed(name: str, key: str) -> Column:
        rows = graph.sets[name]
        return rows.columns[key].take(np.arange(len(rows))[: getattr(rows, "listed", None)])

    for other, rows in graph.sets.items():
        own = find_name(key, rows.columns) if other != name else None
        if own and _same(listed(name, key), listed(other, own)):
            yield other, own


def references(graph: Graph, name: str) -> Iterator[tuple[str, str]]:
    """Yield each column of a node set that holds the ids which its edges lead to, and their set."""
    for edges in graph.edges.values():
        ends = (
            (edges.source, edges.senders[:_COMPARED]),
            (edges.target, edges.receivers[:_COMPARED]),
        )
        for (own, rows), (other, others) in (ends, ends[::-1]):
            if own == name != other and len(rows):
                for key, column in graph.nodes[name].columns.items():
                    if np.array_equal(column.take(rows).spelled(), graph.nodes[other].ids[others]):
                        yield key, other


def _same(one: Column, other: Column) -> bool:
    """Compare the cells that both have, since each table has its own blanks and types."""
    if len(one) != len(other):
        return False
    both = np.flatnonzero(~(one.blank | other.blank))
    if not len(both):
        return np.array_equal(one.blank, other.blank)
    one, other = one.take(both), other.take(both)
    if one.labels or other.labels:
        words = one.as_kind("class", "")
        if np.array_equal(words.values, other.as_kind("class", "").recode(words.labels).values):
            return True
    return np.array_equal(one.values, other.values)
