"""Compiling a rule to a circuit, whose leaves are known arrays and a model's predictions.

Every value in a circuit is [rows, cases]. A row is a grounding. A case is one combination of
values of the class variables in scope, the innermost varying fastest. Either axis may be 1.
"""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import count
from math import prod

from ruleweave.graph.schema import Schema, Target
from ruleweave.limits import DEFAULT_LIMITS, Limits
from ruleweave.logic import syntax as s
from ruleweave.logic.normal import rule_scope
from ruleweave.logic.typed import Cell, Ranging, Rule, learned_cells

Axes = tuple[Ranging, ...]


@dataclass(frozen=True)
class Known(s.Node):
    """A formula or term that the data settles for each case, and so is an input array."""

    key: str
    source: s.Node
    axes: Axes
    per_row: bool
    is_term: bool = False
    branches = ("source",)


@dataclass(frozen=True)
class Predicted(s.Node):
    """A target's prediction at the rows in the input array `key`."""

    key: str
    cell: Cell
    target: Target
    branches = ("cell",)


@dataclass(frozen=True)
class Cases(s.Node):
    """Σ P(class) · body(class), over one cell's classes, within each of `width` cases."""

    subject: Predicted
    body: s.Node
    width: int
    branches = ("subject", "body")


@dataclass(frozen=True)
class OverRows(s.Quantified):
    """A quantifier whose own rows are grouped by the input arrays under `key`."""

    key: str = ""


@dataclass(frozen=True)
class OverClasses(s.Quantified):
    """A quantifier over `size` combinations of classes, within each of `width` cases."""

    size: int = 1
    width: int = 1


@dataclass(frozen=True)
class Circuit:
    """A rule's `scope`, with a compiled body. Its input arrays' names start with `key`."""

    rule: Rule
    key: str
    scope: s.Quantified


def compile_rule(
    rule: Rule, schema: Schema, key: str, exact: bool, limits: Limits = DEFAULT_LIMITS
) -> Circuit:
    """Compile a rule. The circuit depends on the schema alone, and serves any graph that fits it.

    If `exact`, a cell that several operands share is summed over outside them. They are then
    independent, and products give the rule's probability wherever distinct variables name
    distinct rows.
    """
    scope = rule_scope(rule, keep_classes=not exact)
    body = _Compiler(rule, schema, key, exact, limits).formula(scope.body, ())
    return Circuit(rule, key, replace(scope, body=body))


class _Compiler:
    def __init__(self, rule: Rule, schema: Schema, key: str, exact: bool, limits: Limits) -> None:
        self.rule, self.schema, self.exact, self.limits = rule, schema, exact, limits
        self.keys = (f"{key}_{number}" for number in count())

    def formula(self, node: s.Node, axes: Axes) -> s.Node:
        if not learned_cells(node):
            return self._known(node, axes)
        if isinstance(node, s.Compare):
            if cells := self._class_cells(node):
                return self._cases(cells[0], node, axes)
            return node.map(lambda term: self._term(term, axes))
        if self.exact and isinstance(node, s.And | s.Or):
            node = self._independent_parts(node)
        if self.exact and (shared := self._shared_cell(node)):
            return self._cases(shared, node, axes)
        if isinstance(node, s.Quantified):
            return self._quantified(node, axes)
        return node.map(lambda child: self.formula(child, axes))

    def _term(self, node: s.Node, axes: Axes) -> s.Node:
        if not learned_cells(node):
            return replace(self._known(node, axes), is_term=True)
        if isinstance(node, Cell):
            return Predicted(next(self.keys), node, self._target(node))
        return node.map(lambda operand: self._term(operand, axes))

    def _known(self, node: s.Node, axes: Axes) -> Known:
        free = s.free_variables(node)
        per_row = any(variable not in axes for variable in free)
        return Known(next(self.keys), node, axes if set(free) & set(axes) else (), per_row)

    def _cases(self, cell: Cell, node: s.Node, axes: Axes) -> Cases:
        subject = Predicted(next(self.keys), cell, self._target(cell))
        value = Ranging(subject.key, cell.set, cell.column, classes=True)
        self._width(inner := (*axes, value))
        return Cases(
            subject, self.formula(s.substitute(node, {cell: value}), inner), self._width(axes)
        )

    def _quantified(self, node: s.Quantified, axes: Axes) -> s.Quantified:
        classes = tuple(v for v in node.variables if isinstance(v, Ranging) and v.classes)
        if len(classes) < len(node.variables) or node.guards:
            body = self.formula(node.body, axes)
            parts = node.quantifier, node.variables, body, node.count, node.guards
            return OverRows(*parts, key=next(self.keys), span=node.span)
        self._width(inner := (*axes, *classes))
        body, size, width = self.formula(node.body, inner), self._width(classes), self._width(axes)
        return OverClasses(node.quantifier, classes, body, node.count, size=size, width=width)

    def _shared_cell(self, node: s.Node) -> Cell | None:
        """Return a cell on which several operands, or all of a quantifier's rows, depend."""
        if isinstance(node, s.Quantified):
            outer = set(s.free_variables(node))
            return next(
                (c for c in self._class_cells(node) if outer >= {*s.free_variables(c)}), None
            )
        uses = Counter(cell for child in node.children() for cell in self._class_cells(child))
        return next((cell for cell, times in uses.most_common(1) if times > 1), None)

    def _independent_parts(self, node: s.And | s.Or) -> s.Node:
        """Bracket the operands that share cells, so that cases multiply only within a bracket."""
        parts: list[tuple[set[Cell], tuple[s.Node, ...]]] = []
        for operand in node.operands:
            cells, members = set(self._class_cells(operand)), tuple[s.Node, ...]((operand,))
            for linked in [part for part in parts if part[0] & cells]:
                parts.remove(linked)
                cells, members = cells | linked[0], (*linked[1], *members)
            parts.append((cells, members))
        if len(parts) == 1:
            return node
        return type(node)(tuple(m[0] if len(m) == 1 else type(node)(m) for _, m in parts))

    def _class_cells(self, node: s.Node) -> list[Cell]:
        return [cell for cell in learned_cells(node) if self._target(cell).kind != "number"]

    def _target(self, subject: Cell | Ranging) -> Target:
        target = self.schema.target(subject.set, subject.column)
        assert target is not None
        return target

    def _width(self, axes: Axes) -> int:
        width = prod(self._target(axis).width for axis in axes)
        if width > self.limits.states:
            raise self.rule.span.error(
                f"this rule weighs {width:,} or more combinations of classes at once, and the "
                f"limit is {self.limits.states:,}. Split it, or raise `limits.states`."
            )
        return width
