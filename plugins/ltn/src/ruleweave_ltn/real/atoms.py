"""The truth of atoms and comparisons, plain or as a logarithm."""

import operator

import keras
from keras import ops

from ruleweave.logic import syntax as s
from ruleweave_keras import Tensor
from ruleweave_ltn.real import nodes as n
from ruleweave_ltn.real.settings import Settings
from ruleweave_ltn.real.tables import Table, aligned
from ruleweave_ltn.real.terms import Terms, over_features

_ROUNDING = 2e-7


def activate(logits: Tensor, activation: str, logs: bool) -> Tensor:
    """Turn [..., classes] logits into truth. A logarithm keeps how far that is from 1."""
    if activation == "sigmoid":
        return ops.log_sigmoid(logits) if logs else ops.sigmoid(logits)
    if not logs:
        return ops.softmax(logits)
    # log_softmax rounds the likeliest class to 0, which would make its negation impossible.
    top = ops.one_hot(ops.argmax(logits, axis=-1), logits.shape[-1], dtype="float32")
    gaps = logits - ops.sum(top * logits, axis=-1, keepdims=True)
    return gaps - ops.log1p(ops.sum((1 - top) * ops.exp(gaps), axis=-1, keepdims=True))


def crisply(node: s.Compare, terms: Terms) -> Table:
    """Compare as 0 or 1, forgiving rounding. Of vectors, it must hold of every component."""
    sides = [node.left, node.right]
    if n.is_identity(node):
        axes, (a, b) = aligned([terms.places(*n.axes_of(side)) for side in sides])
    else:
        axes, (a, b) = terms.alike(sides)
    equal = ops.equal(a, b)
    if keras.backend.is_float_dtype(a.dtype):
        equal |= ops.abs(a - b) < _ROUNDING * ops.maximum(ops.abs(a), ops.abs(b))
    holds = equal
    if node.operator not in ("=", "!="):
        beyond = (operator.lt if "<" in node.operator else operator.gt)(a, b)
        holds = beyond | equal if "=" in node.operator else beyond & ~equal
    truth = ops.cast(over_features(ops.all, holds, len(axes)), "float32")
    return Table(axes, 1 - truth if node.operator == "!=" else truth)


def smoothly(node: s.Compare, terms: Terms, settings: Settings) -> Table:
    """Return the log truth of an order, σ(α · margin), or of equality, even under `!=`.

    At a distance d, equality is exp(−α d), or with `reciprocal` 1 / (1 + α d).
    """
    if node.operator in ("=", "!="):
        distance = terms.distance(node.left, node.right)
        gap = settings.sharpness * distance.values
        return Table(distance.axes, -gap if settings.equality == "exponential" else -ops.log1p(gap))
    axes, (a, b) = terms.alike([node.left, node.right], "float32")
    margin = settings.sharpness * (a - b if ">" in node.operator else b - a)
    return Table(axes, over_features(ops.sum, ops.log_sigmoid(margin), len(axes)))
