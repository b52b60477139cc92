"""Choosing rules: one that is among the best few for no fact is redundant."""

import numpy as np

from ruleweave_kg.mining.kernels import Kernel
from ruleweave_kg.mining.links import NONE, Floats, Ints, Links
from ruleweave_kg.mining.rule import smoothed
from ruleweave_kg.mining.table import Table, rows

_DEPTH = 10
"""Rules noted for each fact. The later ones stand in where the first lacks a fact that it needs."""
_CELLS = 20_000_000
"""Rules noted over all facts, which lowers the depth for the largest bases."""


class Cover:
    """For each fact, the most confident of the rules offered so far that predict it."""

    def __init__(self, links: Links) -> None:
        steps, targets = links.edges.steps, links.edges.targets
        forward = steps < links.width // 2
        # Sorted by their other end, the edges stand where their inverses do.
        twins = np.lexsort((links.inverse(steps), targets))
        numbers = np.cumsum(forward) - 1
        self._facts = np.where(forward, numbers, numbers[twins])
        size = int(forward.sum())
        shape = size, int(np.clip(_CELLS // max(size, 1), 2, _DEPTH))
        self._confidences, self._rules = np.zeros(shape, np.float32), np.full(shape, NONE, np.int32)
        self._links, self._tables, self._offered = links, [rows(0)], 0

    def best(self, edges: Ints) -> Floats:
        """Return the highest confidence so far for the fact of each edge."""
        return np.asarray(self._confidences[self._facts[edges], 0], np.float64)

    def offer(self, table: Table, edges: Ints, which: Ints) -> None:
        """Note that the rule in row `which[i]`, unless that is `NONE`, predicts `edges[i]`."""
        confidences = smoothed(table["support"], table["predictions"]).astype(np.float32)
        noted = self._offered, self._confidences, self._rules
        if _insert(self._links, self._facts, edges, which, confidences, *noted):
            self._tables.append(table)
            self._offered += len(table)

    def chosen(self, most: int) -> tuple[Table, int]:
        """Return the rules with the most credit, and how many more had some.

        A rule earns 1 for each fact for which it is the best, 1/2 where it is second, and so on.
        """
        credit = np.zeros(self._offered + 1)
        for place, rules in enumerate(self._rules.T, start=1):
            credit += np.bincount(rules + 1, minlength=len(credit)) / place
        useful = int(np.count_nonzero(credit[1:]))
        order = np.argsort(-credit[1:], kind="stable")[: min(most, useful)]
        return np.concatenate(self._tables)[order], useful - len(order)


@Kernel
def _insert(
    facts: Ints, edges: Ints, which: Ints, offered: Floats, first: int, best: Floats, rules: Ints
) -> bool:
    changed = False
    for at in range(len(edges)):
        fact, place = facts[edges[at]], best.shape[1] - 1
        if which[at] == NONE or offered[which[at]] <= best[fact, place]:
            continue
        while place and best[fact, place - 1] < offered[which[at]]:
            best[fact, place], rules[fact, place] = best[fact, place - 1], rules[fact, place - 1]
            place -= 1
        best[fact, place], rules[fact, place], changed = offered[which[at]], first + which[at], True
    return changed
