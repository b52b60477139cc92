"""A collection of small graphs, such as molecules, taken a few at a time."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ruleweave import Graph, Schema
from ruleweave.graph import transforms
from ruleweave.graph.graph import Matrix
from ruleweave.graph.predictions import Predictions

PIECE = 2**15
"""About the most nodes that are predicted at once."""

Rows = Mapping[str, NDArray[np.integer]]
"""Some rows of each target, by its key."""


def is_collection(graph: Graph) -> bool:
    return any(edges.pool for edges in graph.edges.values())


def small_graphs(graph: Graph, schema: Schema, rows: Rows | None = None) -> Matrix:
    """Return a sparse [small graphs, nodes]: all, or those that hold some of `rows`."""
    found = transforms.components(transforms.edge_groups(graph, [*graph.edges]))
    if rows is None:
        return found
    wanted = np.zeros(found.shape[1], bool)
    for target in (each for each in schema.targets if each.key in rows):
        wanted[_anchors(graph, target.set)[rows[target.key]]] = True
    return found[found @ wanted]


def dealt(members: Matrix, count: int, seed: int) -> Matrix:
    """Deal small graphs into a sparse [count, nodes], by size, so that little padding is needed."""
    order = np.random.default_rng(seed).permutation(members.shape[0])
    order = order[np.argsort(-members.sum(axis=1)[order], kind="stable")]
    turn, seat = np.divmod(np.argsort(order), count)
    return transforms.grouping(np.where(turn % 2, count - 1 - seat, seat)) @ members


class Pieces:
    """Some small graphs of a collection, as a few `graphs` of bounded size."""

    def __init__(self, graph: Graph, schema: Schema, rows: Rows | None = None) -> None:
        members = small_graphs(graph, schema, rows)
        groups = dealt(members, min(-(-members.nnz // PIECE), members.shape[0]), 0)
        self.graphs = transforms.subgraphs(graph, groups)
        columns = sparse.csc_array(groups)
        self._owners = {t: columns[:, _anchors(graph, t.set)].tocsr() for t in schema.targets}

    def joined(self, found: Iterable[Predictions]) -> Predictions:
        """Put the predictions for each of `graphs` in their places. Other rows get zeros."""
        whole = {
            t.key: np.zeros((own.shape[1], t.width), np.float32) for t, own in self._owners.items()
        }
        for number, predictions in enumerate(found):
            for target, own in self._owners.items():
                rows = np.sort(own.indices[own.indptr[number] : own.indptr[number + 1]])
                whole[target.key][rows] = predictions[target.key]
        return whole


def _anchors(graph: Graph, name: str) -> NDArray[np.int32]:
    """Return a node for each row of a set: itself, or an edge's sender."""
    places = transforms.node_rows(graph)
    return places[name] if name in places else places[(e := graph.edges[name]).source][e.senders]
