"""The tasks' labels, masks and metrics, against work on paper and brute force."""

from itertools import combinations

import numpy as np
import pytest
from keras import ops

from ruleweave import UserError
from ruleweave_pointer import DelaunayNetwork, HullNetwork, Prefix, TourNetwork, draw_answer
from ruleweave_pointer.routing.instances import mixed_cities
from ruleweave_pointer.routing.points import Points, area, cross

NETWORKS = HullNetwork, DelaunayNetwork, TourNetwork
HOUSE = np.array([(4, 3), (0, 0), (2, 1), (4, 0), (0, 3)])
"""A rectangle of 4 by 3, and a point inside it."""


def instances(count, size):
    return mixed_cities(np.random.default_rng(size), count, size)


def held_karp(points):
    table = np.hypot(*(points[:, None] - points).T)
    size = len(points)
    best = np.full((2**size, size), np.inf)
    best[1, 0], cities = 0, np.arange(size)
    for seen in range(3, 2**size, 2):
        ends = cities[(seen >> cities) % 2 == 1][1:]
        best[seen, ends] = (best[seen ^ (1 << ends)] + table[ends]).min(1)
    return (best[-1] + table[0]).min()


def test_the_answers_for_a_rectangle_with_a_point_inside():
    assert HullNetwork.exact(HOUSE).tolist() == [1, 3, 0, 4]
    assert DelaunayNetwork.exact(HOUSE).tolist() == [[1, 3, 2], [1, 2, 4], [4, 2, 0], [2, 3, 0]]
    assert TourNetwork.exact(HOUSE).tolist() == [1, 2, 3, 0, 4]


def test_no_point_lies_to_the_right_of_a_hulls_edge():
    for points in instances(30, 25):
        corners = points[HullNetwork.exact(points)]
        edges = np.roll(corners, -1, 0) - corners
        assert (cross(edges, points[:, None] - corners) >= 0).all()
        assert corners[0, 0] == points[:, 0].min()


def test_the_triangles_are_all_those_whose_circles_are_empty():
    triples = np.array([*combinations(range(9), 3)])
    for points in instances(20, 9):
        offsets = points[triples][:, None] - points[:, None]
        lifted = np.concatenate([offsets, (offsets**2).sum(-1, keepdims=True)], -1)
        inside = np.linalg.det(lifted) * np.sign(area(points[triples]))[:, None] > 1e-15
        found = DelaunayNetwork.exact(points)
        assert sorted(np.sort(found).tolist()) == triples[~inside.any(1)].tolist()
        assert (area(points[found]) > 0).all()


def test_the_tours_are_as_short_as_held_and_karps():
    for points in (*instances(20, 5), *instances(20, 9), *instances(6, 12)):
        tour = TourNetwork.exact(points)
        assert TourNetwork.measure(points, tour, tour)["length"] == pytest.approx(held_karp(points))
        assert area(points[tour]) > 0


@pytest.mark.parametrize("kind", NETWORKS)
def test_the_mask_admits_every_label_and_the_label_reads_back(kind, compiled):
    sets = [each for size in (3, 4, 7, 11) for each in instances(8, size)]
    batch = kind.examples(sets, 12)
    given = batch["items"], np.arange(12) < batch["lengths"][:, None], batch["labels"][:, None]
    network = kind()

    @compiled
    def masks(*given):
        return network.options(prefix := Prefix.all_of(*given)), network.endings(prefix)

    choices = np.dstack(masks(*map(ops.convert_to_tensor, given)))
    assert np.take_along_axis(choices, batch["labels"][..., None], 2).all()
    for points, label in zip(sets, batch["labels"], strict=True):
        answer = kind.restored(Points.of(points), kind.read(label[label >= 0]))
        assert np.array_equal(answer, kind.exact(points))


def test_the_triangulation_recalls_its_own_edges(compiled):
    sequence = ops.convert_to_tensor(np.array([[[0, 1, 2, 0, 2, 3, 2, 4, 3]]], np.int32))
    network, points = DelaunayNetwork(), (ops.zeros((1, 5, 2)), ops.ones((1, 5), "bool"))
    notes = compiled(lambda sequence: network.notes(Prefix.all_of(*points, sequence)))(sequence)
    loose, _, once, twice, *_ = (np.array(each)[0] for each in notes)
    assert (2 * loose[[2, 3, 5, 6]]).tolist() == [
        [0, 0, 0, 0, 0],
        [2, 2, 2, 0, 0],
        [2, 2, 2, 0, 0],
        [2, 2, 2, 2, 0],
    ]
    # After 0 1 2, 0 2 3, the latest is 3. A step later it is 2.
    assert once[[6, 7]].tolist() == [[1, 0, 1, 0, 0], [0, 1, 0, 1, 0]]
    assert twice[[6, 7]].tolist() == [[0, 0, 0, 0, 0], [1, 0, 0, 0, 0]]


def test_metrics_worked_on_paper():
    hull, triangles, tour = (kind.exact(HOUSE) for kind in NETWORKS)
    assert HullNetwork.measure(HOUSE, np.roll(hull, 1), hull) == {"exact": 1, "area": 1}
    assert HullNetwork.measure(HOUSE, hull[:3], hull) == {"exact": 0, "area": 0.5}
    assert DelaunayNetwork.measure(HOUSE, triangles[::-1, ::-1], triangles)["exact"] == 1
    found = DelaunayNetwork.measure(HOUSE, np.array([[2, 3, 1], [0, 1, 3]]), triangles)
    assert found == {"exact": 0, "coverage": 0.25, "precision": 0.5}
    found = TourNetwork.measure(HOUSE, np.array([1, 3, 0, 2, 4]), tour)
    length, optimum = 10 + 2 * 8**0.5, 10 + 2 * 5**0.5
    assert found == pytest.approx(
        {"length": length, "optimum": optimum, "gap": length / optimum - 1}
    )


def test_points_on_a_line_and_repeated_points():
    line = [(2, 2), (0, 0), (3, 3), (1, 1), (0, 0)]
    assert HullNetwork.exact(line).tolist() == [1, 2]
    assert DelaunayNetwork.exact(line).shape == (0, 3)
    assert TourNetwork.exact(line).tolist() == [1, 4, 3, 0, 2]
    assert HullNetwork.exact([(5, 5), (5, 5)]).tolist() == [0]
    assert HullNetwork.exact([*HOUSE, *HOUSE]).tolist() == [1, 3, 0, 4]


def test_an_upright_line_whose_x_differs_in_the_last_digit():
    line = [(0.1 + 0.2, 0), (0.3, 1), (0.1 + 0.2, 2), (0.3, 3), (0.1 + 0.2, 4), (0.3, 5)]
    assert sorted(HullNetwork.exact(line)) == [0, 5]
    assert TourNetwork.exact(line).tolist() == [1, 2, 3, 4, 5, 0]


def test_an_exact_tour_of_too_many_cities_is_refused():
    with pytest.raises(UserError, match="at most 5,000 cities, and there are 5,001"):
        TourNetwork.exact(np.random.default_rng(0).random((5001, 2)))


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        ([], "shape"),
        ([1, 2, 3], "shape"),
        (np.zeros((4, 3)), r"not of shape \(4, 3\)"),
        ([(0, 0), (1, np.nan), (2, 1)], "finite"),
        ([("a", "b")], "numbers"),
        ([(0, 0), (1,)], "numbers"),
    ],
)
def test_what_are_not_points_is_refused(points, cause):
    with pytest.raises(UserError, match=cause):
        HullNetwork.exact(points)


def test_a_picture_has_the_answer_over_the_truth():
    truth = DelaunayNetwork.exact(HOUSE)
    under, over, dots = draw_answer(HOUSE, truth[:1], truth).collections
    assert len(under.get_paths()) == 4
    assert [path.vertices[:3].tolist() for path in over.get_paths()] == [[[0, 0], [4, 0], [2, 1]]]
    assert np.array_equal(dots.get_offsets(), HOUSE)
