"""Random rules on random graphs, against nested loops that share no code with the product.

A formula is a tuple that starts with its operator. Variables are named by their range: P for
papers, A for authors, and V, followed by a column's name, for the values of that column.
"""

import math
import operator
import os
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from fractions import Fraction
from itertools import count, product
from random import Random

import numpy as np
import pytest
from hypothesis import given, note, settings
from hypothesis import strategies as st

from ruleweave import Graph, Schema, logic
from ruleweave.graph.column import Column
from ruleweave.graph.graph import EdgeSet, NodeSet
from ruleweave.graph.targets import TargetOptions
from ruleweave.logic.circuit import Unrolled

SETS = {"P": "paper", "A": "author"}
ENDS = {"cites": "PP", "wrote": "AP"}
DAYS = ("2020-01-01", "2020-03-01", "2021-01-01")
NUMBERS = tuple(map(Fraction, ("-1", "0.1", "0.2", "0.3", "2")))
COLUMNS = {  # The set, the kind and the values.
    "open": ("paper", "boolean", (0, 1)),
    "good": ("paper", "boolean", (0, 1)),
    "topic": ("paper", "class", ("ai", "db", "os")),
    "venue": ("paper", "class", ("os", "ai")),
    "digit": ("paper", "class", (1, 2)),
    "size": ("paper", "number", NUMBERS),
    "day": ("paper", "date", DAYS),
    "senior": ("author", "boolean", (0, 1)),
    "field": ("author", "class", ("db", "ai", "hci")),
    "age": ("author", "number", NUMBERS),
    "weight": ("cites", "number", NUMBERS),
    "lead": ("wrote", "boolean", (0, 1)),
}
TARGETS = ("good", "topic", "digit")
SIGNS = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
ARITHMETIC = {"+": "add", "-": "sub", "*": "mul"}
CONNECTIVES = {
    "~": lambda a: not a,
    "&": lambda *parts: all(parts),
    "|": lambda *parts: any(parts),
    "^": lambda *parts: sum(parts) % 2 == 1,
    "->": lambda a, b: b or not a,
    "<-": lambda a, b: a or not b,
    "<->": operator.eq,
}
QUANTIFIERS = {
    "forall": lambda truths, _: all(truths),
    "exists": lambda truths, _: any(truths),
    "atleast": lambda truths, n: sum(truths) >= n,
    "atmost": lambda truths, n: sum(truths) <= n,
    "exactly": lambda truths, n: sum(truths) == n,
}


def ends(name):
    return ENDS.get(name) or name[0].upper()


@dataclass
class Data:
    sizes: dict
    edges: dict
    cells: dict
    derived: dict = field(default_factory=dict)

    @classmethod
    def draw(cls, random, repeats):
        sizes = {"P": random.randint(1, 3), "A": random.randint(1, 2)}
        edges = {}
        for name, (source, target) in ENDS.items():
            pairs = [*product(range(sizes[source]), range(sizes[target]))]
            edges[name] = random.choices(pairs, k=random.randint(0, len(pairs) + 1))
            edges[name] = edges[name] if repeats else [*dict.fromkeys(edges[name])]
        rows = {SETS[k]: n for k, n in sizes.items()} | {k: len(e) for k, e in edges.items()}
        cells = {c: random.choices(v, k=rows[name]) for c, (name, _, v) in COLUMNS.items()}
        return cls(sizes, edges, cells)

    def blanked(self, random, spared=()):
        """Blank some cells, but never the last of a number, so that value ranges stay."""
        cells = {column: [*values] for column, values in self.cells.items()}
        for column, values in cells.items():
            for row, value in enumerate(values):
                last = COLUMNS[column][1] in ("number", "date") and values.count(value) == 1
                if column not in spared and not last and random.random() < 0.3:
                    values[row] = None
        return replace(self, cells=cells)

    def graph(self):
        columns = {name: {} for name in (*SETS.values(), *ENDS)}
        for column, (name, kind, values) in COLUMNS.items():
            labels = tuple(map(str, values)) if kind in ("class", "boolean") else ()
            code = values.index if labels else float
            if kind == "date":
                code = lambda day: (date.fromisoformat(day) - date(1970, 1, 1)).days  # noqa: E731
            cells = [np.nan if cell is None else code(cell) for cell in self.cells[column]]
            columns[name][column] = Column(kind, np.array(cells), labels)
        nodes = {
            name: NodeSet([f"n{row}" for row in range(self.sizes[key])], columns=columns[name])
            for key, name in SETS.items()
        }
        edges = {
            name: EdgeSet(
                *map(SETS.get, ENDS[name]), *np.reshape(pairs, (-1, 2)).T, columns=columns[name]
            )
            for name, pairs in self.edges.items()
        }
        return Graph(nodes, edges)


class Writer:
    """Draws well-typed formulas. `scope` lists the variables in reach, outermost first."""

    def __init__(self, random, edge_columns=True):
        self.random, self.pick, self.numbers = random, random.choice, count()
        self.columns = [c for c, (name, *_) in COLUMNS.items() if edge_columns or name not in ENDS]
        self.predicates = dict(ENDS)

    def node(self, key, scope, anonymous=False):
        options = [name for name in scope if name[0] == key]
        if anonymous and self.random.random() < 0.1:
            return f"_{key}"
        return self.pick(options) if options and self.random.random() < 0.93 else "n0"

    def cell(self, scope, columns):
        column = self.pick([each for each in columns if each in self.columns])
        row = tuple(self.node(key, scope) for key in ends(COLUMNS[column][0]))
        return ("cell", column, row)

    def number(self, scope, depth):
        if depth and self.random.random() < 0.4:
            return (self.pick([*ARITHMETIC]), *(self.number(scope, depth - 1) for _ in "ab"))
        variables = [v for v in scope if v.startswith(("Vsize", "Vdigit", "Vsum"))]
        if variables and self.random.random() < 0.5:
            return self.pick(variables)
        if self.random.random() < 0.2:
            return ("constant", self.pick(NUMBERS))
        return self.cell(scope, ["size", "age", "weight", "digit"])

    def atom(self, scope):
        pick, sign = self.pick, self.pick(["=", "=", "!="])
        values = [v for v in scope if v[0] == "V" and not v.startswith("Vsum")]
        if values and self.random.random() < 0.4:
            return self.has_value(pick(values), scope)
        match self.random.randrange(10):
            case 0 | 1 | 2:
                name = pick([*self.predicates])
                row = tuple(self.node(key, scope, True) for key in self.predicates[name])
                return ("related", name, row)
            case 3 | 4:
                return ("flag", self.cell(scope, ["open", "good", "senior", "lead"]))
            case 5:
                cell = self.cell(scope, ["topic", "venue", "field", "digit", "day"])
                sign = pick([*SIGNS]) if cell[1] == "day" else sign
                return (sign, cell, ("constant", pick(COLUMNS[cell[1]][2])))
            case 6:
                alike = pick([["topic", "topic", "venue", "field"], ["day"], ["good", "senior"]])
                return (sign, self.cell(scope, alike), self.cell(scope, alike))
            case 7 if nodes := [v for v in scope if v[0] in SETS]:
                return (sign, first := pick(nodes), self.node(first[0], scope))
        left = self.cell(scope, ["size", "age", "weight"])
        if self.random.random() < 0.4:
            left = (pick([*ARITHMETIC]), left, self.number(scope, 0))
        return (pick([*SIGNS, "=", "="]), left, self.number(scope, 1))

    def has_value(self, variable, scope):
        cell = self.cell(scope, [variable[1:].rstrip("0123456789")])
        return (self.pick(["has", "has", "=", "!="]), cell, variable)

    def formula(self, scope, depth):
        if depth == 0 or self.random.random() < 0.2:
            return self.atom(scope)
        if self.random.random() < 0.35:
            return self.quantified(self.pick([*QUANTIFIERS, "exists"]), scope, depth - 1)
        sign = self.pick([*CONNECTIVES, "&", "|"])
        size = 1 if sign == "~" else self.pick([2, 2, 3]) if sign in "&|^" else 2
        return (sign, *(self.formula(scope, depth - 1) for _ in range(size)))

    def quantified(self, quantifier, scope, depth, keys=None):
        ranges = [*"PPPPAA", "Vtopic", "Vfield", "Vsize", "Vdigit", "Vgood"]
        keys = keys or self.random.choices(ranges, k=self.pick([1, 1, 2]))
        variables = [f"{key}{next(self.numbers)}" for key in keys]
        scope = [*scope, *variables]
        conditions = [self.condition(variable, scope) for variable in variables]
        if quantifier in ("forall", "exists") and self.random.random() < 0.15:
            term = ("+", self.number(scope, 0), self.number(scope, 0))
            conditions.append(("=", total := f"Vsum{next(self.numbers)}", term))
            variables, scope = [*variables, total], [*scope, total]
        conditions += [self.formula(scope, depth) for _ in range(self.pick([0, 0, 1]))]
        self.random.shuffle(conditions)
        sign = "->" if quantifier == "forall" else "&"
        body = (sign, ("&", *conditions), self.formula(scope, depth))
        return (quantifier, self.pick([0, 1, 1, 2]), variables, body)

    def condition(self, variable, scope):
        """Return an atom that gives the variable its range, and maybe links it to another."""
        if variable[0] == "V":
            return self.has_value(variable, scope)
        if self.random.random() < 0.4:
            return ("member", variable)
        name = self.pick([name for name, keys in ENDS.items() if variable[0] in keys])
        row = [self.node(key, scope) for key in ENDS[name]]
        row[self.pick([n for n, key in enumerate(ENDS[name]) if key == variable[0]])] = variable
        return ("related", name, tuple(row))

    def rule(self, depth):
        keys = self.pick(["P", "A", "PP", "PP", "AP", "PPA"])
        values = self.pick([[], [], ["Vtopic"], ["Vsize"], ["Vdigit", "Vdigit"]])
        _, _, variables, (_, body, head) = self.quantified("forall", [], depth, [*keys, *values])
        return ("forall", 0, variables, ("->", body, head))

    def definitions(self):
        """Return strata of clauses. A clause may negate only what earlier strata define."""
        strata = []
        for _ in range(self.random.randint(1, 2)):
            names = [f"d{next(self.numbers)}" for _ in range(self.pick([1, 1, 2]))]
            signatures = {name: self.pick(["P", "PP", "PP", "AP"]) for name in names}
            clauses = [self.clause(name, signatures[name]) for name in names]
            for _ in range(self.random.randint(0, 3)):
                name = self.pick(names)
                uses = self.random.choices([*signatures.items()], k=self.pick([0, 1, 1, 2]))
                clauses.append(self.clause(name, signatures[name], uses))
            self.predicates |= signatures
            strata.append(clauses)
        return strata

    def clause(self, name, keys, uses=()):
        scope = [f"{key}{next(self.numbers)}" for key in keys + self.pick(["", "P", "A"])]
        head = tuple(self.node(key, scope) for key in keys) if uses else tuple(scope[: len(keys)])
        parts = [self.condition(variable, scope) for variable in scope]
        calls = [("related", used, tuple(self.node(k, scope) for k in row)) for used, row in uses]
        parts += [(self.pick("&|"), *calls)] if calls else []
        parts += [self.formula(scope, 1) for _ in range(self.pick([0, 1]))]
        return name, head, scope, ("&", *parts)


def spell(node):
    match node:
        case str():
            return "_" if node[0] == "_" else node
        case ("constant", value):
            return f'"{value}"' if isinstance(value, str) else f"{float(value):g}"
        case ("cell" | "related", name, row):
            return f"{name}({', '.join(map(spell, row))})"
        case ("flag", cell):
            return spell(cell)
        case ("member", variable):
            return f"{SETS[variable[0]]}({variable})"
        case ("has", cell, variable):
            return f"{spell(cell)[:-1]}, {variable})"
        case ("~", operand):
            return f"~{spell(operand)}"
        case (quantifier, number, variables, body) if quantifier in QUANTIFIERS:
            number = "" if quantifier in ("forall", "exists") else f" {number}"
            return f"({quantifier}{number} {', '.join(variables)}: {spell(body)})"
    return "(" + f" {node[0]} ".join(map(spell, node[1:])) + ")"


def below(node):
    if isinstance(node, tuple):
        yield node
        for child in node:
            yield from below(child)


def edges_in(node):
    cells = (each for each in below(node) if each[0] == "cell" and len(each[2]) == 2)
    return {(COLUMNS[column][0], row) for _, column, row in cells}


def value(term, data, bound):
    match term:
        case str():
            return bound[term]
        case ("constant", constant):
            return constant
        case ("cell", column, row):
            cell = data.cells[column][bound[row[0] if len(row) == 1 else (COLUMNS[column][0], row)]]
            if cell is None:
                raise BlankCell
            return cell
    return getattr(operator, ARITHMETIC[term[0]])(*(value(t, data, bound) for t in term[1:]))


class BlankCell(Exception):
    pass


def absent(node, bound):
    return any(bound[edge] is None for edge in edges_in(node))


def holds(node, data, bound):
    """Evaluate every operand, so that any blank cell in reach raises `BlankCell`."""
    match node:
        case ("member", _):
            return True
        case ("related", name, row):
            tuples = data.edges[name] if name in ENDS else data.derived[name]
            return any(
                all(term[0] == "_" or bound[term] == end for term, end in zip(row, t, strict=True))
                for t in tuples
            )
        case ("flag", cell):
            return holds(("=", cell, ("constant", 1)), data, bound)
        case (sign, left, right) if sign in (*SIGNS, "has"):
            compare = getattr(operator, SIGNS.get(sign, "eq"))
            return not absent(node, bound) and compare(
                value(left, data, bound), value(right, data, bound)
            )
        case (quantifier, number, variables, body) if quantifier in QUANTIFIERS:
            rows = assignments(variables, body, data, bound)
            return QUANTIFIERS[quantifier]([holds(body, data, row) for row in rows], number)
    return CONNECTIVES[node[0]](*[holds(operand, data, bound) for operand in node[1:]])


def assignments(variables, body, data, bound):
    """Yield each choice of the variables, and of a row for each edge that they complete."""
    listed = [variable for variable in variables if not variable.startswith("Vsum")]
    for choice in product(*(domain(variable, data) for variable in listed)):
        inner = bound | dict(zip(listed, choice, strict=True))
        edges = [e for e in edges_in(body) if e not in inner and all(v in inner for v in e[1])]
        options = [
            [n for n, pair in enumerate(data.edges[name]) if pair == tuple(map(inner.get, row))]
            or [None]
            for name, row in edges
        ]
        for rows in product(*options):
            whole = inner | dict(zip(edges, rows, strict=True))
            for total in set(variables) - set(listed):
                term = next(each[2] for each in below(body) if each[:2] == ("=", total))
                whole[total] = 0 if absent(term, whole) else value(term, data, whole)
            yield whole


def domain(variable, data):
    if variable[0] in SETS:
        return range(data.sizes[variable[0]])
    column = variable[1:].rstrip("0123456789")
    _, kind, values = COLUMNS[column]
    return set(data.cells[column]) - {None} if kind == "number" else values


def derive(strata, data):
    for clauses in strata:
        data.derived |= {name: set() for name, *_ in clauses}
        before = None
        while before != (before := sum(map(len, data.derived.values()))):
            for name, head, variables, body in clauses:
                rows = assignments(variables, body, data, {"n0": 0})
                data.derived[name] |= {
                    tuple(map(row.get, head)) for row in rows if holds(body, data, row)
                }


def verdicts(rule, data):
    """Map each tuple of nodes, and of rows of the edges read, to whether the rule holds there."""
    _, _, variables, body = rule
    nodes = [variable for variable in variables if variable[0] in SETS]
    values = [variable for variable in variables if variable[0] not in SETS]
    return {
        (tuple(row[v] for v in sorted(nodes)), frozenset(row.items())): holds(
            ("forall", 0, values, body), data, row
        )
        for row in assignments(nodes, body, data, {"n0": 0})
    }


def violations(rule, data):
    return Counter(nodes for (nodes, _), held in verdicts(rule, data).items() if not held)


def tuples(found):
    """Return the nodes of each grounding in an audit, in the order of the variables' names."""
    columns = [found.nodes[v].tolist() for v in sorted(found.nodes, key=lambda v: v.spelling)]
    return [*zip(*columns, strict=True)]


def reported(found):
    return Counter(n for n, held in zip(tuples(found), found.holds, strict=True) if not held)


def text_of(rule, strata=()):
    clauses = [
        f"{spell(('related', name, head))} :- {spell(body)}.\n"
        for clauses in strata
        for name, head, _, body in clauses
    ]
    return "".join(clauses) + f"r: {spell(rule[3])}."


def with_targets(graph):
    """Return a schema in which `TARGETS` are learned, whatever classes this graph happens on."""
    predict = [
        {"name": f"{name}.{column}", "type": kind, "values": [*map(str, values)]}
        for column, (name, kind, values) in COLUMNS.items()
        if column in TARGETS
    ]
    return Schema.of(graph, [TargetOptions(**each) for each in predict])


def one_hot(data):
    return {
        f"{name}.{column}": np.eye(len(values))[[*map(values.index, data.cells[column])]]
        for column, (name, _, values) in COLUMNS.items()
        if column in TARGETS
    }


def circuit_truths(program, graph, semantics, predictions):
    circuits = logic.compile_program(program, semantics.exact)
    (grounding,) = logic.ground(program, circuits, graph)
    truths = logic.truth(circuits[0], semantics, predictions, grounding.arrays)
    assert truths.shape == (grounding.groundings,)
    return truths, grounding


def seeded(examples):
    """Run a property on seeded generators. Set RULEWEAVE_EXAMPLES for a longer search."""
    examples = int(os.environ.get("RULEWEAVE_EXAMPLES", examples))
    chosen = settings(max_examples=examples, derandomize=True, deadline=None, database=None)
    return lambda test: chosen(given(seed=st.integers(0, 2**32))(test))


@seeded(200)
def test_the_audit_finds_the_violations_that_nested_loops_find(seed):
    random = Random(seed)
    data, rule = Data.draw(random, repeats=True), Writer(random).rule(random.randint(0, 2))
    note(text := text_of(rule))
    found = logic.audit(text, data.graph())["r"]
    assert reported(found) == violations(rule, data)
    assert found.skipped == 0


@seeded(60)
def test_derived_predicates_are_stratified_least_fixpoints(seed):
    random = Random(seed)
    repeats = random.random() < 0.5
    data, writer = Data.draw(random, repeats), Writer(random, edge_columns=not repeats)
    derive(strata := writer.definitions(), data)
    name, keys = [*writer.predicates.items()][-1]
    row = tuple(f"{key}{n}" for n, key in enumerate(keys))
    absence = ("forall", 0, [*row], ("~", ("related", name, row)))
    for rule in (absence, writer.rule(1)):
        note(text := text_of(rule, strata))
        assert reported(logic.audit(text, data.graph())["r"]) == violations(rule, data)
        check_blanks(rule, text, data, data.blanked(random))


def check_blanks(rule, text, data, blanked):
    found, real = logic.audit(text, blanked.graph())["r"], violations(rule, data)
    assert reported(found) <= real
    assert found.skipped or reported(found) == real
    return found


@seeded(150)
def test_a_blank_cell_never_makes_a_violation_and_hides_none_that_does_not_read_it(seed):
    random = Random(seed)
    data, rule = Data.draw(random, repeats=True), Writer(random).rule(random.randint(0, 1))
    note(text := text_of(rule))
    found = check_blanks(rule, text, data, blanked := data.blanked(random))
    nodes = sorted(variable for variable in rule[2] if variable[0] in SETS)
    rest = ("forall", 0, [variable for variable in rule[2] if variable not in nodes], rule[3])
    for row in assignments(nodes, rule[3], blanked, {"n0": 0}):
        with suppress(BlankCell):
            assert holds(rest, blanked, row) or tuple(map(row.get, nodes)) in reported(found)


@seeded(150)
def test_any_circuit_on_certain_predictions_is_the_audit(semantics, seed):
    random = Random(seed)
    data, rule = Data.draw(random, repeats=True), Writer(random).rule(random.randint(0, 2))
    note(text := text_of(rule))
    program = logic.typecheck(logic.parse(text), with_targets(data.graph()))
    if not program.rules[0].learned:
        return
    real = violations(rule, data)
    assert reported(logic.audit(program, data.graph())["r"]) == real
    for each in semantics:
        truths, grounding = circuit_truths(program, data.graph(), each, one_hot(data))
        assert np.allclose(truths, truths.round(), atol=1e-5)
        assert ((truths < 0.5).sum(), grounding.skipped) == (real.total(), 0)
        blanked = data.blanked(random, spared=TARGETS).graph()
        truths, grounding = circuit_truths(program, blanked, each, one_hot(data))
        assert real.total() - grounding.skipped <= (truths < 0.5).sum() <= real.total()


@seeded(80)
def test_an_exact_circuit_is_the_sum_over_all_assignments_of_classes(semantics, seed):
    random = Random(seed)
    data, writer = Data.draw(random, repeats=False), Writer(random)
    rule = predicted_rule(writer)
    note(text := text_of(rule))
    graph = data.graph()
    program = logic.typecheck(logic.parse(text), with_targets(graph))
    read = sorted({each[1] for each in below(rule) if each[0] == "cell"}.intersection(TARGETS))
    cells = [(column, row) for column in read for row in range(len(data.cells[column]))]
    options = [COLUMNS[column][2] for column, _ in cells]
    if not read or math.prod(map(len, options)) > 64:
        return
    generator = np.random.default_rng(seed)
    chances = {
        key: generator.dirichlet(np.ones(p.shape[1]), len(p)) for key, p in one_hot(data).items()
    }
    failing = Counter()
    for choice in product(*options):
        chance = 1.0
        for (column, row), chosen in zip(cells, choice, strict=True):
            name, _, values = COLUMNS[column]
            data.cells[column][row] = chosen
            chance *= chances[f"{name}.{column}"][row, values.index(chosen)]
        failing.update({k: chance for k, held in verdicts(rule, data).items() if not held})
    (circuit,) = logic.compile_program(program, exact=True)
    unrolled = replace(circuit, scope=replace(circuit.scope, body=Unrolled(circuit.source)))
    for each in (circuit, unrolled) if circuit.source else (circuit,):
        (grounding,) = logic.ground(program, [each], graph)
        truths = logic.truth(each, semantics.probability, chances, grounding.arrays)
        expected = [*failing.values(), *[0] * (len(truths) - len(failing))]
        assert sorted(1 - truths) == pytest.approx(sorted(expected), abs=1e-5)


def predicted_rule(writer):
    """Draw a rule that reads predictions at least twice, perhaps of the same cell."""
    while True:
        rule = writer.rule(writer.random.randint(0, 2))
        read = [each[1] for each in below(rule) if each[0] == "cell" and each[1] in TARGETS]
        if len(read) > 1 and len(set(read)) < 3 and len([*below(rule)]) < 80:
            return rule
