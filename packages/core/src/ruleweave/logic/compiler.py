"""Compiling a rule to a circuit."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import count
from math import inf, prod

from ruleweave.graph.schema import Schema, Target
from ruleweave.limits import DEFAULT_LIMITS, Limits
from ruleweave.logic import syntax as s
from ruleweave.logic.circuit import (
    Axes,
    Cases,
    Circuit,
    Known,
    OverClasses,
    OverRows,
    Predicted,
    Soft,
    Unrolled,
)
from ruleweave.logic.evaluate import DIVISIONS
from ruleweave.logic.nesting import deep_recursion
from ruleweave.logic.normal import needed_edges, rule_scope
from ruleweave.logic.typed import Cell, Ranging, Rule, edges_read, learned_cells

_DENSE = 1_000
"""Past this many combinations of three or more cells, a decision diagram is the cheaper form."""


@deep_recursion()
def compile_rule(
    rule: Rule, schema: Schema, key: str, exact: bool, limits: Limits = DEFAULT_LIMITS
) -> Circuit:
    """Compile a rule. The circuit depends on the schema alone, and serves any graph that fits it.

    If `exact`, a cell that several operands share is summed over outside them. They are then
    independent, and products give the rule's probability wherever distinct variables name
    distinct rows. Grounding finds where they do not.
    """
    scope = rule_scope(rule, keep_classes=not exact)
    _refuse_predicted_ranges(scope, schema)
    read = {(cell.set, cell.column) for cell in learned_cells(scope.body)}
    targets = tuple(target for target in schema.targets if (target.set, target.name) in read)
    countable = exact and targets and all(target.kind != "number" for target in targets)
    source = scope.body if countable else None
    compiler = _Compiler(rule, schema, key, exact, limits, source)
    try:
        body = compiler.formula(_soften(scope.body, schema, 1), ())
    except _TooManyCases:
        body = Unrolled(scope.body)
    if isinstance(body, Known):
        # No prediction matters, yet each grounding must have its truth.
        body = replace(body, per_row=True)
    return Circuit(rule, key, replace(scope, body=body), targets, source)


def _refuse_predicted_ranges(scope: s.Quantified, schema: Schema) -> None:
    for node in scope.walk():
        if isinstance(node, Ranging) and not node.classes and schema.target(node.set, node.column):
            raise node.span.error(
                f"{node.spelling} could be any number, as {node.column!r} is predicted. Define it "
                f"in the rule's body, as in {node.column}(X, {node.spelling})."
            )


def _soften(node: s.Node, schema: Schema, wanted: int) -> s.Node:
    if isinstance(node, s.Compare):
        targets = (schema.target(cell.set, cell.column) for cell in learned_cells(node))
        if any(target and target.kind == "number" for target in targets):
            return Soft(node.operator, node.left, node.right, wanted, span=node.span)
        return node
    if isinstance(node, s.Implies):
        body, head = _soften(node.body, schema, -wanted), _soften(node.head, schema, wanted)
        return replace(node, body=body, head=head)
    quantifier = node.quantifier if isinstance(node, s.Quantified) else None
    if isinstance(node, s.Iff | s.Xor) or quantifier == "exactly":
        wanted = 0
    elif isinstance(node, s.Not) or quantifier == "atmost":
        wanted = -wanted
    return node.map(lambda child: _soften(child, schema, wanted))


def _blank_at_zero(divisor: s.Node) -> s.Node:
    """Write an observed d as d / d · d, so that a zero skips the grounding as in the audit."""
    return divisor if learned_cells(divisor) else s.Arithmetic(("/", "*"), (divisor,) * 3)


class _TooManyCases(Exception):
    pass


def _most_cases(source: s.Node, limits: Limits) -> int:
    """A quantifier over predictions may have too many rows for a diagram, so cases serve longer."""
    quantifiers = (node for node in source.walk() if isinstance(node, s.Quantified))
    return limits.states if any(map(learned_cells, quantifiers)) else min(_DENSE, limits.states)


class _Compiler:
    def __init__(
        self,
        rule: Rule,
        schema: Schema,
        key: str,
        exact: bool,
        limits: Limits,
        source: s.Node | None,
    ) -> None:
        self.rule, self.schema, self.exact, self.limits = rule, schema, exact, limits
        self.most_cases = _most_cases(source, limits) if source else inf
        self.keys = (f"{key}_{number}" for number in count())

    def formula(self, node: s.Node, axes: Axes) -> s.Node:
        if not learned_cells(node):
            return self._known(node, axes)
        if isinstance(node, s.Compare):
            if cells := self._class_cells(node):
                return self._cases(cells[0], node, axes)
            soft = node.map(lambda term: self._term(term, axes))
            edges = needed_edges(node)
            return s.And((self._known(s.And(edges), axes), soft)) if edges else soft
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
        assert isinstance(node, s.Arithmetic)
        operands = (
            self._term(_blank_at_zero(each) if sign in DIVISIONS else each, axes)
            for sign, each in zip(("+", *node.operators), node.operands, strict=True)
        )
        return replace(node, operands=tuple(operands))

    def _known(self, node: s.Node, axes: Axes) -> Known:
        free = node.free_variables
        per_row = any(variable not in axes for variable in free) or bool(edges_read(node))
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
            outer = set(node.free_variables)
            return next((c for c in self._class_cells(node) if outer >= {*c.free_variables}), None)
        uses = Counter(cell for child in node.children() for cell in self._class_cells(child))
        return next((cell for cell, times in uses.most_common(1) if times > 1), None)

    def _independent_parts(self, node: s.And | s.Or) -> s.Node:
        """Bracket the operands that share cells, so that cases multiply only within a bracket."""
        groups: list[set[Cell]] = []
        reads = [self._class_cells(operand) for operand in node.operands]
        for cells in filter(None, reads):
            linked = [group for group in groups if not group.isdisjoint(cells)]
            groups = [*(g for g in groups if g.isdisjoint(cells)), set(cells).union(*linked)]
        bracket = {cell: number for number, group in enumerate(groups) for cell in group}
        parts: dict[int | None, list[s.Node]] = defaultdict(list)
        for operand, cells in zip(node.operands, reads, strict=True):
            parts[bracket[cells[0]] if cells else None].append(operand)
        if len(parts) == 1:
            return node
        chain = type(node)
        return chain(tuple(p[0] if len(p) == 1 else chain(tuple(p)) for p in parts.values()))

    def _class_cells(self, node: s.Node) -> list[Cell]:
        return [cell for cell in learned_cells(node) if self._target(cell).kind != "number"]

    def _target(self, subject: Cell | Ranging) -> Target:
        target = self.schema.target(subject.set, subject.column)
        assert target is not None
        return target

    def _width(self, axes: Axes) -> int:
        width = prod(self._target(axis).width for axis in axes)
        if len(axes) > 2 and width > self.most_cases:
            raise _TooManyCases
        if width > self.limits.states:
            raise self.rule.span.error(
                f"this rule weighs {width:,} or more combinations of classes at once, and the "
                f"limit is {self.limits.states:,}. Split it, or raise `limits.states`."
            )
        return width
