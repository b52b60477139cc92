"""Fuzzy connectives on truth values in [0, 1]. `ops` is `keras.ops` or NumPy."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # Finding plugins imports this module, and must not import NumPy.
    from ruleweave.logic import Array

EPSILON = 1e-4
"""How far the stable forms of Badreddine et al. (2022) keep an operand from 0 or 1."""

Connective = Callable[[Any, "Array", "Array"], "Array"]


def above_zero(a: Array) -> Array:
    return (1 - EPSILON) * a + EPSILON


def below_one(a: Array) -> Array:
    return (1 - EPSILON) * a


def goguen(ops: Any, a: Array, b: Array) -> Array:
    # The branch that is not taken is differentiated too, so it must not divide by zero.
    return ops.where(a <= b, 1.0, b / ops.maximum(a, 1e-12))


NEGATIONS: dict[str, Callable[[Any, Array], Array]] = {
    "standard": lambda ops, a: 1 - a,
    "godel": lambda ops, a: ops.where(a <= 0, 1.0, 0 * a),
}
CONJUNCTIONS: dict[str, Connective] = {
    "min": lambda ops, a, b: ops.minimum(a, b),
    "product": lambda ops, a, b: a * b,
    "lukasiewicz": lambda ops, a, b: ops.maximum(a + b - 1, 0.0),
}
DISJUNCTIONS: dict[str, Connective] = {
    "max": lambda ops, a, b: ops.maximum(a, b),
    "probabilistic_sum": lambda ops, a, b: a + b - a * b,
    "lukasiewicz": lambda ops, a, b: ops.minimum(a + b, 1.0),
}
IMPLICATIONS: dict[str, Connective] = {
    "kleene_dienes": lambda ops, a, b: ops.maximum(1 - a, b),
    "godel": lambda ops, a, b: ops.where(a <= b, 1.0, b),
    "reichenbach": lambda ops, a, b: 1 - a + a * b,
    "goguen": goguen,
    "lukasiewicz": lambda ops, a, b: ops.minimum(1 - a + b, 1.0),
}

STABLE: dict[str, tuple[Callable[[Array], Array], ...]] = {
    "product": (above_zero, above_zero),
    "probabilistic_sum": (below_one, below_one),
    "reichenbach": (above_zero, below_one),
    "goguen": (above_zero, lambda b: b),
    "pmean": (above_zero,),
    "pmean_error": (below_one,),
    "log_prod": (above_zero,),
}
"""What the stable form of an operator does first to each operand. An aggregator has one."""
