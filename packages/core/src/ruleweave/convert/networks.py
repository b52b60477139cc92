"""To and from networkx."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ruleweave.convert.attributes import from_attributes, to_attributes
from ruleweave.convert.simple import simple_graph, simple_sets
from ruleweave.errors import UserError
from ruleweave.graph.column import Kind
from ruleweave.graph.graph import EdgeSet, Graph, NodeSet, Rows
from ruleweave.io.columns import Reading
from ruleweave.names import find_name


def from_networkx(
    network: nx.Graph,
    *,
    weight: str | None = "weight",
    types: Mapping[str, Kind] | None = None,
    node_set: str = "node",
    edge_set: str = "edge",
) -> Graph:
    """Convert a graph of any of the four classes. An undirected one becomes symmetric."""
    nodes, edges = network_sets(network, "networkx", node_set, weight, Reading(), types or {})
    return simple_graph(nodes, edges, edge_set, weight, not network.is_directed())


def to_networkx(graph: Graph, edge_set: str | None = None) -> nx.Graph:
    """Return the simplest of the four classes that loses no edge. A blank is no attribute."""
    nodes, edges = simple_sets(graph, edge_set)
    # Where the user listed both directions of an edge, each may have its own attributes.
    loops = (edges.senders == edges.receivers)[: edges.listed].sum()
    undirected = edges.listed is not None and len(edges) == 2 * edges.listed - loops
    kept = slice(edges.listed if undirected else None)
    ends = np.stack([edges.senders[kept], edges.receivers[kept]]).astype(np.int64)
    low, high = np.sort(ends, axis=0) if undirected else ends
    classes = (nx.Graph, nx.MultiGraph) if undirected else (nx.DiGraph, nx.MultiDiGraph)
    network = classes[pd.Index(low * len(nodes) + high).has_duplicates]()
    network.add_nodes_from(zip(nodes.ids, _records(nodes), strict=True))
    network.add_edges_from(zip(*nodes.ids[ends], _records(edges)[kept], strict=True))
    return network


def network_sets(
    network: nx.Graph,
    origin: str,
    name: str,
    weight: str | None,
    reading: Reading,
    types: Mapping[str, Kind],
) -> tuple[NodeSet, EdgeSet]:
    """Return a network's nodes, and its edges in the direction in which it lists them."""
    ids = [*map(str, network)]
    if len(set(ids)) < len(ids):
        twice = Counter(ids).most_common(1)[0][0]
        raise UserError(f"{origin}: two nodes are both spelt {twice!r}. Rename one.")
    rows = {node: row for row, node in enumerate(network)}
    links = [*iter(network.edges(data=True))]  # Asking a view its length walks it once more.
    senders, receivers = np.array([(rows[a], rows[b]) for a, b, _ in links]).reshape(-1, 2).T
    nodes = _frame([own for _, own in network.nodes(data=True)], network.graph.get("node_default"))
    edges = _frame([own for *_, own in links], network.graph.get("edge_default"))
    if weight and (key := find_name(weight, edges.columns)):
        edges[key] = edges[key].fillna(1)  # As in networkx, an edge that has no weight weighs 1.
    of_nodes = replace(reading, where=lambda row: f"{origin}, node {ids[row]!r}")
    of_edges = replace(reading, where=lambda row: f"{origin}, edge {links[row][:2]}")
    return (
        NodeSet(np.array(ids, object), **from_attributes(nodes, origin, of_nodes, types)),
        EdgeSet(name, name, senders, receivers, **from_attributes(edges, origin, of_edges, types)),
    )


def _frame(records: Sequence[Mapping[Any, Any]], defaults: Mapping[str, Any] | None) -> Any:
    flat = [dict(_flat({**(defaults or {}), **record})) for record in records]
    # As objects, because a blank would turn long whole numbers into rounded floats.
    return pd.DataFrame(flat, index=pd.RangeIndex(len(flat)), dtype=object)


def _flat(record: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}_")
        else:
            yield f"{prefix}{key}", value


def _records(rows: Rows) -> list[dict[str, Any]]:
    records = to_attributes(rows).to_dict("records") or [{}] * len(rows)
    return [{k: v for k, v in record.items() if pd.isna(v) is not True} for record in records]
