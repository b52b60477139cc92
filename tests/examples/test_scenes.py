"""The answers about scenes are right, no feature holds them, and the network learns them."""

import math

import numpy as np
import pytest
from examples.scenes.__main__ import main
from examples.scenes.network import RelationNetwork
from examples.scenes.world import ANSWERS, GAP, QUESTIONS, Scenes

SCENES = Scenes.random(40, np.random.default_rng(0))


def by_looking(places, shapes, colour):
    (x, y), names = places[colour], [("square", "circle")[shape] for shape in shapes]
    _, nearest, *_, farthest = sorted(range(6), key=lambda other: math.dist(places[other], (x, y)))
    assert math.dist(places[nearest], (x, y)) >= GAP
    sides = ("yes" if holds else "no" for holds in (x < 0, y > 0))
    return names[colour], *sides, names[nearest], names[farthest], str(names.count(names[colour]))


def test_each_question_has_the_answer_that_looking_gives():
    asked = [(question[:6].argmax(), question[6:].argmax()) for question in QUESTIONS]
    assert len(set(asked)) == 36
    for places, shapes, answers in zip(SCENES.places, SCENES.shapes, SCENES.answers(), strict=True):
        wanted = [by_looking(places, shapes, colour)[kind] for colour, kind in asked]
        assert [ANSWERS[answer] for answer in answers] == wanted


def test_an_objects_features_say_nothing_of_the_others():
    places, shapes = SCENES.places.copy(), SCENES.shapes.copy()
    places[:, 1:], shapes[:, 1:] = places[::-1, 1:], shapes[::-1, 1:]
    np.testing.assert_array_equal(Scenes(places, shapes).objects()[:, 0], SCENES.objects()[:, 0])


def test_the_network_heeds_neither_the_order_of_objects_nor_other_scenes():
    network, objects = RelationNetwork(), SCENES.objects()
    shuffled = objects[3:5, [4, 2, 5, 0, 3, 1]]
    np.testing.assert_allclose(network(shuffled), network(objects)[3:5], atol=1e-4)


@pytest.mark.tensorflow
def test_the_quick_form_learns_to_look_and_to_count():
    # A guess is right half of the time, and a guessed count 10 times in 32.
    shares = main(quick=True)
    assert min(shares[kind] for kind in ("shape", "left", "top", "count")) > 0.9
