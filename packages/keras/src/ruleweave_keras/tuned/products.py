"""Multiplying by a tiled matrix."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple, Self

import tensorflow as tf

from ruleweave_keras.tensors import Tensor
from ruleweave_keras.tuned.fusion import barrier, fused, sized_like


class Tiles(NamedTuple):
    """One direction of a matrix: each slot's entry and column, both [size, tiles]."""

    entries: Tensor
    columns: Tensor
    owners: Tensor

    @classmethod
    def of(cls, arrays: Mapping[str, Tensor], way: str, rows: int) -> Self:
        entries, columns, owners = (tf.cast(arrays[f"{way}_{n}"], tf.int32) for n in cls._fields)
        shape = -1, rows + owners.shape[0]
        return cls(tf.reshape(entries, shape), tf.reshape(columns, shape), owners)

    @property
    def rows(self) -> int:
        return int(self.entries.shape[1] - self.owners.shape[0])

    def own(self, values: Tensor) -> Tensor:
        """Give each tile its row's values."""
        return tf.concat([values, tf.gather(values, self.owners)], axis=0)

    def reduce(
        self,
        term: Callable[[int, slice], Tensor],
        combine: Callable[[Tensor, Tensor], Tensor] = tf.add,
        scatter: Callable[..., Tensor] = tf.tensor_scatter_nd_add,
    ) -> Tensor:
        """Combine `term(slot, tiles)` over each row."""

        def part(tiles: slice) -> Tensor:
            return reduce(combine, (term(slot, tiles) for slot in range(self.entries.shape[0])))

        first = part(slice(self.rows))
        if not self.owners.shape[0]:
            return first
        return scatter(first, self.owners[:, None], part(slice(self.rows, None)))

    def total(self, slotted: Tensor) -> Tensor:
        """Sum [size, tiles, ...] values over each row."""
        return self.reduce(lambda slot, tiles: slotted[slot, tiles])

    def times(self, weights: Tensor, states: Tensor) -> Tensor:
        """Sum the states at each row's columns, by [size, tiles, ...] weights."""
        trailing = (..., *[None] * (states.shape.rank + 1 - weights.shape.rank))
        # Nor may XLA store the gathered rows, to share them with another product.
        weights, states = barrier(weights, states)
        return self.reduce(
            lambda slot, tiles: (
                weights[slot, tiles][trailing] * tf.gather(states, self.columns[slot, tiles])
            )
        )


def propagate(
    states: Tensor, weights: Tensor, ends: tuple[Tensor, Tensor], ways: Sequence[Tiles]
) -> Tensor:
    """Multiply float32 states by the matrix with these `weights` and (sender, receiver) `ends`.

    Without the second of its `ways`, the gradient is scattered.
    """

    @tf.custom_gradient
    def product(states: Tensor, weights: Tensor) -> tuple[Tensor, Any]:
        out = _times(ways[0], _slotted(weights, ways[0]), states)

        def gradient(upstream: Tensor) -> tuple[Tensor, Tensor]:
            upstream = sized_like(upstream, out)
            dots = _dots(states, upstream, *ends, tuple(weights.shape))
            if len(ways) > 1:
                return _times(ways[1], _slotted(weights, ways[1]), upstream), dots
            trailing = (..., *[None] * (states.shape.rank - weights.shape.rank))
            sent = weights[trailing] * tf.gather(upstream, ends[1])
            return tf.math.unsorted_segment_sum(sent, ends[0], states.shape[0]), dots

        return out, gradient

    return product(states, weights)


_times = fused(Tiles.times)


@fused
def _slotted(weights: Tensor, tiles: Tiles) -> Tensor:
    """Entries past the last weight are padding, or loops that are not wanted."""
    padded = tf.concat([weights, tf.zeros((1, *weights.shape[1:]))], axis=0)
    return tf.gather(padded, tf.minimum(tiles.entries, weights.shape[0]))


@fused
def _dots(left: Tensor, right: Tensor, senders: Tensor, receivers: Tensor, shape: Any) -> Tensor:
    """Sum each edge's products over the axes along which weights of `shape` are broadcast."""
    products = tf.gather(left, senders) * tf.gather(right, receivers)
    axes = [axis for axis in range(1, left.shape.rank) if shape[axis : axis + 1] in ((), (1,))]
    return tf.reshape(tf.reduce_sum(products, axis=axes), shape)
