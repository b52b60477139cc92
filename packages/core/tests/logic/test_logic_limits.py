import sys
import tracemalloc

import numpy as np
import pytest

from ruleweave import Graph, Schema, UserError, logic
from ruleweave.graph.column import Column
from ruleweave.graph.graph import EdgeSet, NodeSet
from ruleweave.limits import DEFAULT_LIMITS, Limits
from ruleweave.logic import fixpoint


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


def star(degree):
    spokes, hub = np.arange(1, degree + 1), np.zeros(degree)
    return network(degree + 1, np.r_[spokes, hub], np.r_[hub, spokes])


def grounded(text, graph, limits):
    program = logic.typecheck(logic.parse(text), Schema.of(graph, ["good"]), limits)
    return logic.ground(program, logic.compile_program(program, True, limits), graph, limits)[0]


def test_two_hops_through_a_hub_are_counted_and_refused():
    graph = star(100_000)
    with pytest.raises(UserError, match=r"(?s)10,000,100,000 groundings.*limits\.groundings.*far:"):
        logic.audit("far: link(X, Y) & link(Y, Z) -> good(Z).", graph)


def test_training_samples_two_hops_through_a_hub_in_little_memory_and_says_so(caplog):
    graph, text = star(100_000), "far: link(X, Y) & link(Y, Z) & good(X) -> good(Z)."
    tracemalloc.start()
    grounding = grounded(text, graph, Limits(sample=50_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (grounding.groundings, grounding.sampled_from) == (50_000, 10_000_100_000)
    assert "'far' has about 10,000,100,000 groundings" in caplog.text
    assert peak < 100e6


def test_a_sample_is_uniform_over_the_groundings_of_a_join_with_several_steps():
    # Of the 2 · 300² walks of three hops, half start at the hub.
    text, limits = "r: link(W, X) & link(X, Y) & link(Y, Z) -> W != 0.", Limits(groundings=20_000)
    found = logic.audit(text, star(300), limits, sample=True)["r"]
    assert found.summary()["sampled_from"] == pytest.approx(2 * 300**2, rel=0.1)
    assert found.satisfaction == pytest.approx(0.5, abs=0.05)
    assert len({*zip(*found.nodes.values(), strict=True)}) == found.groundings <= 20_000


@pytest.mark.parametrize(
    "text",
    [
        "[hard]: link(X, Y) & link(Y, Z) -> good(Z).",
        "[hard]: node(X) -> exists Y, Z: link(X, Y) & link(Y, Z) & good(Z).",
        "node(X) -> exists Y, Z, A, B: link(X, Y) & link(Y, Z) & link(Z, A) & link(A, B).",
    ],
)
def test_a_hard_rule_and_the_group_of_a_quantifier_are_never_sampled(text):
    with pytest.raises(UserError, match=r"limits\.groundings"):
        logic.audit(text, star(300), Limits(groundings=20_000), sample=True)


def test_a_sample_of_outer_groundings_keeps_each_group_whole():
    # Node n links to all up to n, so it starts (n + 1)(n + 2) / 2 walks of two hops.
    graph, limits = network(60, *np.tril_indices(60)), Limits(groundings=10_000)
    walks = [(n + 1) * (n + 2) // 2 for n in range(60)]
    counts = " | ".join(
        f"(desk(X) = {n} & exactly {walks[n]} Y, Z: link(X, Y) & link(Y, Z))" for n in range(60)
    )
    found = logic.audit(f"r: node(X) -> {counts}", graph, limits, sample=True)["r"]
    assert sum(walks) > limits.groundings
    assert 5 < found.groundings < 60
    assert (found.violations, found.sampled_from) == (0, 60)


def test_a_grounding_of_many_variables_counts_as_several():
    text = "r: " + " & ".join(f"link(X{n}, X{n + 1})" for n in range(15)) + " -> good(X0)"
    assert logic.audit(text, chain(100), Limits(groundings=170))["r"].groundings == 85
    with pytest.raises(UserError, match="85 groundings of 16 variables, and the limit is 84"):
        logic.audit(text, chain(100), Limits(groundings=169))
    assert logic.audit(text, chain(100), Limits(groundings=169), sample=True)["r"].groundings == 84


def test_weighing_the_next_step_takes_no_room_for_each_variable():
    text = "r: " + " | ".join(f"good(X{n})" for n in range(100))
    tracemalloc.start()
    with pytest.raises(UserError, match="131,072 groundings of 17 variables"):
        logic.audit(text, chain(2), Limits(groundings=200_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6


def test_a_grounding_is_measured_as_it_is_written_out():
    # The walks double with each hop. At the ninth, 512 have a cell, a value and a quantifier each.
    hops = "".join(f"exists X{n + 1}: link(X{n}, X{n + 1}) & good(X{n + 1}) & " for n in range(12))
    graph, limits = network(2, [0, 0, 1, 1], [0, 1, 0, 1]), Limits(nodes=1000)
    with pytest.raises(UserError, match=r"1,536 or more parts.*limits\.nodes"):
        grounded(f"{hops} node(X0)", graph, limits)


def test_a_hub_that_ties_cells_together_is_refused_by_name():
    text = "link(X, Y) & good(X) -> exists Z: link(Y, Z) & good(Z)."
    with pytest.raises(UserError, match=r"(?s)ties 300 predicted cells.*limits\.cells.*link"):
        grounded(text, star(300), DEFAULT_LIMITS)
    with pytest.raises(UserError, match=r"10,000,100,000 predicted cells.*limits\.groundings"):
        grounded(text, star(100_000), DEFAULT_LIMITS)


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


def test_each_tuple_of_the_closure_of_2000_nodes_is_derived_once(monkeypatch):
    derived, consequences = [], fixpoint.consequences

    def counted(*arguments):
        derived.append(len(tuples := consequences(*arguments)))
        return tuples

    monkeypatch.setattr(fixpoint, "consequences", counted)
    text = """up(X, Y) :- link(X, Y). up(X, Z) :- up(X, Y), link(Y, Z).
        free(X) :- node(X), ~up(X, 1000). free(Y) :- free(X), link(X, Y).
        r: free(X) -> team(X) >= 500."""
    found = logic.audit(text, chain(2000))["r"]
    assert (found.groundings, found.violations) == (1000, 0)
    assert sum(derived) == 2000 * 1999 // 2 + 1000 + 999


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
