"""The small graphs that checks run on. All have the same sets and widths."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ruleweave import Column, EdgeSet, Graph, NodeSet

NODES, TARGET, CLASSES = "paper", "topic", ("a", "b", "c")
RULES = "homophily: cites(X, Y) & topic(X, C) -> topic(Y, C)."


def irregular() -> Graph:
    """Return a directed graph with a loop, a repeated edge, and a node that only sends."""
    cites = [(0, 1), (1, 2), (2, 0), (0, 3), (0, 3), (3, 3), (4, 1), (5, 1), (2, 5), (3, 6)]
    return _graph(7, cites, [(1, 0), (6, 2), (5, 3)])


def small() -> Graph:
    return _graph(4, [(0, 1), (1, 0), (1, 2), (3, 2)], [(2, 3)])


def with_isolated_nodes() -> Graph:
    """Return a graph whose nodes 0, 3 and 6 have no edge. Nodes 3 and 4 have all-zero features."""
    graph = _graph(7, [(1, 2), (2, 1), (2, 4), (4, 5), (5, 5)], [(5, 1)])
    return graph.update(NODES, features=features(graph) * ~np.isin(range(7), (3, 4))[:, None])


def edgeless(size: int) -> Graph:
    return _graph(size, [], [])


def star() -> Graph:
    """Return a graph in which node 0 receives from more nodes than float16 can count."""
    graph = _graph(6000, [(leaf, 0) for leaf in range(1, 6000)], [])
    return graph.update(NODES, features=0.25 + 0.02 * features(graph))


def features(graph: Graph) -> NDArray[np.float32]:
    return np.asarray(graph.nodes[NODES].features, np.float32)


def shuffled(graph: Graph) -> tuple[Graph, NDArray[np.int64]]:
    """Reorder the nodes and the edges. Also return the old row of each new node."""
    random, nodes = np.random.default_rng(1), graph.nodes[NODES]
    order = random.permutation(len(nodes))
    new_row, edges = np.argsort(order), {}
    for name, old in graph.edges.items():
        rows = random.permutation(len(old))
        edges[name] = replace(
            old,
            senders=new_row[old.senders[rows]],
            receivers=new_row[old.receivers[rows]],
            features=np.asarray(old.features)[rows],
        )
    columns = {name: column.take(order) for name, column in nodes.columns.items()}
    moved = NodeSet(nodes.ids[order], columns=columns, features=features(graph)[order])
    return Graph({NODES: moved}, edges), order


def side_by_side(first: Graph, second: Graph) -> Graph:
    """Return the disjoint union, which is how several graphs make one batch."""
    states, shift = np.vstack([features(first), features(second)]), len(first.nodes[NODES])
    edges = {}
    for name, a in first.edges.items():
        b = second.edges[name]
        edges[name] = replace(
            a,
            senders=np.concatenate([a.senders, b.senders + shift]),
            receivers=np.concatenate([a.receivers, b.receivers + shift]),
            features=np.vstack([np.asarray(a.features), np.asarray(b.features)]),
        )
    return Graph({NODES: NodeSet(np.arange(len(states)), features=states)}, edges)


def _graph(size: int, cites: ArrayLike, answers: ArrayLike) -> Graph:
    random, edges = np.random.default_rng(size), {}
    for name, pairs in {"cites": cites, "answers": answers}.items():
        senders, receivers = np.asarray(pairs, np.int64).reshape(-1, 2).T
        values = random.normal(size=(len(senders), 2)).astype(np.float32)
        edges[name] = EdgeSet(NODES, NODES, senders, receivers, features=values)
    topics = Column("class", np.arange(size, dtype=np.float64) % len(CLASSES), CLASSES)
    states = random.normal(size=(size, 5)).astype(np.float32)
    nodes = NodeSet(np.arange(size), columns={TARGET: topics}, features=states)
    return Graph({NODES: nodes}, edges)
