"""Probability, and the fuzzy families, whose options choose each operator."""

from copy import copy
from typing import Any, ClassVar, Generic, Self, TypeVar

from ruleweave.logic import Array, Groups, Semantics, numpy_ops
from ruleweave.options import validated
from ruleweave_ltn import aggregators, connectives, operators
from ruleweave_ltn.connectives import STABLE

Chosen = TypeVar("Chosen", bound=operators.FamilyOptions)


class Probability(Semantics):
    """The chance that a formula holds if each cell is drawn from its prediction.

    Products are exact here because the circuit sums over every cell that two operands share.
    """

    exact = True

    def conjunction(self, a: Array, b: Array) -> Array:
        return a * b

    def disjunction(self, a: Array, b: Array) -> Array:
        return a + b - a * b

    def equivalence(self, a: Array, b: Array) -> Array:
        return a * b + (1 - a) * (1 - b)

    def forall(self, values: Array, groups: Groups) -> Array:
        return aggregators.product(self.ops, values, groups)

    def exists(self, values: Array, groups: Groups) -> Array:
        return 1 - self.forall(1 - values, groups)


class Family(Semantics, Generic[Chosen]):
    """A semantics with options, among them exponents that may follow a schedule."""

    defaults: ClassVar[type[Any]]

    def __init__(self, ops: Any = numpy_ops, **options: Any) -> None:
        super().__init__(ops)
        self.options: Chosen = validated(self.defaults, options, type(self).__name__)
        self.averaging = not {self.options.forall, self.options.exists}.isdisjoint(operators.MEANS)
        self.scheduled = any(isinstance(value, operators.Schedule) for _, value in self.options)
        self.step: Array = 0.0

    def at(self, step: Array) -> Self:
        """Return this semantics as it is after so many training steps."""
        later = copy(self)
        later.step = step
        return later

    def exponent(self, p: float | operators.Schedule | None) -> Array:
        if not isinstance(p, operators.Schedule):
            return p or 2.0
        return p.start + (p.end - p.start) * self.ops.minimum(self.step / p.steps, 1.0)

    def loss(self, truths: Array, weights: Array | None = None) -> Array:
        """If `forall` is a mean, it joins the truths, as in Logic Tensor Networks."""
        if self.options.forall not in operators.MEANS:
            return super().loss(truths, weights)
        ids = self.ops.zeros_like(truths, dtype="int32")
        everything = Groups(ids, 1, weights=None if weights is None else weights[:, None])
        return self.penalty(self.forall(truths[:, None], everything))[0, 0]


class Fuzzy(Family[operators.ProductOptions]):
    """The operators of Real Logic (Badreddine et al., 2022), in any combination."""

    def negation(self, a: Array) -> Array:
        return connectives.NEGATIONS[self.options.negation](self.ops, a)

    def conjunction(self, a: Array, b: Array) -> Array:
        name = self.options.conjunction
        return connectives.CONJUNCTIONS[name](self.ops, *self._operands(name, a, b))

    def disjunction(self, a: Array, b: Array) -> Array:
        name = self.options.disjunction
        return connectives.DISJUNCTIONS[name](self.ops, *self._operands(name, a, b))

    def implication(self, a: Array, b: Array) -> Array:
        name = self.options.implication
        return connectives.IMPLICATIONS[name](self.ops, *self._operands(name, a, b))

    def forall(self, values: Array, groups: Groups) -> Array:
        name, p = self.options.forall, self.exponent(self.options.forall_p)
        (values,) = self._operands(name, values)
        found = aggregators.UNIVERSALS[name](self.ops, values, groups, p)
        return self.ops.where(aggregators.occupied(self.ops, values, groups), found, 1.0)

    def exists(self, values: Array, groups: Groups) -> Array:
        name, p = self.options.exists, self.exponent(self.options.exists_p)
        (values,) = self._operands(name, values)
        found = aggregators.EXISTENTIALS[name](self.ops, values, groups, p)
        return self.ops.where(aggregators.occupied(self.ops, values, groups), found, 0.0)

    def penalty(self, truth: Array) -> Array:
        return super().penalty(truth) if self.options.penalty == "log" else 1 - truth

    def _operands(self, name: str, *operands: Array) -> tuple[Array, ...]:
        if not (self.options.stable and name in STABLE):
            return operands
        return tuple(shift(each) for shift, each in zip(STABLE[name], operands, strict=False))


class Product(Fuzzy):
    """a ∧ b = ab, a ∨ b = a + b − ab, and Reichenbach's a → b = 1 − a + ab.

    A quantifier is the same connective over all its rows.
    """

    defaults = operators.ProductOptions


class StableProduct(Fuzzy):
    """Product connectives kept off 0 and 1, with power means for the quantifiers."""

    defaults = operators.StableProductOptions


class Godel(Fuzzy):
    """a ∧ b = min(a, b), a ∨ b = max(a, b), and a → b = 1 if a ≤ b, else b."""

    defaults = operators.GodelOptions


class Lukasiewicz(Fuzzy):
    """a ∧ b = max(a + b − 1, 0), a ∨ b = min(a + b, 1), and a → b = min(1 − a + b, 1)."""

    defaults = operators.LukasiewiczOptions
