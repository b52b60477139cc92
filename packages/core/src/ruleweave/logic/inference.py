"""Running a grounded circuit on a model's predictions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count, takewhile

import numpy as np

from ruleweave.logic import syntax as s
from ruleweave.logic.circuit import (
    Cases,
    Circuit,
    Known,
    OverClasses,
    OverRows,
    Predicted,
    Soft,
    Unrolled,
)
from ruleweave.logic.evaluate import calculate, evaluate
from ruleweave.logic.layered import root_values
from ruleweave.logic.nesting import deep_recursion
from ruleweave.logic.semantics import Array, Groups, Semantics, pair_up

_BLUR = 0.1
"""How unsure a predicted number is taken to be, as a share of its target's spread."""


def truth(
    circuit: Circuit,
    semantics: Semantics,
    predictions: Mapping[str, Array],
    arrays: Mapping[str, Array],
    seen: Callable[[Predicted, Array], Array] = lambda leaf, rows: rows,
) -> Array:
    """Return the truth of each grounding, given [rows, width] predictions by each target's key.

    `seen` gets the predictions that each leaf reads, so that a loss can shape their gradient.
    """
    ops, owners = semantics.ops, arrays.get(f"{circuit.key}_owners")
    if isinstance(circuit.scope.body, Unrolled):
        roots = root_values(circuit, ops, predictions, arrays)
        return ops.segment_sum(roots, owners, ops.shape(owners)[0])
    with deep_recursion():
        truths = _Scene(semantics, predictions, arrays, seen).truth(circuit.scope.body)[:, 0]
    if owners is None:
        return truths
    roots, rows = root_values(circuit, ops, predictions, arrays), ops.shape(truths)[0]
    replaced = ops.segment_sum(ops.ones_like(roots), owners, rows)
    return truths * (1 - replaced) + ops.segment_sum(roots, owners, rows)


@dataclass(frozen=True)
class _Scene:
    semantics: Semantics
    predictions: Mapping[str, Array]
    arrays: Mapping[str, Array]
    seen: Callable[[Predicted, Array], Array]

    def truth(self, node: s.Node) -> Array:
        return evaluate(node, self.semantics, self)

    def leaf(self, node: s.Node) -> Array:
        match node:
            case Known():
                return self.arrays[node.key]
            case Predicted():
                predicted = self.predictions[node.target.key]
                rows = self.semantics.ops.take(predicted, self.arrays[node.key], axis=0)
                return self.seen(node, rows)
            case Cases():
                return self._expectation(node)
        assert isinstance(node, Soft)
        return self._soft_comparison(node)

    def quantify(self, node: s.Quantified, combine: Callable[[Array, Groups], Array]) -> Array:
        ops, body = self.semantics.ops, self.truth(node.body)
        if isinstance(node, OverClasses):
            body = ops.reshape(_widened(body, node.width * node.size), (-1, node.size))
            one_group = Groups(np.zeros(node.size, "int32"), 1, pair_up(np.array([node.size])))
            return ops.reshape(combine(ops.transpose(body), one_group), (-1, node.width))
        assert isinstance(node, OverRows)
        rounds = takewhile(self.arrays.__contains__, (f"{node.key}_round{n}" for n in count()))
        ids, sizes, places = (self.arrays[f"{node.key}_{n}"] for n in ("ids", "sizes", "places"))
        groups = Groups(ids, ops.shape(sizes)[0], [self.arrays[name] for name in rounds])
        return ops.take(combine(body, groups), places, axis=0)

    def _expectation(self, node: Cases) -> Array:
        ops, classes = self.semantics.ops, node.subject.target.width
        chances = self.leaf(node.subject)
        body = _widened(self.truth(node.body), node.width * classes)
        if isinstance(node.body, Known) and not node.body.per_row:
            return ops.matmul(chances, ops.transpose(ops.reshape(body, (node.width, classes))))
        return ops.sum(ops.reshape(body, (-1, node.width, classes)) * chances[:, None, :], axis=2)

    def _soft_comparison(self, node: Soft) -> Array:
        """Compare predicted numbers smoothly, on the scale by which their doubt moves the gap."""
        ops, difference = self.semantics.ops, s.Arithmetic(("-",), (node.left, node.right))

        def nonzero(divisor: Array) -> Array:
            return ops.where(ops.equal(divisor, 0), 1e-6, divisor)

        def gap(moved: Predicted | None = None) -> Array:
            shift = _BLUR * moved.target.spread if moved else 0.0
            return calculate(
                difference, lambda leaf: self.leaf(leaf) + shift * (leaf is moved), nonzero
            )

        plain = gap()
        moves = [gap(each) - plain for each in node.walk() if isinstance(each, Predicted)]
        ratio = plain / ops.stop_gradient(ops.sqrt(sum(move * move for move in moves)) + 1e-20)
        if node.operator in ("=", "!="):
            equal = 1 / (1 + ratio * ratio)
            return equal if node.operator == "=" else 1 - equal
        margin = ratio if ">" in node.operator else -ratio
        if not node.wanted:
            # asinh keeps a gradient however far the comparison is from holding.
            return ops.sigmoid(2 * ops.arcsinh(margin))
        # A bound that is met must push no further, or rows with no label would drift away from it.
        met = 1 / (1 + ops.maximum(-node.wanted * margin, 0.0) ** 2)
        return met if node.wanted > 0 else 1 - met


def _widened(values: Array, width: int) -> Array:
    return values * np.ones((1, width), "float32") if values.shape[1] == 1 else values
