"""Semantics that multiply truth values."""

from ruleweave.logic import Array, Groups, Semantics

_TINY = 1e-30


class Product(Semantics):
    """Product fuzzy logic: a ∧ b = ab, a ∨ b = a + b − ab, and Reichenbach's a → b = 1 − a + ab.

    A quantifier is the same connective over all its rows.
    """

    def conjunction(self, a: Array, b: Array) -> Array:
        return a * b

    def disjunction(self, a: Array, b: Array) -> Array:
        return a + b - a * b

    def forall(self, values: Array, groups: Groups) -> Array:
        logs = self.ops.log(self.ops.maximum(values, _TINY))
        return self.ops.exp(self.ops.segment_sum(logs, groups.ids, groups.count))

    def exists(self, values: Array, groups: Groups) -> Array:
        return self.negation(self.forall(self.negation(values), groups))


class Probability(Product):
    """The chance that a formula holds if each cell is drawn from its prediction.

    Products are exact here because the circuit sums over every cell that two operands share.
    """

    exact = True

    def equivalence(self, a: Array, b: Array) -> Array:
        return a * b + (1 - a) * (1 - b)
