"""Joining small graphs into one collection."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from ruleweave.errors import UserError, listing
from ruleweave.graph.column import Column
from ruleweave.graph.graph import EdgeSet, Graph, NodeSet, Rows
from ruleweave.io.columns import Reading, as_column, read_column
from ruleweave.io.text import as_cells


def batch(graphs: Iterable[Graph], labels: Any = None) -> Graph:
    """Put graphs of the same sets side by side, and add the sets `graph` and `part_of`.

    `labels`, one for each graph, become `graph.label`. Graphs count from 0, and the node `a` of
    graph 3 has the id `3/a`. With several node sets, each has its own `SET_part_of`.
    """
    graphs = list(graphs)
    _check_alike(graphs)
    nodes, edges, pools, starts = {}, {}, {}, {}
    for name in graphs[0].nodes:
        parts = [graph.nodes[name] for graph in graphs]
        ids = [f"{number}/{own}" for number, part in enumerate(parts) for own in part.ids]
        nodes[name] = replace(parts[0], ids=np.array(ids, object), **_contents(parts, name))
        sizes = [*map(len, parts)]
        starts[name] = np.cumsum([0, *sizes[:-1]])
        wholes = np.repeat(np.arange(len(graphs)), sizes)
        pool = "part_of" if len(graphs[0].nodes) == 1 else f"{name}_part_of"
        pools[pool] = EdgeSet(name, "graph", np.arange(len(ids)), wholes, pool=True)
    if taken := [name for name in ("graph", *pools) if name in graphs[0].sets]:
        raise UserError(f"the graphs already have a set {listing(taken)}. Rename it.")
    for name in graphs[0].edges:
        edges[name] = _edges([graph.edges[name] for graph in graphs], starts, name)
    columns = {} if labels is None else {"label": as_column(labels)}
    nodes["graph"] = NodeSet(np.arange(len(graphs)), columns=columns)
    return Graph(nodes, edges | pools)


def _check_alike(graphs: Sequence[Graph]) -> None:
    if not graphs:
        raise UserError("there are no graphs to batch.")
    shapes = [
        {*graph.nodes, *(f"{name}({e.source}, {e.target})" for name, e in graph.edges.items())}
        for graph in graphs
    ]
    for number, shape in enumerate(shapes):
        if odd := shape ^ shapes[0]:
            raise UserError(
                f"graphs 0 and {number} differ in {listing(sorted(odd))}. Give all the same sets."
            )


def _edges(parts: Sequence[EdgeSet], starts: dict[str, Any], name: str) -> EdgeSet:
    first, sizes = parts[0], [*map(len, parts)]
    if weight := next((part.weight for part in parts if part.weight), None):
        parts = [part if part.weight else _weighted(part, weight) for part in parts]
    senders = np.concatenate([part.senders for part in parts])
    receivers = np.concatenate([part.receivers for part in parts])
    senders += np.repeat(starts[first.source], sizes)
    receivers += np.repeat(starts[first.target], sizes)
    fields = _contents(parts, name)
    edges = replace(first, senders=senders, receivers=receivers, weight=weight, ids=None, **fields)
    if any(part.listed is None for part in parts):
        return replace(edges, listed=None)
    # In a symmetric set, every added reverse follows every listed edge.
    added = np.concatenate([np.arange(len(part)) >= (part.listed or 0) for part in parts])
    order = np.argsort(added, kind="stable")
    ends = {"senders": senders[order], "receivers": receivers[order]}
    return edges.take(order, listed=int((~added).sum()), **ends)


def _weighted(edges: EdgeSet, weight: str) -> EdgeSet:
    return replace(edges, columns={weight: Column("number", np.ones(len(edges))), **edges.columns})


def _contents(parts: Sequence[Rows], name: str) -> dict[str, Any]:
    keys = dict.fromkeys(key for part in parts for key in part.columns)
    splits = [np.zeros(len(part)) if part.split is None else part.split for part in parts]
    return {
        "columns": {key: _column(parts, key) for key in keys},
        "features": _features([part for part in parts if len(part)] or parts[:1], name),
        "split": None if all(part.split is None for part in parts) else np.concatenate(splits),
    }


def _column(parts: Sequence[Rows], key: str) -> Column:
    """Give the pieces one kind and one numbering: each was typed by its own few cells."""
    pieces = [p.columns.get(key, Column("number", np.full(len(p), np.nan))) for p in parts]
    known = [piece for piece in pieces if not piece.blank.all()] or pieces
    kinds = {piece.kind for piece in known}
    kind = (
        kinds.pop() if len(kinds) == 1 else "number" if kinds == {"boolean", "number"} else "class"
    )
    labels = known[0].labels if kind == "boolean" else ()
    doubt = next((piece.doubt for piece in known if piece.doubt), None)
    pieces = [piece.as_kind(kind, key) for piece in pieces]
    if kind == "class":  # All at once: numbering each piece would take pieces × classes steps.
        cells = as_cells(np.concatenate([piece.spelled() for piece in pieces]))
        return replace(read_column(cells, Reading(kind="class")), doubt=doubt)
    return Column(kind, np.concatenate([piece.values for piece in pieces]), labels)


def _features(parts: Sequence[Rows], name: str) -> Any:
    matrices: list[Any] = [part.features for part in parts]
    widths = {0 if matrix is None else matrix.shape[1] for matrix in matrices}
    if len(widths) > 1:
        raise UserError(f"the features of {name!r} have the widths {sorted(widths)}. Give all one.")
    if any(map(sparse.issparse, matrices)):
        return sparse.vstack([*map(sparse.csr_array, matrices)], format="csr")
    return None if widths == {0} else np.vstack(matrices)
