"""To and from a pandas DataFrame of nodes and one of edges."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ruleweave.convert.attributes import from_attributes, to_attributes
from ruleweave.convert.simple import simple_graph, simple_sets
from ruleweave.errors import UserError, listing
from ruleweave.graph.column import Kind
from ruleweave.graph.graph import EdgeSet, Graph, NodeSet
from ruleweave.io.columns import Reading
from ruleweave.io.ids import end_rows, mentioned, unique_ids
from ruleweave.io.table import Table, by_name
from ruleweave.io.text import as_cells


def from_pandas(
    nodes: pd.DataFrame | None = None,
    edges: pd.DataFrame | None = None,
    *,
    id: str = "id",
    source: str = "source",
    target: str = "target",
    weight: str | None = "weight",
    symmetric: bool = False,
    types: Mapping[str, Kind] | None = None,
    node_set: str = "node",
    edge_set: str = "edge",
) -> Graph:
    """Build a graph. Nodes are named by their column `id`, or by their index if they lack one.

    Without `nodes`, the nodes are those that the edges mention.
    """
    edges = pd.DataFrame({source: [], target: []}) if edges is None else edges
    ends, edges = _keys(edges, "DataFrame 'edges'", source=source, target=target)
    if nodes is None:
        nodes = pd.DataFrame(index=mentioned(ends)[0])
    if id == "id" and id not in nodes:
        nodes = nodes.assign(id=nodes.index.to_flat_index())
    ids, nodes = _keys(nodes, "DataFrame 'nodes'", id=id)

    def contents(frame: pd.DataFrame, keys: Table) -> dict[str, Any]:
        return from_attributes(frame, keys.origin, Reading(where=keys.where), types or {})

    known = NodeSet(unique_ids(ids, *ids.columns), **contents(nodes, ids))
    senders, receivers = (end_rows(ends, end, node_set, known) for end in ends.columns)
    links = EdgeSet(node_set, node_set, senders, receivers, **contents(edges, ends))
    return simple_graph(known, links, edge_set, weight, symmetric)


def to_pandas(graph: Graph, edge_set: str | None = None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the nodes, with a column `id`, and the directed edges, with `source` and `target`."""
    nodes, edges = simple_sets(graph, edge_set)
    ends = {"source": nodes.ids[edges.senders], "target": nodes.ids[edges.receivers]}
    return _keyed(to_attributes(nodes), id=nodes.ids), _keyed(to_attributes(edges), **ends)


def _keys(frame: pd.DataFrame, origin: str, **keys: str) -> tuple[Table, pd.DataFrame]:
    """Part a frame's key columns from its others."""
    frame = frame.rename(columns=str)
    whole = Table(origin, by_name(frame.columns, [cells for _, cells in frame.items()], origin))
    names = [whole.find(str(name), option) for option, name in keys.items()]
    columns = by_name(names, [as_cells(frame[name]) for name in names], origin)
    return Table(origin, columns), frame.drop(columns=names)


def _keyed(frame: pd.DataFrame, **keys: Any) -> pd.DataFrame:
    if taken := [name for name in keys if name in frame]:
        raise UserError(f"the column {listing(taken)} would hide the ids. Rename it.")
    return pd.concat([pd.DataFrame(keys, dtype=str), frame], axis="columns")
