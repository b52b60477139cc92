"""The operators that give a formula its truth value."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ruleweave.logic import numpy_ops

Array: TypeAlias = Any
"""A NumPy array or a Keras tensor."""


@dataclass(frozen=True)
class Groups:
    """The rows under a quantifier, each in one of `count` groups, of which some may be empty.

    Attributes:
        ids: The group of each row.
        pairings: For counting quantifiers, the rounds of `pair_up`.
        weights: [rows, 1], how much each row counts in a mean, if not all alike.
    """

    ids: Array
    count: Any
    pairings: Sequence[Array] = ()
    weights: Array | None = None


class Semantics(ABC):
    """An algebra of truth values in [0, 1], over NumPy or `keras.ops`.

    Only `conjunction` must be written. The rest follows by De Morgan's laws, with the least and
    greatest value for the quantifiers. Quantifiers map [rows, cases] to [groups, cases].
    """

    exact: ClassVar[bool] = False
    """Whether truth is a probability. Circuits then give each operator independent operands."""
    averaging: bool = False
    """Whether a quantifier is a mean, which no single row decides."""

    def __init__(self, ops: Any = numpy_ops) -> None:
        self.ops = ops

    @abstractmethod
    def conjunction(self, a: Array, b: Array) -> Array: ...

    def negation(self, a: Array) -> Array:
        return 1 - a

    def disjunction(self, a: Array, b: Array) -> Array:
        return self.negation(self.conjunction(self.negation(a), self.negation(b)))

    def implication(self, a: Array, b: Array) -> Array:
        return self.disjunction(self.negation(a), b)

    def equivalence(self, a: Array, b: Array) -> Array:
        return self.conjunction(self.implication(a, b), self.implication(b, a))

    def exists(self, values: Array, groups: Groups) -> Array:
        return self.ops.maximum(self.ops.segment_max(values, groups.ids, groups.count), 0.0)

    def forall(self, values: Array, groups: Groups) -> Array:
        return self.negation(self.exists(self.negation(values), groups))

    def between(self, values: Array, groups: Groups, least: int, most: int | None) -> Array:
        """Return the chance that from `least` to `most` rows of a group hold, each on its own."""
        ops, largest = self.ops, 2 ** len(groups.pairings)
        most = None if most is None or most >= largest else most
        terms = least if most is None else most + 1
        if terms == 0 or least > largest:
            return float(terms == 0) + 0 * ops.segment_sum(values, groups.ids, groups.count)
        # The coefficient of z^k in Π (1 - p + p z) is the chance that k rows hold.
        factors = [1 - values, values, *[0 * values] * (terms - 2)]
        product = ops.stack(factors[:terms], axis=2)
        one = 0 * ops.sum(product, axis=0, keepdims=True) + np.eye(1, terms, dtype="float32")
        for pairs in groups.pairings:
            padded = ops.concatenate([product, one], axis=0)
            a, b = (ops.take(padded, pairs[:, side], axis=0) for side in (0, 1))
            product = sum(
                a[..., k : k + 1] * ops.pad(b[..., : terms - k], [(0, 0), (0, 0), (k, 0)])
                for k in range(terms)
            )
        if most is None:
            return ops.maximum(1 - ops.sum(product, axis=2), 0.0)
        return ops.minimum(ops.sum(product[..., least:], axis=2), 1.0)

    def penalty(self, truth: Array) -> Array:
        """Return the loss of a grounding: −log of its truth."""
        return -self.ops.log(truth * (1 - 1e-7) + 1e-7)

    def loss(self, truths: Array, weights: Array | None = None) -> Array:
        """Return one loss for a vector of truths: the mean of their penalties, and 0 for none."""
        ops = self.ops
        weights = ops.ones_like(truths) if weights is None else weights
        return ops.sum(weights * self.penalty(truths)) / ops.maximum(ops.sum(weights), 1e-30)


class Boolean(Semantics):
    """Classical logic on 0 and 1. NaN, for a blank cell, spreads to all that reads it."""

    def conjunction(self, a: Array, b: Array) -> Array:
        return a * b

    def exists(self, values: Array, groups: Groups) -> Array:
        return self.between(values, groups, 1, None)

    def between(self, values: Array, groups: Groups, least: int, most: int | None) -> Array:
        ops = self.ops
        holding = ops.segment_sum(values, groups.ids, groups.count)
        enough = ops.clip(holding - least + 1, 0, 1)
        return enough if most is None else enough * ops.clip(most - holding + 1, 0, 1)


def pair_up(sizes: NDArray[np.integer]) -> list[NDArray[np.int32]]:
    """Plan a knockout that leaves one row for each group, given the groups' sizes.

    Each round is [pairs, 2], and indexes the winners of the round before. The index just past
    them is a bye.
    """
    rounds: list[NDArray[np.int32]] = []
    while not rounds or (sizes > 1).any():
        halves = np.maximum((sizes + 1) // 2, 1)
        group = np.repeat(np.arange(len(sizes)), halves)
        place = 2 * (np.arange(len(group)) - (np.cumsum(halves) - halves)[group])[:, None] + [0, 1]
        rows = (np.cumsum(sizes) - sizes)[group, None] + place
        rounds.append(np.where(place < sizes[group, None], rows, sizes.sum()).astype(np.int32))
        sizes = halves
    return rounds
