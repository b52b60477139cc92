import re
from itertools import combinations, permutations

import numpy as np
import pytest

import ruleweave as rw
from ruleweave.plugins import Component, Registry
from ruleweave.problems import TSP, Found, WrongAnswer, fixed, solving

TOURS = np.array([(0, *rest) for rest in permutations(range(1, 6))])
BOX = "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n7 0 0\n3 3 0\n5 3 4\n9 0 4\n"


def edges(tour):
    return set(map(frozenset, zip(tour, np.roll(tour, 1), strict=True)))


@pytest.fixture(autouse=True)
def solvers(monkeypatch):
    """Neither knows of fixed edges."""

    def exact(problem, search):
        tours = np.array([*permutations(range(len(problem)))])
        yield Found(tours[problem.lengths(tours).argmin()], "optimal")

    def blind(problem, search):
        yield Found(np.random.default_rng(search.seed).permutation(len(problem)))

    registry = Registry()
    for name, solver in {"auto": exact, "blind": blind}.items():
        registry.register(Component("solver", f"tsp.{name}", "", solver))
    monkeypatch.setattr(solving, "installed", lambda: registry)


def test_the_tour_is_the_shortest_of_those_with_the_edges_or_there_is_none():
    rng, pairs, used = np.random.default_rng(0), [*combinations(range(6), 2)], [*map(edges, TOURS)]
    sets = [rng.permutation(pairs)[: 1 + at % 5].tolist() for at in range(100)]
    for seed, chosen in enumerate([*sets, [(at, (at + 1) % 6) for at in range(6)]]):
        upper, wanted = np.triu(rng.choice([0, 1, 2, 50], (6, 6)), 1), set(map(frozenset, chosen))
        table, allowed = upper + upper.T, TOURS[[wanted <= each for each in used]]
        if not len(allowed):
            with pytest.raises(rw.UserError, match="fixed edges"):
                TSP(weights=table, fixed=chosen)
            continue
        problem = TSP(weights=table, fixed=chosen)
        least = table[allowed, np.roll(allowed, 1, 1)].sum(1).min()
        best = rw.solve("tsp", problem, time=600)
        assert (best.status, best.objective) == ("optimal" if least else "feasible", least)
        assert wanted <= edges(best.answer)
        assert wanted <= edges(rw.solve("tsp", problem, method="blind", seed=seed).answer)


def test_a_file_names_the_edges_by_its_own_ids_and_a_target_is_a_true_length():
    problem = rw.problems.read("tsp", f"FIXED_EDGES_SECTION\n5 7\n7 5\n-1\n{BOX}")
    assert str(problem) == "4 cities, EUC_2D, 1 fixed edge"
    assert rw.solve("tsp", problem, target=16).solution == [7, 3, 9, 5]  # 3 + 5 + 3 + 5.
    assert rw.solve("tsp", problem, target=15).status == "infeasible"
    with pytest.raises(WrongAnswer, match="lacks the fixed edge from 7 to 5"):
        problem.verify([0, 1, 2, 3])


def test_a_proof_is_not_trusted_where_the_toll_drowns_the_distances():
    table = np.ones((5, 5))
    table[0, 1] = table[1, 0] = 1e30
    assert rw.solve("tsp", TSP(weights=table, fixed=[(2, 3)])).status == "feasible"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("7 3", ":8: the section needs pairs of cities, and then -1"),
        ("7 3\n5 -1", ":8: the section needs pairs"),
        ("7 3\n5 1\n-1", ":10: 1 is no city"),
        ("7 7\n-1", ":9: 7 is joined to itself"),
        ("7 3\n7 5\n9 7\n-1", ":8: the city 7 has over two fixed edges"),
        ("7 3\n3 5\n5 7\n-1", ":8: the fixed edges from the city 7 lead back to it"),
    ],
)
def test_a_fault_in_the_section_is_named_with_its_line(rows, message):
    with pytest.raises(rw.UserError, match=re.escape(message)):
        rw.problems.read("tsp", f"{BOX}FIXED_EDGES_SECTION\n{rows}")


def test_a_section_may_be_empty():
    assert rw.solve("tsp", f"{BOX}FIXED_EDGES_SECTION\n-1").objective == 14


@pytest.mark.parametrize("pairs", [[(0, 3)], [(-1, 0)], [(1, 1)], [(0, 1.5)], [0, 1], ["ab"]])
def test_an_edge_is_two_positions(pairs):
    with pytest.raises(rw.UserError, match="two different positions from 0 to 2"):
        TSP(np.eye(3), fixed=pairs)


def test_too_large_a_table_is_refused(monkeypatch):
    monkeypatch.setattr(fixed, "MOST_CITIES", 2)
    with pytest.raises(rw.UserError, match="there may be 2 cities, and there are 3"):
        rw.solve("tsp", TSP(np.eye(3), fixed=[(0, 1)]))
