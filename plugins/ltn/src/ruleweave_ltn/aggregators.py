"""Aggregators, which map [rows, cases] to [groups, cases]. `ops` is `keras.ops` or NumPy.

Each is finite on an empty group, and so is its gradient.
"""

from collections.abc import Callable
from typing import Any

from ruleweave.logic import Array, Groups

TINY = 1e-30
"""The least truth whose logarithm is taken."""


def total(ops: Any, values: Array, groups: Groups) -> Array:
    return ops.segment_sum(values, groups.ids, groups.count)


def occupied(ops: Any, values: Array, groups: Groups) -> Array:
    """Tell which groups have a row, as [groups, 1]."""
    return total(ops, ops.ones_like(values[:, :1]), groups) > 0


def mean(ops: Any, values: Array, groups: Groups) -> Array:
    weights = ops.ones_like(values[:, :1]) if groups.weights is None else groups.weights
    sizes = total(ops, weights, groups)
    return total(ops, weights * values, groups) / ops.where(sizes > 0, sizes, 1.0)


def greatest(ops: Any, values: Array, groups: Groups) -> Array:
    found = ops.segment_max(values, groups.ids, groups.count)
    return ops.where(occupied(ops, values, groups), found, 0.0)


def least(ops: Any, values: Array, groups: Groups) -> Array:
    return -greatest(ops, -values, groups)


def product(ops: Any, values: Array, groups: Groups) -> Array:
    return ops.exp(total(ops, ops.log(ops.maximum(values, TINY)), groups))


def log_mean_exp(ops: Any, values: Array, groups: Groups, p: Array) -> Array:
    """(1/p) log mean exp(p x), with the greatest x factored out so that no p overflows it."""
    top = ops.stop_gradient(greatest(ops, values, groups))
    powers = mean(ops, ops.exp(p * (values - ops.take(top, groups.ids, axis=0))), groups)
    return top + ops.log(ops.where(powers > 0, powers, 1.0)) / p


def pmean(ops: Any, values: Array, groups: Groups, p: Array) -> Array:
    """mean(x^p)^(1/p), with the greatest x factored out so that no p underflows it."""
    # Lifted off 0, where the root has no gradient, each x still gets its share.
    lifted = ops.maximum(values, 0.0) + 1e-12
    top = ops.stop_gradient(greatest(ops, lifted, groups))
    powers = mean(ops, ops.power(lifted / ops.take(top, groups.ids, axis=0), p), groups)
    return top * ops.power(ops.where(powers > 0, powers, 1.0), 1 / p) - 1e-12


Aggregator = Callable[[Any, Array, Groups, Array], Array]
"""Its last argument is p, which only the power means read."""

_EITHER: dict[str, Aggregator] = {
    "min": lambda ops, x, groups, p: least(ops, x, groups),
    "max": lambda ops, x, groups, p: greatest(ops, x, groups),
    "mean": lambda ops, x, groups, p: mean(ops, x, groups),
    "pmean": pmean,
    "pmean_error": lambda ops, x, groups, p: 1 - pmean(ops, 1 - x, groups, p),
}
UNIVERSALS: dict[str, Aggregator] = {
    **_EITHER,
    "product": lambda ops, x, groups, p: product(ops, x, groups),
    "lukasiewicz": lambda ops, x, groups, p: ops.maximum(1 - total(ops, 1 - x, groups), 0.0),
}
EXISTENTIALS: dict[str, Aggregator] = {
    **_EITHER,
    "probabilistic_sum": lambda ops, x, groups, p: 1 - product(ops, 1 - x, groups),
    "lukasiewicz": lambda ops, x, groups, p: ops.minimum(total(ops, x, groups), 1.0),
}
