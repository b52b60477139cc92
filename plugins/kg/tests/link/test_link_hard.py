"""Hard rules, where an absent fact is unknown."""

import json
from itertools import product

import numpy as np
import pytest

import ruleweave as rw
from ruleweave.io.results import read_csv
from ruleweave.logic import parse
from ruleweave_kg import Facts
from ruleweave_kg.link.guarantee import guarantee

RULES = """
    inverse [hard]: p(X, Y) <-> q(Y, X).
    chain [hard]: p(X, Y) & (p(Y, Z) | r(Y, Z)) -> r(X, Z).
    single [hard]: ~q(X, Y) | ~q(X, Z) | Y = Z.
    reach(X, Y) :- r(X, Y).
    reach(X, Z) :- reach(X, Y), r(Y, Z).
    acyclic [hard]: ~reach(X, X).
"""
SIZE = 6
EVERY = np.array([*product(range(SIZE), range(3), range(SIZE))])


def closure(triples):
    """Return the facts that follow under `RULES`, as [head, relation, tail], or None."""
    known = np.zeros((SIZE, 3, SIZE), bool)
    known[tuple(np.transpose(triples))] = True
    p, q, r = known.transpose(1, 0, 2)
    p |= q.T
    q |= p.T
    for _ in range(SIZE):
        r |= p @ (p | r)
    cyclic = np.linalg.matrix_power(r, SIZE).any()
    return None if cyclic or q.sum(axis=1).max() > 1 else known


def guaranteed(rules, triples, **limits):
    facts = Facts(tuple("abcdef"), ("p", "q", "r"), triples)
    return guarantee(parse(rules), facts, rw.Limits(**limits))


@pytest.mark.parametrize("seed", range(8))
def test_a_triple_is_implied_or_excluded_just_as_forward_chaining_has_it(seed):
    triples = np.random.default_rng(seed).permutation(EVERY[EVERY[:, 0] != EVERY[:, 2]])[:4]
    if (follows := closure(triples)) is None:
        with pytest.raises(rw.UserError, match="break this rule at X="):
            guaranteed(RULES, triples)
        return
    follows[tuple(triples.T)] = False
    wanted = [0 if closure([*triples, each]) is None else np.nan for each in EVERY]
    wanted = np.where(follows.ravel(), 1, wanted)
    # Under the low limit, the guesses are tried a few at a time.
    found = guaranteed(RULES, triples, groundings=100 if seed == 1 else 10**6).settle(EVERY)
    np.testing.assert_array_equal(found[0], wanted)
    assert ((found[1] == "") == np.isnan(wanted)).all()


@pytest.mark.parametrize(
    "rule",
    [
        "p(X, Y) -> q(X, Y) | r(X, Y)",
        "p(X, Y) & ~q(X, Y) -> r(X, Y)",
        "p(X, Y) -> exists Z: q(Y, Z)",
        "p(X, Y) -> atmost 1 Z: p(X, Z)",
    ],
)
def test_a_rule_that_leaves_a_choice_of_facts_is_refused(rule):
    with pytest.raises(rw.UserError, match="1:1: an absent fact is unknown"):
        guaranteed(f"[hard]: {rule}.", [[0, 0, 1]])


def test_a_saved_run_ranks_answers_and_explains_under_them(families, tmp_path, cli):
    """The soft rule would make `young5` a child of `old5` too."""
    pytest.importorskip("ruleweave_ltn")
    rules = [
        "inverse [hard]: parent(X, Y) <-> child(Y, X).",
        "single [hard]: child(X, Y) & child(X, Z) -> Y = Z.",
        "[9]: parent(X, Y) & parent(Y, Z) -> child(Z, X).",
    ]
    test = [("young5", "child", "middle5"), ("middle4", "child", "old4")]
    data, train = {**families, "test": test}, {"use": "rules", "mining": None}
    more = {"rules": rules, "regularizer": {"strength": 1}}
    rw.run({"task": "link", "data": data, "train": train, **more}, out := tmp_path / "run")
    run = rw.load(out)
    assert run.metrics["hard"] == {"inverse": {"implied": 4}, "single": {"implied": 0}}
    assert run.predictions[["score", "head_rank", "tail_rank"]].to_numpy().tolist() == [[1] * 3] * 2
    assert (
        run.model.parts(*np.array([[run.model.facts.entity("young5")], [0]]))["rules"].max() > 0.9
    )
    best, *others = json.loads(cli("ask", out, "child(young5, ?)", "--json").output)
    assert (best["tail"], best["score"], best["settled_by"]) == ("middle5", 1, "inverse")
    assert {(each["score"], each["settled_by"]) for each in others} == {(0, "single")}
    assert "'single' excludes it" in cli("explain", out, "child(young5, old5)").output
    for _ in range(2):
        run.predict([("young5", "child", "old5"), ("nobody", "child", "?")], tmp_path / "out.csv")
    rows = read_csv(tmp_path / "out.csv")[["score", "settled_by"]].to_numpy().tolist()
    assert rows == [["0.0", "single"], ["", ""]]
    assert "which imply 4 new facts" in (out / "report.html").read_text(encoding="utf-8")
