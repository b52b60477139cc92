"""Applying rules once to facts."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from ruleweave_kg.mining.kernels import Kernel
from ruleweave_kg.mining.links import NONE, Floats, Ints, Links, Sparse
from ruleweave_kg.mining.members import members
from ruleweave_kg.mining.spreading import ALLOWANCE, spread
from ruleweave_kg.mining.table import Table, flipped
from ruleweave_kg.mining.walks import Reached, walk

_walk = Kernel(walk)


class Evidence:
    """Adds up the weights of the rules that lead from a query to each entity."""

    def __init__(self, table: Table, weights: Floats, links: Links) -> None:
        self.table, self.links, named = table, links, table["value"] != NONE
        paths = np.r_[table[~named], flipped(table[~named], links)]
        order = np.argsort(paths["head"], kind="stable")
        self._paths, self._path_weights = paths[order], np.tile(weights[~named], 2)[order]
        self._spans = np.searchsorted(self._paths["head"], np.arange(links.width + 1))
        self._named, self._named_weights = table[named], weights[named]
        self._members, self._bodies = members(self._named, links)
        self._satisfied = self._members.T.tocsr()

    def of(self, entities: Ints, steps: Ints) -> Sparse:
        """Return [queries, entities]."""
        spans = np.c_[self._spans[steps], self._spans[steps + 1]]
        total = spread(self.links, entities, spans, self._paths, self._path_weights)
        if not len(self._named):
            return total
        heads, values, width = self._named["head"], self._named["value"], self.links.width
        # The query's entity is a rule's X, and its constant the answer.
        queries, bodies = self._satisfied[entities].nonzero()
        at, rules = _matches(
            bodies * np.int64(width) + steps[queries], self._bodies * width + heads
        )
        total += sparse.csr_array(
            (self._named_weights[rules], (queries[at], values[rules])), total.shape
        )
        # The query's entity is a rule's constant, and every X an answer.
        at, rules = _matches(entities * width + self.links.inverse(steps), values * width + heads)
        cells = self._named_weights[rules], (at, self._bodies[rules])
        return total + sparse.csr_array(cells, (len(steps), self._members.shape[0])) @ self._members

    def proofs(self, head: int, relation: int, tail: int) -> Iterator[tuple[int, list[int]]]:
        """Yield each rule that predicts a triple, with the entities along one way that it does."""
        table, reached = self.table, Reached.empty(self.links.size)
        forward = (table["head"] == relation) & np.isin(table["value"], (NONE, tail))
        backward = (table["head"] == relation + self.links.width // 2) & (table["value"] == head)
        for rule in np.flatnonzero(forward | backward).tolist():
            row, start = table[rule], head if forward[rule] else tail
            path, apart = row["path"].copy(), int(row["apart"])
            count, _ = _walk(self.links, self.links.edges, start, path, apart, reached, ALLOWANCE)
            ends = reached.ends[:count]
            reached.ways[ends[:, 0]] = 0
            goal = tail if row["value"] == NONE else row["end"]
            for end, *stops in ends[(ends[:, 0] == goal) | (goal == NONE)][:1].tolist():
                yield rule, [start, *stops[: (path != NONE).sum() - 1], end]


def _matches(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Return the positions of every two equal keys."""
    order = np.argsort(right, kind="stable")
    firsts, stops = np.searchsorted(right[order], [left, left + 1])
    at = np.repeat(np.arange(len(left)), stops - firsts)
    return at, order[np.arange(len(at)) + (stops - np.cumsum(stops - firsts))[at]]
