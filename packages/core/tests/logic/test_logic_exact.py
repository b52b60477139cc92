"""Exact probabilities of rules with far too many assignments to list, against closed forms."""

from itertools import combinations, product

import numpy as np
import pytest

from ruleweave import Graph, Limits, Schema, UserError, logic
from ruleweave.graph.column import Column
from ruleweave.graph.graph import EdgeSet, NodeSet
from ruleweave.graph.targets import TargetOptions

FLAGS = [f"c{number}" for number in range(30)]


def table(rows, edges=(), **columns):
    observed = {name: Column("number", np.array(cells, float)) for name, cells in columns.items()}
    links = {"link": EdgeSet("row", "row", *np.transpose(edges))} if len(edges) else {}
    return Graph({"row": NodeSet(np.arange(rows), columns=observed)}, links)


def grounded(text, graph, targets, classes=2, **limits):
    values = [*map(str, range(classes))]
    kind = {"type": "boolean"} if classes == 2 else {"type": "class", "values": values}
    for name in targets:
        blank = Column(kind["type"], np.full(len(graph.nodes["row"]), np.nan), tuple(values))
        graph = graph.with_column("row", name, blank)
    schema = Schema.of(graph, [TargetOptions(name=name, **kind) for name in targets])
    program = logic.typecheck(logic.parse(text), schema)
    circuits = logic.compile_program(program, exact=True)
    return logic.ground(program, circuits, graph, Limits(**limits))[0]


@pytest.fixture
def chances(semantics):
    """Return a rule's truths and its grounding, given [targets, rows, classes] predictions."""

    def run(text, graph, targets, predictions):
        found = grounded(text, graph, targets, predictions.shape[2])
        by_key = {f"row.{name}": each for name, each in zip(targets, predictions, strict=True)}
        return logic.truth(found.circuit, semantics.probability, by_key, found.arrays), found

    return run


def drawn(*shape):
    return np.random.default_rng(0).dirichlet(np.ones(shape[-1]), shape[:-1])


def edges(grounding):
    return sum(len(array) for name, array in grounding.arrays.items() if "_edges" in name)


@pytest.mark.parametrize(
    "text",
    [
        " + ".join(FLAGS) + " = 1",
        " & ".join(
            [f"({' | '.join(FLAGS)})", *(f"~({a} & {b})" for a, b in combinations(FLAGS, 2))]
        ),
        " | ".join(" & ".join("~" * (a != b) + b for b in FLAGS) for a in FLAGS),
    ],
    ids=["sum", "pairs", "cases"],
)
def test_exactly_one_of_30_columns(chances, text):
    found, grounding = chances(text, table(5), FLAGS, p := drawn(30, 5, 2))
    assert found == pytest.approx(
        p[..., 0].prod(axis=0) * (p[..., 1] / p[..., 0]).sum(axis=0), 1e-6, 0
    )
    assert edges(grounding) <= 5 * 3 * 30


@pytest.mark.parametrize("size", [30, 200])
def test_a_hierarchy_of_columns_written_level_by_level(chances, size):
    p = drawn(size, 4, 2)

    def below(node):
        """The chance that a subtree is consistent with its root false, and at all."""
        children = [below(child) for child in (2 * node + 1, 2 * node + 2) if child < size]
        off, free = np.prod(children, axis=0) if children else (1, 1)
        return p[node, :, 0] * off, p[node, :, 0] * off + p[node, :, 1] * free

    text = " & ".join(f"(c{node} -> c{(node - 1) // 2})" for node in range(1, size))
    found, grounding = chances(text, table(4), [f"c{node}" for node in range(size)], p)
    assert found == pytest.approx(below(0)[1], 1e-6, 0)
    assert edges(grounding) <= 4 * size * 40


@pytest.mark.parametrize(("digits", "sign"), [(2, "="), (2, "<"), (2, "!="), (4, "=")])
def test_a_sum_of_numbers_remembers_only_the_carry(chances, digits, sign):
    names, totals = FLAGS[: 2 * digits], [0, 7, 99, 100, 2 * 10**digits - 2, 10**digits * 3, 1.5]
    totals = totals if digits == 2 else totals[:-1]
    text = " + ".join(f"{10 ** (n % digits)} * {name}" for n, name in enumerate(names))
    p = drawn(2 * digits, len(totals), 10)
    found, grounding = chances(f"{text} {sign} total", table(len(totals), total=totals), names, p)
    for row, total in enumerate(totals):
        numbers = [np.ones(1), np.ones(1)]
        for place, each in enumerate(p[:, row]):
            numbers[place // digits] = np.kron(each, numbers[place // digits])
        sums = np.arange(len(mass := np.convolve(*numbers)))
        held = {"=": sums == total, "<": sums < total, "!=": sums != total}[sign]
        assert found[row] == pytest.approx(mass[held].sum(), 1e-6, 1e-15)
    assert sign != "=" or edges(grounding) <= len(totals) * 30 * digits


def test_a_product_of_four_digits(chances):
    p, graph = drawn(4, 3, 10), table(3, total=[12, np.nan, 0])
    found, grounding = chances("c0 * c1 - c2 / c3 = total", graph, FLAGS[:4], p)
    expected = [
        sum(
            p[range(4), row, [a, b, c, d]].prod()
            for a, b, c, d in product(range(10), repeat=4)
            if d and (a * b - total) * d == c
        )
        for row, total in ((0, 12), (2, 0))
    ]
    assert (found, grounding.skipped) == (pytest.approx(expected), 1)


def test_two_variables_that_name_one_row_name_one_cell(chances):
    graph, p = table(2, [(0, 0), (0, 1)]), drawn(1, 2, 3)
    found, _ = chances("link(X, Y) & c0(X, C) -> c0(Y, C)", graph, ["c0"], p)
    assert found == pytest.approx([1, p[0, 0] @ p[0, 1]])


def test_a_cell_that_all_rows_are_compared_with_comes_first(chances):
    graph, p = table(31, [(0, n) for n in range(1, 31)]), drawn(1, 31, 20)
    some, every = "exists Y: link(X, Y) & c0(Y, C)", "forall Y: link(X, Y) -> c0(Y, C)"
    found, grounding = chances(f"c0(X, C) -> ({some}) & ~({every})", graph, ["c0"], p)
    assert found[0] == pytest.approx(p[0, 0] @ (1 - (1 - p[0, 1:]).prod(0) - p[0, 1:].prod(0)))
    assert edges(grounding) <= 30 * 3 * 20**2


def test_two_counts_of_the_same_100_rows_are_one_event(chances):
    graph, p = table(101, [(0, n) for n in range(1, 101)]), drawn(1, 101, 2)
    counted = "Y: link(X, Y) & c0(Y)"
    found, _ = chances(f"(atleast 48 {counted}) & (atmost 52 {counted})", graph, ["c0"], p)
    counts = np.ones(1)
    for each in p[0, 1:]:
        counts = np.convolve(counts, each)
    assert found == pytest.approx([counts[48:53].sum(), *[0] * 100])


def test_a_rule_whose_diagram_is_too_large_is_refused_by_name():
    random = np.random.default_rng(0)
    text = " & ".join(f"({' | '.join(random.choice(FLAGS, 3))})" for _ in range(60))
    with pytest.raises(UserError, match=r"(?s)exact probability.*`product`.*limits\.nodes.*big:"):
        grounded(f"big: {text}", table(1), FLAGS, nodes=500)


def test_batches_get_the_same_names_and_keep_their_truths(semantics):
    text, p = "c0(X) -> atmost 1 Y: link(X, Y) & c0(Y)", {"row.c0": drawn(5, 2)}
    graphs = [table(5, [(0, 1)]), table(5, [(0, n) for n in range(5)]), table(5, [(0, 0), (0, 1)])]
    found = [grounded(text, graph, ["c0"]) for graph in graphs]
    aligned = logic.align([each.arrays for each in found])
    assert len({tuple(arrays) for arrays in aligned}) == 1
    for each, arrays in zip(found, aligned, strict=True):
        truths = [
            logic.truth(each.circuit, semantics.probability, p, a) for a in (each.arrays, arrays)
        ]
        assert truths[0] == pytest.approx(truths[1])
