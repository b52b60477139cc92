"""Replacing the names in a formula with typed leaves, and checking each comparison."""

import math
from dataclasses import dataclass

import numpy as np

from ruleweave.errors import suggest
from ruleweave.graph.schema import ColumnType
from ruleweave.logic import syntax as s
from ruleweave.logic.ranges import Ranges, describe
from ruleweave.logic.symbols import Bare, Symbol
from ruleweave.logic.typed import Cell, Edge, Entity, Ranging, Value
from ruleweave.names import BOOLEANS, label_key


@dataclass(frozen=True)
class _Sort:
    """What a term holds: nodes of a set, or values like a column's; any number by default."""

    description: str = "a number"
    nodes: str | None = None
    held: ColumnType | None = None

    @property
    def numeric(self) -> bool:
        return self.nodes is None and (self.held is None or self.held.numeric)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.held.labels if self.held and self.held.kind == "class" else ()


class Resolver:
    """Types the formulas whose variables `ranges` describes."""

    def __init__(self, ranges: Ranges) -> None:
        self.ranges, self.symbols, self.schema = ranges, ranges.symbols, ranges.symbols.schema

    def formula(self, node: s.Node) -> s.Node:
        match node:
            case s.Call(name, ()) if name in s.TRUTHS:
                return s.TRUTHS[name]
            case s.Call():
                return self._atom(node, self.ranges.symbol(node, as_atom=True))
            case s.Compare(operator, left, right):
                return self._compare(operator, left, right, node)
            case s.Quantified():
                # The body first: a misspelt atom is the likelier cause of an unknown range.
                body = self.formula(node.body)
                variables = tuple(map(self.ranges.variable, node.variables))
                return s.Quantified(node.quantifier, variables, body, node.count, span=node.span)
            case s.Chance():
                raise node.span.error("'::' belongs to ProbLog programs. With data, use [weights].")
        return node.map(self.formula)

    def _atom(self, call: s.Call, symbol: Symbol) -> s.Node:
        row = self._row(call, symbol)
        if symbol.column is None:
            # A node set's atom always holds. It stays, so that its argument does.
            return row.atom if isinstance(row, Edge) else s.Compare("=", row, row, span=call.span)
        if len(call.arguments) > len(symbol.keys):
            return self._compare("=", self._cell(call, symbol), call.arguments[-1], call)
        return s.Compare("=", self._cell(call, symbol), Value(1.0), span=call.span)

    def _row(self, call: s.Call, symbol: Symbol) -> s.Node:
        nodes = tuple(map(self._node, call.arguments, symbol.keys))
        if symbol.keys == (symbol.set,):
            return nodes[0]
        return Edge(symbol.set, nodes, span=call.span)

    def _node(self, term: s.Node, nodes: str) -> s.Node:
        if isinstance(term, s.Variable):
            variable = self.ranges.variable(term)
            if (variable.set, variable.column) != (nodes, None):
                raise term.span.error(f"{term.spelling} is used at two types in this atom.")
            return variable
        if (text := term.name if isinstance(term, Bare) else s.literal(term)) is None:
            raise term.span.error(f"expected a variable or an id of {nodes!r}.")
        return Entity(nodes, text, span=term.span)

    def _cell(self, call: s.Call, symbol: Symbol) -> Cell:
        if doubt := self.schema.sets[symbol.set].columns[symbol.name].doubt:
            raise call.span.error(doubt)
        learned = self.schema.target(symbol.set, symbol.name) is not None
        return Cell(symbol.set, symbol.name, self._row(call, symbol), learned, span=call.span)

    def _term(self, node: s.Node) -> s.Node:
        match node:
            case Cell():
                return node
            case s.Variable():
                return self.ranges.variable(node)
            case s.Arithmetic():
                return node.map(self._operand)
            case s.Call(_, (_, *_)):
                return self._cell(node, self.ranges.symbol(node, as_atom=False))
            case s.Call() | s.Constant():
                return self._constant(node, _Sort(), "=")
        raise node.span.error("expected a value here, but this is a formula.")

    def _operand(self, node: s.Node) -> s.Node:
        if not (sort := self._sort(term := self._term(node))).numeric:
            raise node.span.error(f"arithmetic needs numbers, but this is {sort.description}.")
        return term

    def _sort(self, term: s.Node) -> _Sort:
        if isinstance(term, Ranging) and term.is_node:
            return _Sort(describe(term), nodes=term.set)
        if isinstance(term, Ranging | Cell) and term.set and term.column:
            held = self.schema.sets[term.set].columns[term.column]
            return _Sort(f"a value of {term.column!r}", held=held)
        return _Sort()

    def _compare(self, operator: str, left: s.Node, right: s.Node, whole: s.Node) -> s.Node:
        # A constant takes its meaning from the other side, so it goes to the right.
        if s.literal(left) is not None and s.literal(right) is None:
            left, right = right, left
            operator = operator.translate(str.maketrans("<>", "><"))
        if isinstance(left, Bare) and isinstance(right, Bare):
            self._refuse_ambiguity(left, self._sort(self._term(right)))
        sort = self._sort(first := self._term(left))
        if operator not in ("=", "!=") and not sort.numeric:
            raise whole.span.error(f"{operator!r} needs numbers, but this is {sort.description}.")
        if s.literal(right) is not None:
            return s.Compare(
                operator, first, self._constant(right, sort, operator), span=whole.span
            )
        self._refuse_ambiguity(right, sort)
        other = self._sort(second := self._term(right))
        if (sort.nodes, sort.numeric) != (other.nodes, other.numeric):
            subject = (
                f"{right.spelling} is used at" if isinstance(right, s.Variable) else "compares"
            )
            raise whole.span.error(
                f"{subject} two types: {sort.description} and {other.description}."
            )
        keys = [set(map(label_key, each.classes)) for each in (sort, other)]
        if not sort.numeric and all(keys) and keys[0].isdisjoint(keys[1]):
            raise whole.span.error(
                f"two types: {sort.description} is never {other.description}, "
                "as the columns share no class."
            )
        return s.Compare(operator, first, second, span=whole.span)

    def _refuse_ambiguity(self, term: s.Node, other: _Sort) -> None:
        if isinstance(term, Bare) and label_key(term.name) in map(label_key, other.classes):
            raise term.span.error(
                f"{term.name!r} is both a column and {other.description}. "
                f'Write {term.span.text}(X) for the column, or "{term.name}" for the value.'
            )

    def _constant(self, term: s.Node, sort: _Sort, operator: str) -> s.Node:
        """Read a constant as a value of `sort`."""
        text = s.literal(term) or ""
        key, kind = label_key(text), sort.held.kind if sort.held else "number"
        if sort.nodes:
            return Entity(sort.nodes, text, span=term.span)
        if kind == "class" and operator in ("=", "!="):
            if key in map(label_key, sort.classes):
                return Value(float(key) if sort.numeric else key)
            hint = suggest(text, sort.classes)
            raise term.span.error(f"{text!r} is not {sort.description}.{hint}")
        if kind == "boolean" and operator in ("=", "!="):
            if key in BOOLEANS:
                return Value(float(BOOLEANS[key]))
            raise term.span.error(f"{text!r} is not {sort.description}, which is true or false.")
        if kind == "date":
            return Value(_days(term, text))
        if isinstance(term, s.Call):
            raise term.span.error(f"no column {text!r}.{self.symbols.suggest(text)}")
        return Value(_number(term, text))


def _number(term: s.Node, text: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise term.span.error(f"expected a number, but found {text!r}.")


def _days(term: s.Node, text: str) -> float:
    try:
        if text.count("-") == 2:
            return float(np.datetime64(text, "s").astype(np.int64) / 86_400)
    except ValueError:
        pass
    raise term.span.error(f'expected a date such as "2024-01-31", but found {text!r}.')
