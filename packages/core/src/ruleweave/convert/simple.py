"""The shape that other libraries know: one node set, and one set of edges among its nodes."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ruleweave.errors import UserError, listing, suggest
from ruleweave.graph.graph import EdgeSet, Graph, NodeSet
from ruleweave.graph.roles import check_roles
from ruleweave.names import find_name


def simple_graph(
    nodes: NodeSet, edges: EdgeSet, edge_set: str, weight: str | None, symmetric: bool
) -> Graph:
    """Join the two sets. Edges need not have the column `weight`, but must have any other named."""
    found = find_name(weight, edges.columns) if weight else None
    if found:
        numbers = edges.columns[found].as_kind("number", found)
        edges = replace(edges, weight=found, columns={**edges.columns, found: numbers})
    elif weight and weight != "weight":
        hint = suggest(weight, edges.columns)
        raise UserError(f"the edges have no column {weight!r} for `weight`.{hint}")
    graph = Graph({edges.source: nodes}, {edge_set: edges.symmetric() if symmetric else edges})
    check_roles(graph, edge_set)
    return graph


def simple_sets(graph: Graph, edge_set: str | None) -> tuple[NodeSet, EdgeSet]:
    """Return the named edge set, or the only one that does not pool, after its nodes."""
    if edge_set is None:
        names = [name for name, edges in graph.edges.items() if not edges.pool]
        parts = [edges.source for edges in graph.edges.values()] or [*graph.nodes]
        if not names and len(parts) == 1:
            none = np.zeros(0, np.int64)
            return graph.nodes[parts[0]], EdgeSet(parts[0], parts[0], none, none)
        if len(names) != 1:
            raise UserError(f"the graph has the sets {listing(graph.sets)}. Give an `edge_set`.")
        (edge_set,) = names
    if (edges := graph.edges.get(edge_set)) is None:
        raise UserError(f"the graph has no edge set {edge_set!r}.{suggest(edge_set, graph.edges)}")
    if edges.source != edges.target:
        raise UserError(
            f"{edge_set!r} goes from {edges.source!r} to {edges.target!r}. Choose an `edge_set` "
            "within one node set, or use its `senders` and `receivers`."
        )
    return graph.nodes[edges.source], edges


def weights(edges: EdgeSet) -> NDArray[np.float64]:
    if edges.weight is None:
        return np.ones(len(edges))
    return edges.columns[edges.weight].as_kind("number", edges.weight).values
