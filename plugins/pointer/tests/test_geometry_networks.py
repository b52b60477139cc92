"""The shipped networks of the three tasks, their training, and the solver `pointer`."""

import runpy
from pathlib import Path

import keras
import numpy as np
import pytest

from ruleweave import UserError, solve
from ruleweave.problems import TSP
from ruleweave_pointer import (
    AttentionEncoder,
    Decoder,
    DelaunayNetwork,
    HullNetwork,
    RivalPointer,
    TourNetwork,
)
from ruleweave_pointer.tasks import training


def scores(network, instances):
    found = (answers[0] for answers in network.search(instances))
    rows = [*map(network.measure, instances, found, map(network.exact, instances))]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def uniform(count, *sizes):
    rng = np.random.default_rng(5)
    return [rng.random((size, 2)) for size in sizes for _ in range(count)]


def test_the_shipped_hull_beats_the_paper_at_any_scale_and_offset():
    instances = [1e-3 * each + 1e6 for each in uniform(60, 10, 50)]
    strips = [each @ [[1, 1], [0, 1e-6]] for each in uniform(60, 50)]
    exact = scores(HullNetwork.pretrained(), instances + strips)["exact"]
    assert (exact.reshape(3, -1).mean(1) >= [0.87, 0.70, 0.70]).all()


def test_the_shipped_triangulation_beats_the_paper():
    found = scores(DelaunayNetwork.pretrained(), uniform(60, 5, 10))
    assert found["exact"][:60].mean() >= 0.80
    assert found["coverage"][60:].mean() >= 0.81


def test_the_solver_is_near_the_optimum_at_any_scale_and_with_repeated_cities():
    gaps = []
    for points in uniform(6, 20):
        optimum = TSP(points).verify(TourNetwork.exact(points))
        for cities, scale in (points, 1), (1e-4 * np.vstack([points, points[:3]]) - 1e3, 1e-4):
            result = solve("tsp", cities, method="pointer", time=600)
            assert (result.method, result.status) == ("pointer", "feasible")
            gaps.append(result.objective / scale / optimum - 1)
    assert np.mean(gaps) < 0.003
    assert gaps[::2] == pytest.approx(gaps[1::2], abs=1e-6)


def test_out_of_time_the_solver_stops_after_its_first_search(monkeypatch):
    calls, search = [], TourNetwork.search
    monkeypatch.setattr(TourNetwork, "search", lambda *given: calls.append(1) or search(*given))
    result = solve("tsp", *uniform(1, 20), method="pointer", time=1e-9)
    assert (len(calls), sorted(result.solution)) == (1, [*range(20)])


@pytest.mark.parametrize(
    ("cities", "length"),
    [
        ([(1, 1)], 0),
        ([(0, 0), (3, 4)], 10),
        ([(0, 0), (3, 0), (0, 4)], 12),
        ([(2, 2)] * 5, 0),
        ([(0, 0), (3, 4)] * 3, 10),
        ([(0, 3), (0, 1), (0, 4), (0, 0), (0, 2)], 8),
    ],
)
def test_the_solver_takes_few_cities_copies_and_lines(cities, length):
    assert solve("tsp", TSP(cities), method="pointer").objective == length


# Other tests have compiled these sizes.
@pytest.mark.parametrize(("method", "size"), [("pointer", 20), ("attention", 30)])
def test_a_table_of_distances_is_laid_out_in_the_plane(method, size):
    ring = np.exp(2j * np.pi * np.random.default_rng(0).permutation(size) / size)
    table, round_it = TSP(weights=np.abs(ring[:, None] - ring)), 2 * size * np.sin(np.pi / size)
    assert solve("tsp", table, method=method, time=600).objective == pytest.approx(round_it)
    assert solve("tsp", TSP(weights=np.ones((5, 5))), method=method).objective == 5


def test_the_solver_refuses_by_name():
    with pytest.raises(UserError, match="at most 10 cities, and there are 11"):
        solve("tsp", *uniform(1, 11), method="pointer", options={"cities": 10})


def test_a_search_refuses_too_many_points_and_no_beams():
    with pytest.raises(UserError, match="at most 100 points, and there are 101"):
        DelaunayNetwork().find(*uniform(1, 101))
    with pytest.raises(UserError, match="one beam or more"):
        HullNetwork().find(*uniform(1, 5), beams=0)


def test_the_pointer_heeds_rivals_but_not_other_items():
    keras.utils.set_random_seed(0)
    rng, pointer = np.random.default_rng(0), RivalPointer(8)
    states, queries, hints = (
        rng.normal(size=shape).astype(np.float32) for shape in [(1, 3, 4), (1, 1, 4), (1, 1, 3, 2)]
    )
    hints[..., 0] = 1, 1, 0
    plain, rival, other = (
        float(pointer(states + np.float32(change)[:, None], queries, hints)[0, 0, 0])
        for change in ([0, 0, 0], [0, 5, 0], [0, 0, 5])
    )
    assert other == pytest.approx(plain)
    assert rival != pytest.approx(plain)


@pytest.mark.tensorflow
def test_a_recipe_teaches_hulls_and_saves_the_network(tmp_path):
    def network():
        return HullNetwork(AttentionEncoder(16, 0), Decoder(RivalPointer(16), 0))

    training.train(network, [training.Stage(((16, 4, 6),), 1, 400)], tmp_path / "hull.keras")
    loaded = keras.saving.load_model(tmp_path / "hull.keras")
    assert scores(loaded, uniform(50, 6))["exact"].mean() > 0.6


def test_the_example_draws_its_picture(tmp_path, capsys):
    example = Path(__file__).parents[3] / "examples/pointer/geometry.py"
    runpy.run_path(str(example))["main"](tmp_path / "three.png")
    assert "Convex hull: exact 1.000" in capsys.readouterr().out
    assert (tmp_path / "three.png").read_bytes().startswith(b"\x89PNG")
