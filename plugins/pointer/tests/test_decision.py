"""The decision network: its graph, its labels, its training and the shipped weights."""

import runpy
from itertools import permutations
from pathlib import Path

import keras
import numpy as np
import pytest

from ruleweave import UserError
from ruleweave.problems import TSP
from ruleweave_pointer import DecisionGNN, TourOracle
from ruleweave_pointer.decision import training
from ruleweave_pointer.decision.neighbours import distance_table, neighbour_graph
from ruleweave_pointer.tours.labels import shortest_tours

RECTANGLE = np.array([(0, 0), (4, 3), (4, 0), (0, 3)])


def optima(instances):
    return np.array([TSP(each).verify(shortest_tours([each])[0]) for each in instances])


@pytest.fixture(scope="module")
def network(compiled):
    return compiled(DecisionGNN.pretrained().__call__)


@pytest.fixture(scope="module")
def instances():
    rng = np.random.default_rng(5)
    return [rng.random((size, 2)) for size in rng.integers(20, 41, 60)]


def test_the_graph_and_labels_of_two_rectangles():
    batch = training.labelled([RECTANGLE, 10 * RECTANGLE])
    assert batch["neighbours"][[0, 4]].tolist() == [[3, 2, 1, *[0] * 5], [7, 6, 5, *[4] * 5]]
    assert batch["used"].tolist() == [[1, 1, *[0] * 6]] * 8
    assert batch["in_tree"].sum() == 2 * 2 * 3
    sides = batch["distances"][:, :3] / batch["optimum"][batch["instance"], None] * 14
    assert sides == pytest.approx(np.tile([3, 4, 5], (8, 1)))


def test_far_clusters_hear_each_other():
    rng = np.random.default_rng(0)
    points = np.vstack([rng.random((12, 2)), 100 + rng.random((12, 2))])
    near = neighbour_graph([distance_table(TSP(points))])["neighbours"]
    assert (near[:12] >= 12).sum() == (near[12:] < 12).sum() == 1


def test_the_bounds_hold_for_any_table_even_with_zeros(network):
    rng = np.random.default_rng(0)
    tables = rng.integers(3, size=(40, 6, 6)) ** 3
    problems = [TSP(weights=table + table.T) for table in tables]
    lengths = np.array([each.lengths([*permutations(range(6))]) for each in problems])
    oracle = TourOracle(problems, network)
    assert (oracle.lower <= lengths.min(1)).all()
    assert (lengths == oracle.upper[:, None]).any(1).all()
    assert oracle.probability(oracle.lower - 0.5).max() == 0
    assert oracle.probability(oracle.upper).min() == 1


def test_a_huge_distance_that_stands_for_no_road_changes_nothing(network, instances):
    table = distance_table(TSP(instances[0]))
    closed = np.where(table == table.max(), 1e18, table)
    lower = TourOracle([TSP(weights=table), TSP(weights=closed)], network).lower
    assert lower[1] == pytest.approx(lower[0])


def test_the_estimate_for_two_far_clusters_includes_the_way_back(network):
    points = np.random.default_rng(0).random((30, 2)) + 1000 * (np.arange(30) % 2)[:, None]
    assert TourOracle([points], network).estimate() == pytest.approx(optima([points]), rel=0.01)


def test_the_shipped_network_decides_and_estimates(network, instances):
    oracle, best = TourOracle(instances, network), optima(instances)
    for deviation, least in (0.02, 0.8), (0.05, 0.96), (0.1, 1), (0.6, 1):
        right = [(oracle.guess(best * (1 + s * deviation)) - 0.5) * s > 0 for s in (1, -1)]
        assert np.mean(right) >= least
    assert np.abs(oracle.estimate() / best - 1).mean() < 0.02  # As the paper claims.


def test_an_estimate_ignores_scale_order_and_company(network, instances):
    together = TourOracle(instances[:3], network).estimate()
    (alone,) = TourOracle([1e40 * (instances[1][::-1] + 7)], network).estimate()
    assert alone / 1e40 == pytest.approx(together[1], rel=1e-3)


def test_few_cities_and_copies(network):
    cases = [[(1, 1)], [(0, 0), (3, 4)], [(0, 0), (3, 0), (0, 4)], [(2, 2)] * 9]
    oracle = TourOracle(cases, network)
    assert oracle.estimate().tolist() == [0, 10, 12, 0]
    assert oracle.probability(10).tolist() == [1, 1, 0, 1]


def test_mistakes_are_named(network):
    with pytest.raises(UserError, match="one or more instances"):
        TourOracle([], network)
    with pytest.raises(UserError, match="list of instances"):
        TourOracle(RECTANGLE, network)
    with pytest.raises(UserError, match="4 cities are more than"):
        TourOracle([RECTANGLE], network, most=3)
    for costs in [1, 2], np.nan, "far":
        with pytest.raises(UserError, match="one cost"):
            TourOracle([RECTANGLE], network).probability(costs)


@pytest.mark.tensorflow
def test_training_improves_the_guesses(instances):
    keras.utils.set_random_seed(0)
    small = [each[:10] for each in instances]
    oracle, best = TourOracle(small, DecisionGNN(16, 4, 1)), optima(small)

    def accuracy():
        return np.mean([oracle.guess(1.1 * best) > 0.5, oracle.guess(0.9 * best) < 0.5])

    assert accuracy() < 0.75
    training.decision_trainer(oracle.network, 30, 1, 500, [10] * 6).train()
    assert accuracy() > 0.9


def test_the_example_estimates_its_instance():
    example = Path(__file__).parents[3] / "examples/pointer/decision.py"
    assert runpy.run_path(str(example))["main"]() == pytest.approx(1, abs=0.05)
