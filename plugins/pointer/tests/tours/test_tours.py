import json
import math
import subprocess
import sys
from itertools import permutations

import numpy as np
import pytest

import ruleweave as rw
from ruleweave.problems import TSP, Search
from ruleweave.problems.distances import METRICS
from ruleweave_pointer.tours import chain, components, library
from ruleweave_pointer.tours.constructions import curve
from ruleweave_pointer.tours.kernels import distance
from ruleweave_pointer.tours.labels import shortest_tours
from ruleweave_pointer.tours.polish import polish
from ruleweave_pointer.tours.proof import shortest
from ruleweave_pointer.tours.space import space_of
from ruleweave_pointer.tours.weights import levelled
from ruleweave_testing import parametrize_with_checks

AMPLE = 3600
FOREVER = Search(math.inf)


def points(count, seed=0, axes=2):
    return np.random.default_rng(seed).random((count, axes))


def table(count, seed, top=100):
    upper = np.triu(np.random.default_rng(seed).integers(top, size=(count, count)))
    return upper + upper.T


def ring(count):
    angles = np.random.default_rng(0).permutation(count) * 2 * np.pi / count
    return np.column_stack([np.cos(angles), np.sin(angles)]), 2 * count * np.sin(np.pi / count)


def by_enumeration(problem):
    return problem.lengths([(0, *rest) for rest in permutations(range(1, len(problem)))]).min()


def polished(problem, start=None):
    start = np.arange(len(problem)) if start is None else start
    return [problem.verify(found.answer) for found in polish(problem, Search(math.inf, 0, start))]


@parametrize_with_checks(*components.COMPONENTS)
def test_conformance(check):
    check()


@pytest.mark.parametrize("count", range(1, 9))
def test_optimal_means_what_enumeration_finds(count):
    for seed in range(4):
        forbidden = np.where(table(count, seed + 9) < 30, 1e15, table(count, seed))
        for problem in (
            TSP(points(count, seed)),
            TSP(weights=table(count, seed)),
            TSP(weights=forbidden),
        ):
            result = rw.solve("tsp", problem, time=AMPLE)
            assert (result.status, result.method) == ("optimal", "exact")
            assert result.objective == pytest.approx(by_enumeration(problem), rel=1e-9)
            if count > 2:
                proved = shortest(problem, np.arange(count), FOREVER)
                assert problem.verify(proved) == pytest.approx(result.objective, rel=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_the_proof_from_a_bad_tour_agrees_with_held_karp(seed):
    for problem in (TSP(points(15, seed) * 999, "EUC_2D"), TSP(weights=table(15, seed, 9))):
        whole = problem.distances(np.arange(15)[:, None], np.arange(15)).astype(int)
        best = problem.verify(library.fast_tsp.solve_tsp_exact(whole))
        assert problem.verify(shortest(problem, np.arange(15), FOREVER)) == best


@pytest.mark.parametrize("seed", range(3))
def test_a_toll_or_a_penalty_does_not_hide_the_last_unit(seed):
    tolled, barred = table(9, seed) + 1e14, table(9, seed).astype(float)
    barred[0, 2:] = barred[2:, 0] = 1e14  # Every tour must take one of these.
    for problem in (TSP(weights=tolled), TSP(weights=barred)):
        result = rw.solve("tsp", problem, time=AMPLE)
        assert (result.status, result.objective) == ("optimal", by_enumeration(problem))


def test_whole_lengths_that_the_tolerances_cannot_tell_apart_are_not_called_optimal():
    problem = TSP([*points(8) * 50, [1e13, 0]], "EUC_2D")
    assert shortest(problem, np.arange(9), FOREVER) is None


@pytest.mark.parametrize("seed", range(20))
def test_levelling_keeps_the_order_of_all_tours(seed):
    toll, top = (0, 1000)[seed % 2], (1, 2, 9)[seed % 3]
    problem = TSP(weights=np.where(table(6, seed + 50) < 40, 1e9, table(6, seed, top) + toll))
    tours = [(0, *rest) for rest in permutations(range(1, 6))]
    old, new = (each.lengths(tours) for each in (problem, levelled(problem)))
    assert new.max() < 1000
    assert np.array_equal(np.sign(old[:, None] - old), np.sign(new[:, None] - new))


@pytest.mark.parametrize("method", ["auto", "greedy"])
def test_search_sees_past_a_toll_and_a_penalty(method):
    circle, length = ring(160)
    gaps = np.linalg.norm(circle[:, None] - circle, axis=2)
    problem = TSP(weights=np.where(gaps > 1, 1e30, gaps + 1e6))
    result = rw.solve("tsp", problem, method=method, time=AMPLE)
    assert result.objective - 160e6 == pytest.approx(length, rel=1e-6)


def test_without_time_there_is_no_proof():
    assert shortest(TSP(points(60)), np.arange(60), Search(0)) is None
    hurried = rw.solve("tsp", points(60), time=1e-9)
    assert (hurried.status, hurried.answer.shape) == ("feasible", (60,))


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-200, 0), (1e120, 0), (1e-3, 5e6)])
def test_scale_and_offset_do_not_matter(scale, offset):
    circle, length = ring(30)
    problem = TSP(circle * scale + offset)
    for found in (rw.solve("tsp", problem, time=AMPLE).objective, polished(problem)[-1]):
        assert found / scale == pytest.approx(length, rel=1e-5)


def test_sixteen_bits_are_not_used_where_they_would_blur_a_cluster():
    circle, length = ring(160)
    assert library.rounded_table(TSP(circle), FOREVER) is not None
    result = rw.solve("tsp", [*circle, [1e7, 0]], time=AMPLE)
    assert (result.status, result.method.endswith("+polish")) == ("feasible", True)
    assert result.objective == pytest.approx(length + 2 * (1e7 - 1), abs=0.05)


def test_whole_distances_reach_fast_tsp_in_proportion():
    problem = TSP(weights=table(300, 0))
    assert np.array_equal(library.rounded_table(problem, FOREVER), problem.weights * (65535 // 99))


def test_the_default_finds_the_shortest_tour_of_a_grid_but_does_not_claim_so():
    grid = np.random.default_rng(0).permutation(np.argwhere(np.ones((12, 13))))
    result = rw.solve("tsp", grid, time=AMPLE, options={"threads": 1})
    assert (result.status, result.objective, result.method) == ("feasible", 156, "fast-tsp")


@pytest.mark.parametrize("method", ["auto", "greedy", "nearest", "farthest"])
@pytest.mark.parametrize(
    ("cities", "length"),
    [
        ([[5, 5]], 0),
        ([[0, 0], [3, 4]], 10),
        ([[0, 0], [3, 4], [3, 0]], 12),
        ([[1, 1]] * 30, 0),
        ([[1, 1]] * 9 + [[4, 5]], 10),
        ([[0, 0], [1, 1], [0, 1], [1, 0]] * 12, 4),
        ([[7 * step % 15, 0] for step in range(15)], 28),
    ],
)
def test_few_repeated_or_collinear_cities(method, cities, length):
    assert rw.solve("tsp", cities, method=method, polish=True, time=AMPLE).objective == length


def test_the_constructions_follow_their_rules():
    line = [[0, 0], [1, 0], [-1.5, 0], [4.5, 0]]
    assert rw.solve("tsp", line, method="nearest", time=AMPLE).answer.tolist() == [0, 1, 2, 3]
    kite = TSP(weights=[[0, 1, 2, 9], [1, 0, 3, 4], [2, 3, 0, 50], [9, 4, 50, 0]])
    assert rw.solve("tsp", kite, method="greedy", time=AMPLE).objective == 1 + 2 + 4 + 50
    circle, length = ring(40)
    assert rw.solve("tsp", circle, method="farthest", time=AMPLE).objective == pytest.approx(length)
    # Platzman and Bartholdi's tours of random points are about 0.956 √n long.
    assert (many := TSP(points(10_000))).verify(curve(many)) == pytest.approx(95.6, rel=0.02)


@pytest.mark.parametrize("metric", METRICS)
def test_local_search_measures_as_the_verifier_does_and_reaches_the_optimum(metric):
    problem = TSP(points(25, 1, 3 if metric.endswith("3D") else 2) * 160 - 80, metric)
    pairs = np.array(np.triu_indices(25, 1))
    true, space = problem.distances(*pairs), space_of(problem)
    compiled = np.array([distance(space, a, b) for a, b in pairs.T])
    assert compiled / compiled.max() == pytest.approx(true / true.max(), rel=1e-9)
    lengths = polished(problem)
    assert lengths == sorted(lengths, reverse=True)
    assert lengths[-1] == pytest.approx(problem.verify(shortest(problem, curve(problem), FOREVER)))


@pytest.mark.parametrize("count", [4, 5, 6, 12, 40])
def test_the_gain_of_any_kicks_is_exactly_what_the_tour_loses(count):
    rng, problem = np.random.default_rng(count), TSP(weights=table(count, 0, 1000))
    near = (problem.weights + 1e9 * np.eye(count)).argsort(axis=1)[:, :3]
    search = chain.Chain(chain.Space(problem.weights), near, rng.permutation(count))
    for _ in range(100):
        before, gain = problem.verify(search.tour), search.advance(rng.integers(count, size=(2, 4)))
        assert before - problem.verify(search.tour) == gain >= 0


def test_polish_reorders_whole_clusters():
    centres, length = ring(7)
    problem = TSP(np.repeat(centres, 12, axis=0) + 1e-4 * points(84))
    assert polished(problem)[-1] == pytest.approx(length, rel=1e-3)


@pytest.mark.parametrize("count", [1, 3, 4, 8])
def test_labels_are_optimal_and_spelt_one_way(count):
    batch = np.random.default_rng(0).random((20, count, 2))
    for cities, tour in zip(batch, shortest_tours(batch), strict=True):
        assert (problem := TSP(cities)).verify(tour) == pytest.approx(by_enumeration(problem))
        assert problem.solution(tour) == tour.tolist()


def test_the_command_solves_a_small_file_without_the_slow_imports(tmp_path):
    body = "".join(f"{10 + at} {7 * at % 30} 0\n" for at in range(30))
    (file := tmp_path / "a.tsp").write_text(
        f"DIMENSION: 30\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n{body}"
    )
    words = ["-X", "importtime", "-m", "ruleweave", "solve", "tsp", file, "--json", "--time=3600"]
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True, check=True)
    result = json.loads(done.stdout)
    assert (result["status"], result["objective"]) == ("optimal", 58)
    assert sorted(result["solution"]) == [*range(10, 40)]
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported & {"tensorflow", "keras", "numba", "pandas", "fast_tsp"} == {"fast_tsp"}


def test_a_proved_tour_with_fixed_edges_is_the_shortest_that_has_them():
    places, fixed = points(9), [(0, 1), (1, 2), (3, 8)]
    tours = np.array([(0, 1, 2, *rest) for rest in permutations(range(3, 9))])
    tours = tours[abs((tours == 3).argmax(1) - (tours == 8).argmax(1)) == 1]
    least = np.linalg.norm(places[tours] - places[np.roll(tours, 1, 1)], axis=2).sum(1).min()
    result = rw.solve("tsp", TSP(places, fixed=fixed), time=AMPLE)
    assert (result.status, result.objective) == ("optimal", pytest.approx(least))
