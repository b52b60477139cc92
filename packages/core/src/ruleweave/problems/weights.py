"""Weights of clauses and edges: whole ones stay exact, whatever their sum."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ruleweave.errors import UserError

Weights = NDArray[Any]
"""int64 if every weight is whole, and otherwise float64."""

HEAVIEST = 2**63 - 1


def as_weights(values: ArrayLike | None, count: int, what: str) -> Weights:
    """Check that there is a weight for each of `count` things. None gives each the weight 1."""
    weights = np.ones(count, np.int64) if values is None else np.array(values)
    if weights.shape != (count,):
        raise UserError(f"give one weight for each of the {count:,} {what}.")
    if weights.dtype.kind == "f" and (np.abs(weights) < 1e150).all():
        whole = (weights == np.round(weights)) & (np.abs(weights) < 2.0**63)
        return weights.astype(np.int64 if whole.all() else np.float64)
    if weights.dtype.kind not in "biu" or (
        max(int(weights.max(initial=0)), -int(weights.min(initial=0))) > HEAVIEST
    ):
        raise UserError(f"the weights of the {what} need a number each, within ±{HEAVIEST:,}.")
    return weights.astype(np.int64)


def total(weights: Weights) -> float:
    """Add weights, in any order to one sum. Whole ones go in two halves, which cannot overflow."""
    if weights.dtype.kind == "f":
        return math.fsum(weights.tolist())
    return (int((weights >> 32).sum()) << 32) + int((weights & 0xFFFFFFFF).sum())


def same(a: float, b: float) -> bool:
    """Tell whether two objectives agree: exactly if they are whole, and else but for rounding."""
    return a == b if isinstance(a, int) and isinstance(b, int) else math.isclose(a, b)
