"""The one evaluator of formulas. A `Scene` supplies the leaves, a `Semantics` the operators."""

import operator
from collections.abc import Callable
from typing import Protocol

from ruleweave.logic import syntax as s
from ruleweave.logic.semantics import Array, Groups, Semantics

DIVISIONS = ("/", "mod")
COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "mod": operator.mod,
}


class Scene(Protocol):
    """Rows of values for a formula's free variables."""

    def leaf(self, node: s.Node) -> Array:
        """Return the truth, on each row, of a node that is no connective."""

    def quantify(self, node: s.Quantified, combine: Callable[[Array, Groups], Array]) -> Array:
        """Evaluate the quantifier's body on its rows, and combine them for each of ours."""


def evaluate(node: s.Node, semantics: Semantics, scene: Scene) -> Array:
    """Return the truth of a formula on each row of a scene."""
    match node:
        case s.Chain(()):
            return scene.leaf(node)
        case s.Quantified():
            return scene.quantify(node, _quantifier(node, semantics))
        case s.Chain() | s.Not() | s.Implies() | s.Iff():
            first, *others = node.children()
        case _:
            return scene.leaf(node)
    truth = evaluate(first, semantics, scene)
    if isinstance(node, s.Not):
        return semantics.negation(truth)
    connectives: dict[type, Callable[[Array, Array], Array]] = {
        s.And: semantics.conjunction,
        s.Or: semantics.disjunction,
        s.Implies: semantics.implication,
        s.Iff: semantics.equivalence,
        s.Xor: lambda a, b: semantics.negation(semantics.equivalence(a, b)),
    }
    for other in others:
        truth = connectives[type(node)](truth, evaluate(other, semantics, scene))
    return truth


def calculate(
    term: s.Node, leaf: Callable[[s.Node], Array], divisor: Callable[[Array], Array] = lambda x: x
) -> Array:
    """Return the value of a term, given those of its leaves. `divisor` may keep one from zero."""
    if not isinstance(term, s.Arithmetic):
        return leaf(term)
    value = calculate(term.operands[0], leaf, divisor)
    for sign, operand in zip(term.operators, term.operands[1:], strict=True):
        other = calculate(operand, leaf, divisor)
        value = _ARITHMETIC[sign](value, divisor(other) if sign in DIVISIONS else other)
    return value


def _quantifier(node: s.Quantified, semantics: Semantics) -> Callable[[Array, Groups], Array]:
    if node.quantifier in ("forall", "exists"):
        return semantics.forall if node.quantifier == "forall" else semantics.exists
    least = 0 if node.quantifier == "atmost" else node.count
    most = None if node.quantifier == "atleast" else node.count
    return lambda values, groups: semantics.between(values, groups, least, most)
