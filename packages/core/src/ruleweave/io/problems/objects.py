"""Graphs in memory: ours, networkx's, matrices, DataFrames and pairs."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ruleweave.errors import UserError
from ruleweave.graph.graph import Graph
from ruleweave.io.problems.matrices import from_matrix, is_adjacency
from ruleweave.problems.simple import SimpleGraph

_BLANKS = ("None", "nan", "<NA>")
_EXPECTED = (
    "give a file, a networkx graph, a Graph, a square matrix, or edges such as [('a', 'b')] "
    "or [('a', 'b', 2.5)]."
)


def from_object(source: Any, weighted: bool) -> SimpleGraph:
    if isinstance(source, Graph):
        return from_graph(source)
    if hasattr(source, "is_multigraph"):
        edges = source.edges(data="weight", default=1)
        has_weights = source.is_multigraph() or any(weight != 1 for *_, weight in edges)
        return _from_pairs(edges, weighted and has_weights, source)
    if isinstance(source, Mapping) and callable(getattr(source, "data", None)):
        return _from_pairs(source.data(), weighted)  # type: ignore[attr-defined]  # `graph.edges`.
    if hasattr(source, "tocoo"):
        return from_matrix(source, weighted)
    if hasattr(source, "columns"):
        return _from_frame(source, weighted)
    if isinstance(source, Mapping) or not np.iterable(source):
        raise UserError(_EXPECTED)
    rows = source.tolist() if isinstance(source, np.ndarray) else [*source]
    if not all(isinstance(row, list | tuple | np.ndarray) for row in rows):
        raise UserError(_EXPECTED)
    if _is_matrix(rows):
        return from_matrix(np.array(rows), weighted)
    return _from_pairs(rows, weighted)


def from_graph(graph: Graph) -> SimpleGraph:
    """Take a graph's one edge set. Ids become integers if all are distinct whole numbers."""
    from ruleweave.convert.simple import simple_sets, weights
    from ruleweave.io.ids import as_integers

    nodes, edges = simple_sets(graph, None)
    numbers = as_integers(nodes.ids) or []
    ids: list[Any] = numbers if len({*numbers}) == len(nodes) else [*map(str, nodes.ids)]
    pairs = np.column_stack([edges.senders, edges.receivers])[: edges.listed]
    return SimpleGraph(len(ids), pairs, weights(edges)[: len(pairs)] if edges.weight else None, ids)


def _is_matrix(rows: list[Any]) -> bool:
    """Two pairs or three triples make a square too."""
    square = rows and all(len(row) == len(rows) and all(map(np.isscalar, row)) for row in rows)
    if not square or len(rows) not in (2, 3):
        return bool(square)
    matrix = np.array(rows)
    if isinstance(rows[0], tuple) or len(rows) == 2:
        return is_adjacency(matrix)
    return is_adjacency(matrix) or all(each == 0 for each in matrix.diagonal())


def _from_frame(frame: Any, weighted: bool) -> SimpleGraph:
    from ruleweave.io.problems.columns import choose_ends, choose_weight

    columns = {str(name): np.asarray(frame[name]) for name in frame.columns}
    if [*frame.columns] == [*range(len(columns))]:
        return from_object(frame.to_numpy(object), weighted)
    if [*frame.columns] == [*getattr(frame, "index", ())]:
        return from_matrix(frame.to_numpy(), weighted, [*frame.index])
    if len(frame) == len(columns) > 2 and is_adjacency(frame.to_numpy(), [*columns]):
        return from_matrix(frame.to_numpy(), weighted, [*frame.columns])
    chosen = [columns.pop(name) for name in choose_ends([*columns], len(frame), "the DataFrame")]
    numeric = (name for name, values in columns.items() if values.dtype.kind in "iuf")
    if weighted and (weight := choose_weight([*columns], numeric, "the DataFrame")):
        chosen.append(columns[weight])
    return _from_pairs(zip(*(each.tolist() for each in chosen), strict=True), weighted)


def _from_pairs(edges: Iterable[Any], weighted: bool, vertices: Iterable[Any] = ()) -> SimpleGraph:
    """Number the vertices by their first mention."""
    numbers, rows = {vertex: at for at, vertex in enumerate(vertices)}, [*edges]
    if (widths := {len(row) for row in rows}) not in (set(), {2}, {3}):
        raise UserError(_EXPECTED)
    try:
        ends = [numbers.setdefault(end, len(numbers)) for row in rows for end in row[:2]]
    except TypeError:
        raise UserError(_EXPECTED) from None
    ids = [int(e) if isinstance(e, float) and e.is_integer() else e for e in numbers]
    if any(str(each) in _BLANKS for each in ids if not isinstance(each, str | int)):
        raise UserError("an edge has a blank end. Drop it.")
    weights = [_weight(row[2]) for row in rows] if weighted and 3 in widths else None
    return SimpleGraph(len(ids), np.reshape(ends, (-1, 2)), weights, ids)


def _weight(third: Any) -> Any:
    return third.get("weight", 1) if isinstance(third, Mapping) else third
