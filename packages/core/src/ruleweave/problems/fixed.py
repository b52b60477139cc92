"""Edges that every tour must use, kept in such a way that no solver needs to know of them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruleweave.errors import UserError
from ruleweave.problems.solver import Found, Search
from ruleweave.problems.tsp import TSP

MOST_CITIES = 5000
"""The solver is given a table of all the distances, which then takes 200 MB."""
_RESOLVED = 1e4
"""A toll of more times the length may hide differences between tours, and so spoil a proof."""


def with_fixed_edges(
    solve: Callable[[TSP, Search], Iterator[Found]], problem: TSP, search: Search
) -> Iterator[Found]:
    """Solve a problem in which fixed edges are free, and other edges pay a toll at their cities.

    All tours with the fixed edges pay alike. One that lacks such an edge pays two tolls more, but
    could take it in for two new edges. So with a toll above any distance, a shortest tour has
    them all. A tour that is not so good is mended.
    """
    if (n := len(problem)) > MOST_CITIES:
        raise UserError(
            f"with fixed edges there may be {MOST_CITIES:,} cities, and there are {n:,}. "
            "Delete the fixed edges, or solve the cities in parts."
        )
    cities, (a, b) = np.arange(n), problem.fixed.T
    table = np.array([problem.distances(city, cities) for city in cities])
    toll = 2 * table.max()
    dues = toll * np.isin(cities, problem.fixed)
    table += dues[:, None] + dues
    table[a, b] = table[b, a] = 0
    tolled, paths = TSP(problem.plane(), weights=table), problem.fixed_paths()
    for found in solve(tolled, replace(search, target=None)):
        # Anything else is for the verifier to judge.
        if isinstance(found, Found) and problem.is_tour(found.answer):
            tour = np.asarray(found.answer)
            tour = _mended(tour, paths) if len(problem.lacking(tour)) else tour
            doubtful = found.status == "optimal" and toll > _RESOLVED * problem.verify(tour)
            found = Found(tour, "feasible" if doubtful else found.status, found.method)
        yield found


def _mended(tour: NDArray[Any], paths: list[list[int]]) -> NDArray[Any]:
    """Follow each fixed path from the end that the tour reaches first."""
    place, step = tour.argsort(), np.zeros(len(tour))
    for path in paths:
        way = path if place[path[0]] < place[path[-1]] else path[::-1]
        place[way], step[way] = place[way[0]], np.arange(len(way))
    return np.lexsort((step, place))
