from collections import Counter
from itertools import product

import numpy as np
import pytest

from ruleweave import Column, EdgeSet, Graph, Limits, NodeSet, Schema, UserError
from ruleweave.logic import audit, compile_program, parse, truth, typecheck
from ruleweave.logic.portions import deal, portion

NODES = 7
EDGES = [(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (2, 2), (2, 5), (3, 0), (4, 5), (4, 6), (5, 0)]
CHANCES = np.random.default_rng(0).uniform(0.1, 0.9, NODES).astype(np.float32)


def cited(x):
    return [y for source, y in EDGES if source == x]


RULES = {
    "cites(X, Y) & good(X) -> good(Y).": [lambda w, x=x, y=y: w[x] <= w[y] for x, y in EDGES],
    "good(X) -> exists Y: cites(X, Y) & good(Y).": [
        lambda w, x=x: not w[x] or any(w[y] for y in cited(x)) for x in range(NODES)
    ],
    "good(X) -> atmost 1 Y: cites(X, Y) & good(Y).": [
        lambda w, x=x: not w[x] or sum(w[y] for y in cited(x)) <= 1 for x in range(NODES)
    ],
}


def papers(good=None):
    column = Column("boolean", np.full(NODES, np.nan) if good is None else good, ("no", "yes"))
    nodes = NodeSet(range(NODES), columns={"good": column})
    return Graph({"paper": nodes}, {"cites": EdgeSet("paper", "paper", *np.transpose(EDGES))})


def enumerated(holds):
    worlds = product([0, 1], repeat=NODES)
    return sum(np.where(w, CHANCES, 1 - CHANCES).prod() for w in worlds if holds(w))


def dealt_truths(semantics, rule, size, most, seed):
    program = typecheck(parse(rule), Schema.of(graph := papers(), ["good"]))
    circuits, rng = compile_program(program, exact=True), np.random.default_rng(seed)
    (hands,) = deal(program, circuits, graph, Limits(), size, most, rng)
    for hand in hands:
        rows, arrays = portion([hand], {"paper": np.array([6, 6])})
        read = CHANCES[rows["paper"]]
        yield truth(
            circuits[0],
            semantics.probability,
            {"paper.good": np.stack([1 - read, read], 1)},
            arrays,
        )


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("size", [1, 7, 100])
def test_portions_hold_every_grounding_at_its_probability_in_the_whole_graph(semantics, rule, size):
    wanted = np.array([*map(enumerated, RULES[rule])])
    found = np.concatenate([*dealt_truths(semantics, rule, size, 100, 0)])
    assert np.allclose(np.sort(found[: len(wanted)]), np.sort(wanted), atol=1e-5)
    assert np.allclose(found[len(wanted) :], found[: len(found) - len(wanted)], atol=1e-5)


def test_every_grounding_is_as_likely_to_be_dealt(semantics):
    rule = next(iter(RULES))
    drawn = (each for seed in range(60) for each in dealt_truths(semantics, rule, 6, 2, seed))
    counts = Counter(np.concatenate([*drawn]).round(4).tolist())
    assert len(counts) == len(EDGES)
    assert max(counts.values()) < 2 * min(counts.values())


def test_an_audit_thins_the_outer_groundings_until_their_whole_groups_fit():
    rule, graph = "r: atleast 1 Y: cites(X, Y) & good(Y).", papers([1, 0, 1, 0, 1, 0, 1])
    limits, (whole,) = Limits(groundings=10, sample=8), audit(rule, graph).values()
    with pytest.raises(UserError, match="needs 11 groundings"):
        audit(rule, graph, limits)
    (part,) = audit(rule, graph, limits, sample=True).values()
    (rows,) = part.nodes.values()
    assert 0 < part.groundings < part.sampled_from == NODES
    assert np.array_equal(part.holds, whole.holds[rows])
