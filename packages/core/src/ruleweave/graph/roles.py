"""Times and weights: the columns that decide which messages flow, and how strongly."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ruleweave.errors import UserError
from ruleweave.graph.column import Column
from ruleweave.graph.graph import Graph, Split

_HEAVIEST = 1e30


@dataclass(frozen=True)
class Flow:
    """The `rows` of the edge set `name` that carry messages in one direction."""

    name: str
    rows: NDArray[np.int64] | slice
    source: str
    target: str
    senders: NDArray[np.int64]
    receivers: NDArray[np.int64]
    weights: NDArray[np.float64]


def flows(graph: Graph) -> Iterator[Flow]:
    """Yield each direction of each edge set that carries messages.

    A message never reaches a node earlier than its sender or its edge. A node with no time is
    earlier than all that have one, so that it cannot relay the future to the past.
    """
    for name, edges in graph.edges.items():
        ends = (edges.source, edges.senders), (edges.target, edges.receivers)
        directions = [ends, ends[::-1]][: edges.messages * (1 + edges.reverse)]
        for (source, senders), (target, receivers) in directions:
            rows: NDArray[np.int64] | slice = slice(None)
            if edges.time or graph.nodes[source].time:
                sent = np.maximum(times(graph, source)[senders], times(graph, name))
                rows = np.flatnonzero(sent <= times(graph, target)[receivers])
            weights = _numbers(graph, name, edges.weight, "weight", 1)[rows]
            yield Flow(name, rows, source, target, senders[rows], receivers[rows], weights)


def times(graph: Graph, name: str) -> NDArray[np.float64]:
    return _numbers(graph, name, graph.sets[name].time, "time", -np.inf)


def moments(graph: Graph, name: str) -> NDArray[np.float64]:
    """Return the time of each row, or −∞. An edge is no earlier than its ends."""
    if (edges := graph.edges.get(name)) is None:
        return times(graph, name)
    ends = times(graph, edges.source)[edges.senders], times(graph, edges.target)[edges.receivers]
    return np.maximum(times(graph, name), np.maximum(*ends))


def check_roles(graph: Graph, name: str) -> None:
    """Refuse a set whose times or weights are blank, or are not numbers of a usable size."""
    times(graph, name)
    if name in graph.edges:
        weights = _numbers(graph, name, key := graph.edges[name].weight, "weight", 1)
        if key and (heaviest := np.abs(weights).max(initial=0)) > _HEAVIEST:
            raise UserError(
                f"{key!r} is the weight of {name!r}, and {heaviest:g} is too large for the sums of "
                f"a network. Scale the weights to {_HEAVIEST:g} or less."
            )


def split_by_time(column: Column, name: str, val: str | None, test: str | None) -> NDArray[np.int8]:
    """Give each row the period in which it falls, from the first moments of `val` and `test`."""
    starts = [
        np.inf if each is None else _moment(each, column.trusted(), name) for each in (val, test)
    ]
    if val is not None and starts[0] >= starts[1]:
        raise UserError(f"split: val ({val}) must start before test ({test}).")
    later = [column.values >= starts[1], column.values >= starts[0]]
    return np.select(later, [Split.TEST, Split.VAL], Split.TRAIN).astype(np.int8)


def _moment(text: str, column: Column, name: str) -> float:
    try:
        if column.kind != "date":
            return float(text)
        if text.count("-") == 2:
            return float(np.datetime64(text, "s").astype(np.int64) / 86_400)
    except ValueError:
        pass
    wanted = "a date such as 2024-01-31" if column.kind == "date" else "a number"
    raise UserError(
        f"split: like the column {name!r}, each period's start is {wanted}, not {text!r}."
    )


def _numbers(
    graph: Graph, name: str, key: str | None, role: str, default: float
) -> NDArray[np.float64]:
    if key is None:
        return np.broadcast_to(np.float64(default), len(graph.sets[name]))
    column = graph.column(name, key)
    if column.kind != "date" or role != "time":
        column = column.as_kind("number", key)
    if column.blank.any():
        raise UserError(
            f"{key!r} is the {role} of {name!r}, so no cell may be blank, but "
            f"{column.blank.sum():,} are, first in row {column.blank.argmax()} (counting from 0)."
        )
    return column.values
