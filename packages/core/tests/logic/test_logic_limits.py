import sys

import numpy as np
import pytest

from ruleweave import Graph, Schema, UserError, logic
from ruleweave.graph.column import Column
from ruleweave.graph.graph import EdgeSet, NodeSet
from ruleweave.limits import DEFAULT_LIMITS, Limits


def network(size, senders=(), receivers=()):
    """Nodes in teams of two, with `good` true of all."""
    rows = np.arange(size)
    columns = {
        "good": Column("boolean", np.ones(size), ("0", "1")),
        "team": Column("number", rows // 2),
        "floor": Column("number", rows // 100),
        "desk": Column("number", rows % 100),
    }
    edges = {"link": EdgeSet("node", "node", senders, receivers)}
    return Graph({"node": NodeSet(rows, columns=columns)}, edges)


def chain(size):
    return network(size, range(size - 1), range(1, size))


def train(text, graph, semantics, limits=DEFAULT_LIMITS):
    """Take one rule through every stage, and return its truths if `good` is certain."""
    program = logic.typecheck(logic.parse(text), Schema.of(graph, ["good"]), limits)
    (found,) = logic.audit(program, graph, limits).values()
    circuits = logic.compile_program(program, semantics.exact, limits)
    (grounding,) = logic.ground(program, circuits, graph, limits)
    certain = {"node.good": np.tile([0.0, 1.0], (len(graph.nodes["node"]), 1))}
    truths = logic.truth(circuits[0], semantics, certain, grounding.arrays)
    assert (truths == 0).sum() == found.violations
    return truths.tolist()


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("(", ")"),
        ("~", ""),
        ("~(", ")"),
        ("(node(X) <-> node(X) -> team(X) < 0 | team(X) < 0 ^ node(X) & ", ")"),
        ("(forall Y: link(X, Y) -> ", ")"),
    ],
)
def test_a_formula_may_nest_100_deep(semantics, opening, closing):
    usual = sys.getrecursionlimit()
    assert {*train(opening * 100 + "good(X)" + closing * 100, chain(2), semantics.product)} == {1}
    with pytest.raises(UserError, match=r"nested more than 100 deep.*limits\.nesting"):
        logic.parse(opening * 101 + "good(X)" + closing * 101)
    assert sys.getrecursionlimit() == usual


def test_nested_quantifiers_are_not_solved_twice_at_each_level():
    hops = "".join(f"exists X{n + 1}: link(X{n}, X{n + 1}) & good(X{n + 1}) & " for n in range(60))
    (found,) = logic.audit(f"{hops} node(X0)", chain(70)).values()
    assert (found.groundings, found.violations) == (70, 60)


@pytest.mark.parametrize("sign", "&|^")
def test_a_chain_of_10_000_operands_is_flat(sign):
    assert len(logic.parse(sign.join("a" * 10_000)).statements[0].formula.operands) == 10_000


def test_a_long_chain_passes_through_every_stage(semantics):
    text = " | ".join(f"desk(X) = {n}" for n in range(1, 10_000)) + " | ~good(X)"
    assert train(text, chain(2), semantics.probability) == [0, 1]


def test_two_hops_through_a_hub_are_counted_and_refused():
    spokes, hub = np.arange(1, 100_001), np.zeros(100_000)
    graph = network(100_001, np.r_[spokes, hub], np.r_[hub, spokes])
    with pytest.raises(UserError, match=r"(?s)10,000,100,000 groundings.*limits\.groundings.*far:"):
        logic.audit("far: link(X, Y) & link(Y, Z) -> good(Z).", graph)


@pytest.mark.parametrize(
    ("body", "groundings"),
    [
        ("team(X, T) & team(Y, T)", 2000),
        ("team(X) + 1 = team(Y)", 1996),
        ("floor(X, F) & floor(Y, F) & desk(X, D) & desk(Y, D)", 1000),
        ("good(X) & good(Y) & (link(X, Y) | link(Y, X))", 1998),
        ("link(X, A) & (link(A, B) | A = B) & link(B, Y)", 997 + 998),
        ("good(X) & good(Y) & (exists Z: link(X, Z) & link(Z, Y))", 998),
    ],
)
def test_a_join_never_takes_all_pairs(body, groundings):
    found = logic.audit(f"r: {body} -> X != Y", chain(1000), Limits(groundings=2000))
    assert found["r"].groundings == groundings


def test_the_closure_of_a_long_chain_is_found_within_the_limit():
    text = "up(X, Y) :- link(X, Y). up(X, Z) :- up(X, Y), link(Y, Z). r: up(X, Y) -> X != Y."
    assert logic.audit(text, chain(400))["r"].groundings == 400 * 399 // 2
    with pytest.raises(UserError, match=r"limits\.groundings"):
        logic.audit(text, chain(400), Limits(groundings=10_000))


@pytest.mark.parametrize(
    ("body", "levels", "limit"), [("d{0}(X), d{0}(X)", 60, "nodes"), ("d{0}(X)", 101, "nesting")]
)
def test_definitions_are_measured_before_they_are_written_out(body, levels, limit):
    text = "".join(f"d{n + 1}(X) :- {body.format(n)}. " for n in range(levels))
    with pytest.raises(UserError, match=rf"limits\.{limit}"):
        logic.audit(f"d0(X) :- good(X). {text} d{levels}(X).", chain(2))


@pytest.mark.parametrize("limit", ["states", "values"])
def test_the_tensors_of_a_loss_are_limited(semantics, limit):
    text = "link(X, Y) -> good(X) + good(Y) = 2"
    with pytest.raises(UserError, match=rf"limits\.{limit}"):
        train(text, chain(3), semantics.probability, Limits(**{limit: 3}))
