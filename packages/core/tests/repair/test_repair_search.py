"""Problems too large to enumerate, against what other algorithms give, and the limits."""

import time
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from ruleweave import Column, EdgeSet, Graph, Limits, NodeSet, Schema, UserError, logic
from ruleweave.graph.predictions import decide
from ruleweave.repair.guarantee import repair

DIFFER = "link(X, Y) -> kind(X) != kind(Y)"


def repaired(rule, chances, links=((), ()), limits=None, time=None, **columns):
    size, classes = chances.shape
    given = {name: Column("number", values) for name, values in columns.items()}
    rows = NodeSet(range(size), columns=given, time=time)
    graph = Graph({"row": rows}, {"link": EdgeSet("row", "row", *links)})
    schema = Schema.of(graph, [{"name": "kind", "values": [*map(str, range(classes))]}])
    program = logic.typecheck(logic.parse(f"[hard]: {rule}."), schema)
    found = repair(program, graph, {"row.kind": chances}, limits or Limits())
    return decide(schema.targets[0], found).values.astype(int)


def random_chances(size, classes, seed=0):
    return np.random.default_rng(seed).dirichlet(np.ones(classes), size)


def test_an_implication_along_links_is_a_minimum_cut():
    chances, links = random_chances(600, 2), np.random.default_rng(0).integers(600, size=(2, 900))
    network = nx.DiGraph(links.T.tolist())
    for row, (false, true) in enumerate(np.rint(-1e9 * np.log(chances)).astype(int).tolist()):
        network.add_edges_from([("s", row, {"capacity": false}), (row, "t", {"capacity": true})])
    _, (side, _) = nx.minimum_cut(network, "s", "t")
    found = repaired("link(X, Y) & kind(X, 1) -> kind(Y, 1)", chances, links)
    assert {*np.flatnonzero(found)} == side - {"s"}


def test_each_class_once_is_an_assignment_problem():
    chances = random_chances(15, 15)
    found = repaired("exactly 1 X: kind(X, C)", chances)
    assert found.tolist() == linear_sum_assignment(-np.log(chances))[1].tolist()


def test_a_change_runs_down_a_long_chain():
    chances = np.tile([0.6, 0.4], (3000, 1))
    rule = "n(X) = 0 | (exists Y: link(Y, X) & kind(Y, 1)) -> kind(X, 1)"
    assert repaired(rule, chances, (np.arange(2999), np.arange(1, 3000)), n=np.arange(3000)).all()


def test_digits_are_the_likeliest_with_the_given_sum():
    chances, links = random_chances(4, 10), ([0, 1, 2], [1, 2, 3])
    rule = (
        "link(W, X) & link(X, Y) & link(Y, Z) -> 10 * (kind(W) + kind(Y)) + kind(X) + kind(Z) = 87"
    )
    fits = (d for d in product(range(10), repeat=4) if 10 * (d[0] + d[2]) + d[1] + d[3] == 87)
    assert tuple(repaired(rule, chances, links)) == max(
        fits, key=lambda d: chances[range(4), d].prod()
    )


@pytest.mark.parametrize("seed", range(5))
def test_under_time_each_moment_is_the_likeliest_given_those_before(seed):
    random, chances = np.random.default_rng(seed), random_chances(7, 3, seed)
    days, links = random.integers(3, size=7), np.array([random.integers(range(1, 7)), range(1, 7)])

    def surprise(kinds):
        return np.bincount(days, -np.log(chances[range(7), kinds])).tolist()

    every = np.array([*product(range(3), repeat=7)])
    best = min(every[(every[:, links[0]] != every[:, links[1]]).all(axis=1)], key=surprise)
    assert repaired(DIFFER, chances, links, time="day", day=days).tolist() == best.tolist()


def test_a_conflict_is_narrowed_to_the_groundings_that_it_needs():
    clique = [*combinations(range(4), 2)]
    links = np.array([*clique, *((row, row + 1) for row in range(3, 40))]).T
    with pytest.raises(UserError) as caught:
        repaired(DIFFER, random_chances(41, 3), links)
    assert f"rule_1 at {'; '.join(f'X={a}, Y={b}' for a, b in clique)}\n" in str(caught.value)


def test_what_is_too_hard_is_refused_within_the_limit():
    links = np.array([*nx.random_regular_graph(12, 300, seed=0).edges]).T
    start = time.monotonic()
    with pytest.raises(UserError, match=r"(?s)'rule_1' passed its limit of 1 s.*repair_seconds"):
        repaired(DIFFER, random_chances(300, 5), links, Limits(repair_seconds=1))
    assert time.monotonic() - start < 10
    with pytest.raises(UserError, match=r"25 combinations.*limits\.states"):
        repaired(DIFFER, random_chances(300, 5), links, Limits(states=20))
