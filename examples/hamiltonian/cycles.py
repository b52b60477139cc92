"""Exact labels: a cycle through every vertex, or the certainty that there is none."""

from itertools import combinations, compress

import networkx as nx
from pysat.solvers import Solver


def hamiltonian_cycle(graph: nx.Graph) -> list[int] | None:
    """Let a SAT solver give each vertex a successor, and forbid short cycles as they turn up.

    There is no time limit, so `None` always means that the graph has no such cycle.
    """
    if len(graph) < 3 or not nx.is_biconnected(graph):
        return None
    arcs = {arc: number for number, arc in enumerate(graph.to_directed(as_view=True).edges, 1)}
    with Solver(bootstrap_with=[[-arcs[u, v], -arcs[v, u]] for u, v in graph.edges]) as solver:
        for u, others in graph.adjacency():
            for choice in [arcs[u, v] for v in others], [arcs[v, u] for v in others]:
                solver.append_formula([choice, *([-a, -b] for a, b in combinations(choice, 2))])
        while solver.solve():
            chosen = nx.DiGraph(compress(arcs, (literal > 0 for literal in solver.get_model())))
            cycles = [*nx.weakly_connected_components(chosen)]
            if len(cycles) == 1:
                return [*nx.dfs_preorder_nodes(chosen)]
            for cycle in cycles:  # A tour must leave these vertices, and enter them.
                border = [*nx.edge_boundary(graph, cycle)]
                solver.add_clause([arcs[u, v] for u, v in border])
                solver.add_clause([arcs[v, u] for u, v in border])
    return None
