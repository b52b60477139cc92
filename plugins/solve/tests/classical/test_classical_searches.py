"""Constructions worked by hand, and searches that must find what was planted."""

from itertools import combinations
from math import inf

import networkx as nx
import numpy as np
import pytest

import ruleweave as rw
from ruleweave.problems import SAT, Coloring, IndependentSet, MaxCut, MaxSAT, Search, SimpleGraph
from ruleweave_solve import improve
from ruleweave_solve.classical import greedy, plans, repair
from ruleweave_solve.classical.local import clauses, formula, pace, weighting

AMPLE = 3600
STAR = SimpleGraph(4, [(0, 1), (0, 2), (0, 3)])


def simple(graph):
    return SimpleGraph(len(graph), list(nx.convert_node_labels_to_integers(graph).edges))


def across(rng, groups, count):
    """Draw edges between different groups."""
    pairs = rng.integers(len(groups), size=(count, 2))
    return pairs[np.not_equal(*groups[pairs.T])]


def random_clauses(rng, variables, count):
    return rng.integers(1, variables + 1, (count, 3)) * rng.choice([-1, 1], (count, 3))


def test_a_repair_follows_the_scores_and_else_the_degrees():
    assert repair.independent_set(STAR).tolist() == [0, 1, 1, 1]
    assert repair.independent_set(STAR, [0.9, 0.8, 0.1, 0.1]).tolist() == [1, 0, 0, 0]
    assert repair.clique(STAR, [0, 0, 1, 1]).tolist() == [1, 0, 1, 0]
    assert repair.coloring(STAR, [5, 5, 9, 7]).tolist() == [0, 1, 2, 1]


def test_the_constructions_are_exact_where_theory_says_so():
    tree = simple(nx.random_labeled_tree(200, seed=0))
    matched = len(nx.max_weight_matching(nx.Graph(tree.edges.tolist())))
    assert IndependentSet(tree).verify(greedy.min_degree(tree)) == 200 - matched  # By König.
    crown = SimpleGraph(12, [(2 * a, 2 * b + 1) for a in range(6) for b in range(6) if a != b])
    assert [len(set(each(crown))) for each in (repair.coloring, greedy.dsatur)] == [6, 2]
    torus = simple(nx.grid_2d_graph(10, 12, periodic=True))
    assert MaxCut(torus).verify(greedy.cut(torus)) == 240
    assert greedy.majority(MaxSAT([[1, 2], [-1], [-2, 1, 3]])).tolist() == [0, 1, 1]


def test_constructions_that_have_no_time_are_still_feasible():
    graph = SimpleGraph(5000, np.random.default_rng(0).integers(5000, size=(20_000, 2)))
    assert IndependentSet(graph).verify(greedy.min_degree(graph, Search(0))) > 0
    hasty, calm = (Coloring(graph).verify(greedy.dsatur(graph, Search(at))) for at in (0, inf))
    assert calm < hasty < 40


def reaches(problem, start, objective):
    search = Search(inf, target=objective)
    return any(problem.verify(each.answer) == objective for each in improve(problem, start, search))


def test_tabu_finds_a_planted_colouring_that_dsatur_misses():
    graph = SimpleGraph(150, across(np.random.default_rng(0), np.arange(150) % 5, 1800))
    assert Coloring(graph).verify(start := greedy.dsatur(graph)) > 5
    assert reaches(Coloring(graph), start, 5)


def test_annealing_finds_a_planted_set_that_greedy_misses():
    pairs = np.random.default_rng(0).integers(150, size=(2200, 2))
    cliques = [pair for top in range(0, 150, 10) for pair in combinations(range(top, top + 10), 2)]
    graph = SimpleGraph(150, np.vstack([pairs[(pairs % 10).any(axis=1)], cliques]))
    assert (start := greedy.min_degree(graph)).sum() < 15
    assert reaches(IndependentSet(graph), start, 15)


def test_annealing_finds_the_ground_state_of_a_disguised_magnet():
    rng, edges = np.random.default_rng(0), simple(nx.grid_2d_graph(15, 15)).edges
    signs = rng.choice([-1, 1], 225)
    weights = -signs[edges].prod(axis=1) * rng.integers(1, 4, len(edges))
    assert reaches(MaxCut(SimpleGraph(225, edges, weights)), np.zeros(225), weights.clip(0).sum())


def test_probsat_satisfies_a_large_random_formula():
    problem = SAT(random_clauses(np.random.default_rng(0), 3000, 12_000).tolist())
    assert rw.solve("sat", problem, method="walk", time=AMPLE).status == "feasible"


@pytest.mark.parametrize("search", [clauses.anneal, weighting.weigh])
def test_the_gains_that_a_search_keeps_are_those_of_each_flip(monkeypatch, search):
    rng = np.random.default_rng(1)
    lists = random_clauses(rng, 12, 90).tolist()
    problem = MaxSAT(lists, rng.integers(1, 9, 90), np.arange(90) % 3 == 0)
    module = clauses if search is clauses.anneal else weighting
    kept = formula.prepared(problem, terms := Search(inf, start=np.zeros(12, bool)))
    monkeypatch.setattr(module, "prepared", lambda *_: kept)
    monkeypatch.setattr(pace, "PATIENCE", 5)
    *_, best = search(problem, terms)
    assert problem.verify(best) == rw.solve("maxsat", problem, time=AMPLE).objective
    walk, f = kept
    flips = np.vstack([walk.values, walk.values ^ np.eye(12, dtype=int)])
    true = np.logical_or.reduceat(flips[:, f.literals >> 1] == f.literals & 1, f.offsets[:-1], 1)
    soft = np.arange(len(f.weights)) >= len(f.broken.places)
    totals = true @ (f.weights * [~soft, soft]).T
    assert (f.gains == totals[1:] - totals[0]).all()
    assert walk.counts[0]["cost"] == f.weights[soft & ~true[0]].sum()


def test_the_network_starts_a_search_only_on_many_long_clauses(monkeypatch):
    def guided(width, count):
        rng = np.random.default_rng(0)
        literals = rng.integers(1, 11, (count, width)) * rng.choice([-1, 1], (count, width))
        problem = MaxSAT(literals.tolist())
        return problem, [job for job in plans.plan(problem).rivals if "neural" in job.name]

    assert not guided(4, 200)[1]
    monkeypatch.setattr(plans, "MANY_CLAUSES", 50)
    assert not guided(3, 200)[1]
    assert not guided(4, 100)[1]
    problem, (job,) = guided(4, 200)
    best = rw.solve("maxsat", problem, time=AMPLE)
    monkeypatch.setattr("ruleweave_solve.classical.local.guided.alone", lambda *_: [best])
    _, first = next(job.run(problem, Search(inf, start=~best.answer)))
    assert problem.verify(first.answer) <= best.objective + 1


def test_one_seed_gives_one_walk():
    problem = SAT(random_clauses(np.random.default_rng(0), 100, 300).tolist())
    a, b, c = (rw.solve("sat", problem, method="walk", time=AMPLE, seed=s) for s in (1, 1, 2))
    assert a.solution == b.solution != c.solution


@pytest.mark.parametrize("start", [[0, 1, 0], [0] * 5, [0, 1, np.nan, 0], list("abcd"), None])
def test_a_start_of_the_wrong_form_is_refused(start):
    with pytest.raises(rw.UserError, match="needs 4 numbers"):
        improve(MaxCut(STAR), start, Search(inf))
