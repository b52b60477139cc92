import math

import pandas as pd
import pytest

import ruleweave as rw

HALF, FIFTH = math.log(2), -math.log(0.8)


def test_a_weight_is_a_confidence_that_counts_once_and_feeds_no_other_clause():
    found = rw.logic.infer(f"""
        link(a, b). link(a, c). link(b, d). link(c, d). seen(a, d).
        [{HALF}]: near(X, Y) :- link(X, A), link(A, Y).
        [{FIFTH}]: seen(X, Y) -> near(X, Y).
        [{HALF}]: near(X, Y) :- near(Y, X).
    """)
    assert found.marginals == {"near(a,d)": pytest.approx(1 - 0.5 * 0.8)}


def test_given_atoms_and_unweighted_clauses_are_known():
    rules = f"parent(X, Y) :- mum(X, Y). [{HALF}]: child(X, Y) :- parent(Y, X)."
    found = rw.logic.infer(rules, {"mum(a, b)": 1, "child(c, a)": 1})
    assert found.marginals == {"child(b,a)": pytest.approx(0.5), "child(c,a)": 1}


def test_a_graph_gives_facts_and_queries_choose_the_atoms():
    nodes = {"n": rw.NodeSet(["7", "007", "Ann"])}
    graph = rw.Graph(nodes, {"knows": rw.EdgeSet("n", "n", [0, 1], [2, 2])})
    rules = f"[{HALF}]: 'knows'(X, Y) :- knows(Y, X)."
    found = rw.logic.infer(rules, facts=graph, queries=['knows("Ann", Y)'])
    assert found.marginals == pytest.approx({"knows('Ann',7)": 0.5, "knows('Ann','007')": 0.5})
    found = rw.logic.infer("met(X) :- knows(X, _).", facts=graph, queries=["met(7)"])
    assert found.marginals == {"met(7)": 1}


def lives(name="born"):
    nodes = {"n": rw.NodeSet(["ann", "bob", "cy", "007", "7", "1.5"])}
    return rw.Graph(nodes, {name: rw.EdgeSet("n", "n", [0, 1, 2], [3, 4, 5])})


@pytest.mark.parametrize(
    ("place", "atom"), [("007", "ann,'007'"), ("7", "bob,7"), ('"7"', "bob,7"), ("1.5", "cy,'1.5'")]
)
def test_a_constant_means_the_id_that_is_spelt_like_it(place, atom):
    for body, query in (("true", place), (f"Y = {place}", "Y"), (f"born(X, {place})", "Y")):
        rules = f"[{HALF}]: lives(X, Y) :- born(X, Y), {body}."
        found = rw.logic.infer(rules, facts=lives(), queries=[f"lives(X, {query})"])
        assert found.marginals == {f"lives({atom})": pytest.approx(0.5)}


def test_a_misspelling_is_never_silently_empty(caplog):
    with pytest.raises(rw.UserError, match=r"no 'anne'\. Did you mean 'ann'"):
        rw.logic.infer("lives(X, Y) :- born(X, Y).", facts=lives(), queries=["lives(anne, Y)"])
    with pytest.raises(rw.UserError, match="'born' takes 2"):
        rw.logic.infer("[1]: lives(X, X) :- born(X).", facts=lives())
    assert rw.logic.infer("[1]: lives(X, Y) :- bron(X, Y).", facts=lives()).marginals == {}
    assert "'bron' has no facts, so it is empty. Did you mean 'born'?" in caplog.text


def test_a_relation_is_not_taken_for_a_part_of_the_program():
    for name in ("known lives", "clause 0"):
        found = rw.logic.infer(f"[{HALF}]: lives(X, Y) :- `{name}`(X, Y).", facts=lives(name))
        assert [*found.marginals.values()] == pytest.approx([0.5] * 3)


def test_facts_may_have_a_relation_named_evidence():
    pairs = pd.DataFrame({"source": ["claim"], "target": ["doc"]})
    nodes = {"thing": {"path": pd.DataFrame({"id": ["claim", "doc"]}), "id": "id"}}
    facts = rw.read({"nodes": nodes, "edges": {"evidence": {"path": pairs}}})
    found = rw.logic.infer(f"[{HALF}]: evidence(X, Y) :- evidence(Y, X).", facts=facts)
    assert found.marginals == pytest.approx({"evidence(claim,doc)": 1, "evidence(doc,claim)": 0.5})
    text = "0.5::backed(C) :- evidence(C, D). evidence(backed(claim), true)."
    found = rw.logic.infer(text, facts=facts, queries=["backed(C)", "evidence(claim, D)"])
    assert found.marginals == {"backed(claim)": 1, "evidence(claim,doc)": 1}
