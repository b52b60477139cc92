"""The solver `tsp.auto`: the best tour to be had in the time."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from time import monotonic

import numpy as np

from ruleweave.problems import TSP, Found, Search
from ruleweave_pointer.tours import library
from ruleweave_pointer.tours.constructions import curve, greedy
from ruleweave_pointer.tours.polish import polish
from ruleweave_pointer.tours.weights import levelled

ENUMERABLE, TINY = 8, 30
"""Up to so many cities, every tour is tried; and a proof is quick enough to need no bound."""
PROVABLE, PROOF_SECONDS = 150, 2.0
"""Up to so many cities, so much time goes on a proof, during which Ctrl-C may have to wait."""
SLOW_TABLE = 4000
"""From so many cities, quick tours come first, in case of a short limit or an early Ctrl-C."""


def solve(problem: TSP, search: Search, threads: int | None = None) -> Iterator[Found]:
    """Prove a small tour optimal. Search by fast-tsp where its table serves, or else by polish."""
    problem = levelled(problem)
    if (n := len(problem)) <= ENUMERABLE:
        tours = np.array([(0, *rest) for rest in permutations(range(1, n))])
        yield Found(tours[problem.lengths(tours).argmin()], "optimal", "exact")
        return
    best = Found(curve(problem), method="curve")

    def kept(tours: Iterator[Found]) -> Iterator[Found]:
        nonlocal best
        for found in tours:
            best = min(best, found, key=lambda each: float(problem.lengths(each.answer)))
            yield found

    if n >= SLOW_TABLE:
        yield best
        yield from kept(greedy(problem, search))
    if (table := library.rounded_table(problem, search)) is not None:
        yield from kept(library.longer_and_longer(table, search.part(1, n / 5000), threads))
    elif n < SLOW_TABLE:
        yield from kept(greedy(problem, search))
    if n <= PROVABLE:
        # SciPy takes half a second to import, so only the work that needs it pays.
        from ruleweave_pointer.tours.proof import shortest

        most = PROOF_SECONDS if n > TINY else np.inf
        brief = Search(monotonic() + np.clip(search.remaining / 2, 0.1, most))
        if (tour := shortest(problem, best.answer, brief)) is not None:
            yield Found(tour, "optimal", "exact")
            return
    if table is not None:
        mixed = search.remaining > 3 and _is_clustered(problem, best)
        part = search.part(0.3 if mixed else 1)
        yield from kept(library.longer_and_longer(table, part, threads))
        if not mixed:
            return
    for found in polish(problem, replace(search, start=best.answer)):
        yield replace(found, method=f"{best.method}+polish")


def _is_clustered(problem: TSP, found: Found) -> bool:
    """Tell whether long edges make up much of a tour. fast-tsp is slow to rearrange those."""
    edges = problem.distances(found.answer, np.roll(found.answer, -1))
    return bool(edges[edges > 6 * edges.mean()].sum() > 0.1 * edges.sum())
