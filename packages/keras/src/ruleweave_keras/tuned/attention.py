"""Additive attention on a tiled matrix."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from ruleweave_keras.tensors import Tensor
from ruleweave_keras.tuned.fusion import fused, kept, sized_like
from ruleweave_keras.tuned.masks import spared
from ruleweave_keras.tuned.products import Tiles

_LOWEST = -1e30


def attend(
    values: Tensor,
    sent: Tensor,
    received: Tensor,
    ways: Sequence[Tiles],
    edges: int,
    slope: float,
    rate: float,
    seed: Tensor,
) -> Tensor:
    """Additive attention, whose gradient takes three more products and no dot along any edge."""
    heard, turn = _routes(*ways, edges)

    @tf.custom_gradient
    def attended(values: Tensor, sent: Tensor, received: Tensor) -> tuple[Tensor, Any]:
        out, powers, total = _attend(values, sent, received, ways[0], heard, slope, rate, seed)

        def gradient(upstream: Tensor) -> Any:
            upstream = sized_like(upstream, out) / total[..., None]
            return _attend_back(upstream, out, values, powers, *ways, turn, slope, rate, seed)

        return out, gradient

    return attended(values, sent, received)


@fused
def _routes(inward: Tiles, outward: Tiles, edges: int) -> tuple[Tensor, Tensor]:
    """Return each inward slot's sender, or one past the last; and each outward slot's twin."""
    slots = tf.reshape(tf.minimum(inward.entries, edges), (-1, 1))
    places = tf.tensor_scatter_nd_update(
        tf.zeros(edges + 1, tf.int32), slots, tf.range(slots.shape[0])
    )
    senders = tf.where(inward.entries < edges, inward.columns, outward.rows)
    return senders, tf.where(
        outward.entries < edges, tf.gather(places, tf.minimum(outward.entries, edges)), -1
    )


@fused
def _attend(
    values: Tensor,
    sent: Tensor,
    received: Tensor,
    tiles: Tiles,
    senders: Tensor,
    slope: float,
    rate: float,
    seed: Tensor,
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the output, the softmax's powers with the signs of their scores, and their sums."""
    heard = kept(tf.gather(tf.pad(sent, [[0, 1], [0, 0]], constant_values=_LOWEST), senders))
    most = tiles.reduce(lambda s, t: heard[s, t], tf.maximum, tf.tensor_scatter_nd_max)
    highest = tf.nn.leaky_relu(tf.maximum(most, _LOWEST / 2) + received, slope)
    own, highest = (kept(tf.reshape(tiles.own(each), (1, -1))) for each in (received, highest))
    raw = tf.reshape(heard, (heard.shape[0], -1)) + own
    powers = tf.where(raw > 0, 1.0, -1.0) * tf.exp(tf.nn.leaky_relu(raw, slope) - highest)
    powers = tf.reshape(kept(powers), heard.shape)
    total = kept(tf.maximum(tiles.total(tf.abs(powers)), 1.0))
    weights = tf.abs(_thinned(powers, tiles, rate, seed))
    return tiles.times(weights, values) / total[..., None], powers, total


@fused
def _attend_back(
    upstream: Tensor,
    out: Tensor,
    values: Tensor,
    powers: Tensor,
    inward: Tiles,
    outward: Tiles,
    turn: Tensor,
    slope: float,
    rate: float,
    seed: Tensor,
) -> tuple[Tensor, Tensor, Tensor]:
    """With g = upstream, a score's gradient is its slope times αⱼᵢ (gᵢ · vⱼ − gᵢ · outᵢ)."""

    def sloped(powers: Tensor) -> Tensor:
        return tf.maximum(powers, -slope * powers)

    pull = kept(_head_dots(upstream, out))
    mixed = inward.times(sloped(_thinned(powers, inward, rate, seed)), values)
    to_received = _head_dots(upstream, mixed) - pull * inward.total(sloped(powers))

    flat = tf.reshape(powers, (-1, powers.shape[2]))
    powers = kept(tf.where(turn[..., None] < 0, 0.0, tf.gather(flat, tf.maximum(turn, 0))))
    thinned = _thinned(powers, outward, rate, seed)
    mixed = outward.times(sloped(thinned), upstream)
    to_sent = _head_dots(values, mixed) - outward.times(sloped(powers), pull)
    return outward.times(tf.abs(thinned), upstream), to_sent, to_received


def _head_dots(left: Tensor, right: Tensor) -> Tensor:
    """Sum products over the last axis by a matrix, as XLA's reductions of short rows are slow."""
    rows, heads, width = left.shape
    return tf.reshape(left * right, (rows, -1)) @ tf.repeat(tf.eye(heads), width, axis=0)


def _thinned(weights: Tensor, tiles: Tiles, rate: float, seed: Tensor) -> Tensor:
    if not rate:
        return weights
    places = tiles.entries[..., None] * weights.shape[2] + tf.range(weights.shape[2])
    places, flat = tf.reshape(kept(places), [-1]), tf.reshape(weights, [-1])
    return tf.reshape(kept(spared(flat, places, rate, seed)), weights.shape)
