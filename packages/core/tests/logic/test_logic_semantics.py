from itertools import product

import numpy as np
import pandas as pd
import pytest

import ruleweave
from ruleweave import Schema, UserError, logic
from ruleweave.logic.semantics import Boolean, Groups, Semantics, pair_up


class Minimum(Semantics):
    def conjunction(self, a, b):
        return np.minimum(a, b)


def truths(text, graph, semantics, predictions, predict):
    program = logic.typecheck(logic.parse(text), Schema.of(graph, predict))
    (grounding,) = logic.ground(program, logic.compile_program(program, semantics.exact), graph)
    predictions = {key: np.array(rows) for key, rows in predictions.items()}
    return logic.truth(grounding.circuit, semantics, predictions, grounding.arrays)


def test_a_conjunction_is_all_that_a_semantics_needs():
    semantics = Minimum()
    assert semantics.disjunction(0.25, 0.5) == 0.5
    assert semantics.implication(0.25, 0.5) == 0.75
    assert semantics.equivalence(0.25, 0.5) == 0.5
    values, groups = np.array([[0.25], [0.5], [1.0]]), Groups(np.array([0, 0, 2]), 3)
    assert semantics.exists(values, groups)[:, 0].tolist() == [0.5, 0, 1]
    assert semantics.forall(values, groups)[:, 0].tolist() == [0.25, 1, 1]
    penalties = semantics.penalty(np.array([1, np.exp(-1), 0]))
    assert penalties == pytest.approx([0, 1, 7 * np.log(10)], abs=1e-6)


@pytest.mark.parametrize("sizes", [[0], [1], [0, 0], [5, 0, 1, 2], [3, 8, 4]])
@pytest.mark.parametrize(
    ("least", "most"), [(0, None), (1, None), (3, None), (0, 0), (0, 2), (1, 1), (2, 2), (9, 9)]
)
def test_between_is_the_chance_of_a_count(sizes, least, most):
    ids = np.repeat(np.arange(len(sizes)), sizes)
    groups = Groups(ids, len(sizes), pair_up(np.array(sizes)))
    chances = np.random.default_rng(0).random((len(ids), 2))
    expected = np.zeros((len(sizes), 2))
    for group, size in enumerate(sizes):
        for held in product([False, True], repeat=size):
            if least <= sum(held) <= (size if most is None else most):
                own = chances[ids == group]
                expected[group] += np.where(np.c_[[*held]], own, 1 - own).prod(axis=0)
    assert Minimum().between(chances, groups, least, most) == pytest.approx(expected)
    crisp = chances.round(), groups, least, most
    assert Boolean().between(*crisp) == pytest.approx(Minimum().between(*crisp))


def test_pair_up_gives_byes_to_odd_and_empty_groups():
    first, second = pair_up(np.array([3, 0, 1]))
    assert first.tolist() == [[0, 1], [2, 4], [4, 4], [3, 4]]
    assert second.tolist() == [[0, 1], [2, 4], [3, 4]]


def test_homophily_as_a_probability_and_as_a_product(papers, semantics):
    text, predict = "cites(a, Y) & topic(a, C) -> topic(Y, C)", ["topic"]
    predictions = {"paper.topic": [[0.8, 0.2], [0.4, 0.6], [1, 0], [1, 0]]}
    exact = truths(text, papers, semantics.probability, predictions, predict)
    assert exact == pytest.approx([0.8 * 0.4 + 0.2 * 0.6])
    fuzzy = truths(text, papers, semantics.product, predictions, predict)
    assert fuzzy == pytest.approx([(1 - 0.8 * 0.6) * (1 - 0.2 * 0.4)])


def test_addition_sums_over_the_digits_that_give_the_total(semantics):
    pairs = pd.DataFrame({"source": [0, 0], "target": [1, 2], "total": [2, 4]})
    nodes = {"image": {"path": pd.DataFrame({"pixel": [0.1, 0.5, 0.9]})}}
    graph = ruleweave.read({"nodes": nodes, "edges": {"pair": {"path": pairs}}})
    found = truths(
        "pair(X, Y) & digit(X, A) & digit(Y, B) -> A + B = total(X, Y).",
        graph,
        semantics.probability,
        {"image.digit": [[0.5, 0.3, 0.2], [0.1, 0.2, 0.7], [0.2, 0.2, 0.6]]},
        [{"name": "digit", "type": "class", "values": ["0", "1", "2"]}],
    )
    assert found == pytest.approx([0.5 * 0.7 + 0.3 * 0.2 + 0.2 * 0.1, 0.2 * 0.6])


@pytest.fixture
def soft(papers, semantics):
    """Evaluate a rule with the years predicted as 2000, plus 0, 1, -1 and 100 times the blur."""
    predict = [{"name": "year", "type": "number"}]
    blur = 0.1 * Schema.of(papers, predict).targets[0].spread
    years = {"paper.year": 2000 + blur * np.c_[[0, 1, -1, 100]]}
    return lambda text: truths(text, papers, semantics.probability, years, predict)


def test_a_predicted_number_is_compared_softly(soft):
    above = 1 / (1 + (2**0.5 - 1) ** 2)
    either_way = soft("year(X) > 2000 <-> paper(X)")
    assert either_way == pytest.approx([0.5, above, 1 - above, 1], abs=1e-4)
    assert soft("year(X) = 2000") == pytest.approx([1, 0.5, 0.5, 1e-4], abs=1e-6)
    assert soft("year(X) != 2000") == pytest.approx(1 - soft("year(X) = 2000"))


def test_a_bound_that_is_met_pushes_no_further(soft):
    assert soft("year(X) > 2000") == pytest.approx([1, 1, 0.5, 1], abs=1e-4)
    for text in ("year(X) <= 2000", "~(year(X) > 2000)", "year(X) > 2000 -> ~paper(X)"):
        assert soft(text) == pytest.approx([1, 0.5, 1, 1e-4], abs=1e-4)


def test_a_soft_comparison_does_not_depend_on_units(soft):
    assert soft("year(X, V) -> V / 1000 > 2") == pytest.approx(soft("year(X) > 2000"))


def test_a_soft_comparison_with_an_absent_edge_is_false(soft):
    assert soft("cites(X, Y) -> year(X) > weight(Y, X)").tolist() == [0, 0, 0]


def test_a_soft_comparison_that_divides_by_zero_stays_a_truth_value(soft):
    for text in ("1 / (year(X) - 2000) > 0", "year(X) / open(X) = 1", "year(X) mod open(X) < 1"):
        assert ((soft(text) >= 0) & (soft(text) <= 1)).all()


def test_an_observed_zero_divisor_skips_the_grounding(soft):
    assert len(soft("year(X) / open(X) > 0")) == 2


def test_a_variable_cannot_range_over_predicted_numbers(soft):
    with pytest.raises(UserError, match="V could be any number, as 'year' is predicted"):
        soft("exists V: year(X) != V")
