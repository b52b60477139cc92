"""Users' rules where an absent fact is unknown, and the choice of the mix."""

from math import log
from types import SimpleNamespace

import numpy as np
import pytest
from keras import ops

from ruleweave import Limits, UserError
from ruleweave.logic import parse
from ruleweave_kg import Facts, read_facts
from ruleweave_kg.link.grounding import ground_rules
from ruleweave_kg.link.mixing import PRIOR, SHARES, fit_mix
from ruleweave_kg.link.model import Known, LinkModel
from ruleweave_kg.link.penalty import Penalty

FACTS = read_facts([tuple(word) for word in ("apb", "bpc", "bqa", "drd")])


def grounded(rule):
    return ground_rules(parse(rule), FACTS, Limits())


def open_triples(rule):
    (found,) = grounded(rule)
    rows = found.triples[np.isnan(found.settled)]
    return sorted(map("".join, Facts(FACTS.entities, FACTS.relations, rows)))


@pytest.mark.parametrize(
    ("rule", "left"),
    [
        ("p(X, Y) -> q(Y, X).", "cqb"),
        ("r(X, Z) :- p(X, Y), p(Y, Z).", "arc"),
        ("p(X, Y) <-> q(Y, X).", "cqb"),
        ("p(X, Y) -> ~p(Y, X).", "bpa cpb"),
        ("q(X, Y) & ~r(X, Y) -> p(X, c).", "bra"),
        ("q(X, Y) & q(X, Z) -> Y = Z.", "bqb bqc bqd"),
        ("two(X, Z) :- p(X, Y), p(Y, Z). two(X, Y) -> q(X, Y) | r(X, Y).", "aqc arc"),
    ],
)
def test_known_facts_are_joined_and_the_rest_is_left_to_the_model(rule, left):
    assert open_triples(rule) == left.split()


def test_a_learned_weight_is_the_share_of_groundings_that_the_facts_satisfy():
    assert grounded("[learn]: p(X, Y) -> q(Y, X).")[0].weight == 0.5


def test_a_quantifier_over_unknown_facts_is_refused_with_its_place():
    with pytest.raises(UserError, match=r"1:1: an absent fact is unknown"):
        grounded("p(X, Y) -> exists Z: q(Z, X).")


@pytest.mark.parametrize(
    ("rules", "loss"),
    [
        # All four answers score alike and none is known, so a triple has the odds 2 / 4.
        ("[3]: p(X, Y) -> q(Y, X).", 3 * -log(1 / 3)),
        ("p(X, Y) & p(Y, Z) -> ~r(X, Z).", -log(2 / 3)),
        ("[2]: p(X, Y) -> q(Y, X). [4]: p(X, Y) -> ~r(X, Y).", -log(1 / 3) - 2 * log(2 / 3)),
        ("p(X, Y) & p(Y, Z) -> r(X, Z) & r(Z, X) | r(X, Z) & ~r(Z, X).", -log(1 / 3)),
    ],
)
def test_the_penalty_is_the_weighted_surprise_of_the_open_groundings(rules, loss):
    pytest.importorskip("ruleweave_ltn")
    penalty = Penalty(grounded(rules), Known(FACTS), "probability")
    penalty.strength.assign(0.5)
    even = SimpleNamespace(score_answers=lambda entities, _: ops.zeros((len(entities), 4)))
    assert float(sum(penalty.terms(even).values())) == pytest.approx(0.5 * loss, rel=1e-4)


def knowing(relation, answers):
    """Right about one of two relations, and mildly wrong about the other."""

    def scores(entities, relations):
        table = np.zeros((len(entities), 40), np.float32)
        right = relations % 2 == relation
        shifts = np.where(relations < 2, 1, -1) * np.where(right, 1, 2)
        table[np.arange(len(entities)), (entities + shifts) % 40] = answers
        return table

    return SimpleNamespace(scores=scores)


def test_each_relation_trusts_the_part_that_is_right_about_it_given_enough_facts():
    names = Facts(tuple(map(str, range(40))), ("p", "q"), [[0, 0, 20], [0, 1, 20]])
    val = Facts(names.entities, names.relations, [[e, r, e + 1] for e in range(30) for r in (0, 1)])
    model = LinkModel(names, knowing(0, 9.0), knowing(1, 0.6), np.zeros(4, np.float32))
    fitted, quality = fit_mix(model, val, names)
    assert quality == 1
    assert fitted.shares[0] < 0.6 < fitted.shares[1]
    assert (fit_mix(model, val.take(np.arange(2)), names)[0].shares == SHARES[PRIOR]).all()
