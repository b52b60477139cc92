"""Product logic on logarithms, after logLTN (Badreddine, Serafini and Spranger, 2023)."""

import math
from typing import Any

from ruleweave.logic import Array, Groups
from ruleweave_ltn import aggregators
from ruleweave_ltn.aggregators import TINY
from ruleweave_ltn.connectives import above_zero
from ruleweave_ltn.operators import LogOptions
from ruleweave_ltn.semantics import Family

FALSE = math.log(TINY)


def logarithm(ops: Any, truth: Array) -> Array:
    return ops.log(ops.maximum(truth, TINY))


class OnLogs(Family[LogOptions]):
    """The operators, on log truth: no conjunction underflows, however long."""

    defaults = LogOptions

    def negation(self, a: Array) -> Array:
        """log(1 − eᵃ), by whichever form keeps its digits."""
        ops, half = self.ops, math.log(0.5)
        of_high = ops.log(-ops.expm1(ops.clip(a, half, -TINY)))
        return ops.where(a > half, of_high, ops.log1p(-ops.exp(ops.minimum(a, half))))

    def conjunction(self, a: Array, b: Array) -> Array:
        return a + b

    def disjunction(self, a: Array, b: Array) -> Array:
        ops = self.ops
        high, low = ops.maximum(a, b), ops.minimum(b, a)
        if self.options.disjunction == "max":
            return high
        return ops.minimum(high + ops.log1p(ops.exp(low - high + self.negation(high))), 0.0)

    def forall(self, values: Array, groups: Groups) -> Array:
        if self.options.stable:
            values = self.ops.log(above_zero(self.ops.exp(values)))
        ways = {"mean": aggregators.mean, "log_prod": aggregators.total, "min": aggregators.least}
        return ways[self.options.forall](self.ops, values, groups)

    def exists(self, values: Array, groups: Groups) -> Array:
        ops, p = self.ops, self.exponent(self.options.exists_p)
        if self.options.exists == "max":
            found = aggregators.greatest(ops, values, groups)
        else:
            found = aggregators.log_mean_exp(ops, values, groups, p)
        return ops.where(aggregators.occupied(ops, values, groups), found, FALSE)

    def between(self, values: Array, groups: Groups, least: int, most: int | None) -> Array:
        return logarithm(self.ops, super().between(self.ops.exp(values), groups, least, most))

    def penalty(self, truth: Array) -> Array:
        return -truth


class Log(Family[LogOptions]):
    """The operators of `OnLogs`, on truth in [0, 1]: each takes logarithms, and undoes them.

    `RealLogic` uses `on_logs` instead, and stays in log space from a network's logits to the loss.
    """

    defaults = LogOptions

    def on_logs(self) -> OnLogs:
        return OnLogs(self.ops, **dict(self.options)).at(self.step)

    def conjunction(self, a: Array, b: Array) -> Array:
        return a * b

    def disjunction(self, a: Array, b: Array) -> Array:
        logs = logarithm(self.ops, a), logarithm(self.ops, b)
        return self.ops.exp(self.on_logs().disjunction(*logs))

    def forall(self, values: Array, groups: Groups) -> Array:
        return self.ops.exp(self.on_logs().forall(logarithm(self.ops, values), groups))

    def exists(self, values: Array, groups: Groups) -> Array:
        return self.ops.exp(self.on_logs().exists(logarithm(self.ops, values), groups))

    def penalty(self, truth: Array) -> Array:
        return -logarithm(self.ops, truth)
