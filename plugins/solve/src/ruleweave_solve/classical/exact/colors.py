"""The chromatic number, from below: a clique, and then one refuted number after another."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, count

import numpy as np
from numpy.typing import NDArray

from ruleweave.problems import Clique, Coloring, Found, Search, SimpleGraph
from ruleweave_solve.classical import repair
from ruleweave_solve.classical.clock import OutOfTime
from ruleweave_solve.classical.exact import sets
from ruleweave_solve.classical.exact.oracle import oracle, truths
from ruleweave_solve.classical.record import Bound

MOST_CLAUSES = 5_000_000
ORDERED = 24
"""Among so many vertices, the colours must first appear in order."""


def prove(problem: Coloring, search: Search) -> Iterator[Found | Bound]:
    graph = problem.graph
    clique = repair.clique(graph)
    yield Bound(clique.sum())
    with suppress(OutOfTime):
        for found in sets.clique(Clique(graph), replace(search.part(0.3), start=clique)):
            if isinstance(found, Found):
                yield Bound((clique := found.answer).sum())
    for colors in count(int(max(clique.sum(), min(search.target or 0, graph.nodes)))):
        if colors * len(graph.edges) > MOST_CLAUSES:
            return
        solver = oracle("cadical195", _clauses(graph, colors, np.flatnonzero(clique)), search)
        if solver.solve_limited():
            yield Found(
                truths(solver.get_model(), graph.nodes * colors).reshape(-1, colors).argmax(axis=1)
            )
            return
        yield Bound(colors + 1)


def _clauses(graph: SimpleGraph, colors: int, clique: NDArray[np.int64]) -> Iterator[list[int]]:
    """Say that so many colours suffice, and break their symmetry."""
    has = np.arange(graph.nodes * colors).reshape(-1, colors) + 1
    yield from has.tolist()
    yield from has[clique, np.arange(len(clique)), None].tolist()
    for column in has.T:
        yield from (-column[graph.edges]).tolist()
    others = np.argsort(-graph.degrees, kind="stable")
    rows = has[others[~np.isin(others, clique)][:ORDERED], len(clique) :].tolist()
    for at, row in enumerate(rows):
        yield from ([-one, -other] for one, other in combinations(row, 2))
        for color in range(1, len(row)):
            yield [-row[color], *(earlier[color - 1] for earlier in rows[:at])]
