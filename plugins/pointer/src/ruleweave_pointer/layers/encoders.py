"""Encoders, which map items [batch, items, features] to states [batch, items, width].

Each is called as `encoder(items, valid)`, where `valid` [batch, items] is false for padding.
"""

import warnings
from typing import Any

import keras
from keras import ops

from ruleweave_keras import Tensor
from ruleweave_pointer.layers.attention import NEVER, attend, check_heads, split_heads
from ruleweave_pointer.layers.linear import FeedForward, Linear


@keras.saving.register_keras_serializable("ruleweave")
class LSTMEncoder(keras.layers.Layer):
    """The pointer network's encoder (Vinyals et al., 2015): an LSTM over the items, in order."""

    def __init__(self, width: int = 128, bidirectional: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.embed = Linear(width)
        lstm = keras.layers.LSTM(width, return_sequences=True, use_cudnn=False)
        self.lstm = keras.layers.Bidirectional(lstm, "sum") if bidirectional else lstm

    def build(self, items_shape: Any, valid_shape: Any) -> None:
        self.embed.build(items_shape)
        self.lstm.build((None, None, self.embed.units))

    def call(self, items: Tensor, valid: Tensor) -> Tensor:
        with warnings.catch_warnings():
            # An LSTM obeys its mask, but warns that it does not hand it on.
            warnings.filterwarnings("ignore", ".*does not support masking")
            return self.lstm(self.embed(items), mask=valid)


@keras.saving.register_keras_serializable("ruleweave")
class AttentionEncoder(keras.layers.Layer):
    """The attention model's encoder (Kool et al., 2019), which ignores the order of the items.

    Each layer is x += attention(norm(x)), then x += feed_forward(norm(x)). As in POMO (Kwon et
    al., 2020), `norm` standardises each channel over one instance's items.

    Args:
        width: The width of the states.
        layers: How many layers there are.
        heads: The heads of each attention.
        hidden: The width of each feed-forward layer; by default twice `width`.
        spatial: Whether the features are coordinates. Each head then learns how much to prefer
            near items.
    """

    def __init__(
        self,
        width: int = 64,
        layers: int = 3,
        heads: int = 4,
        hidden: int | None = None,
        spatial: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        check_heads(width, heads)
        self.spatial, self.embed = spatial, Linear(width)
        self.blocks = [_Block(width, heads, hidden or 2 * width, spatial) for _ in range(layers)]

    def build(self, items_shape: Any, valid_shape: Any) -> None:
        self.embed.build(items_shape)
        for block in self.blocks:
            block.build((None, self.embed.units))

    def call(self, items: Tensor, valid: Tensor) -> Tensor:
        return self.attended(items, valid, spacings(items, valid) if self.spatial else None)

    def attended(self, items: Tensor, valid: Tensor, apart: Tensor) -> Tensor:
        """Run the layers, given how far `apart` [batch, items, items] the items are, or None."""
        states = self.embed(items)
        for block in self.blocks:
            states = block(states, valid, apart)
        return states


class _Block(keras.layers.Layer):
    def __init__(self, width: int, heads: int, hidden: int, spatial: bool) -> None:
        # The default name starts with an underscore, which TensorFlow refuses in a symbolic call.
        super().__init__(name=f"block_{keras.backend.get_uid('block')}")
        self.heads, self.feed_forward = heads, FeedForward(width, hidden)
        self.query, self.key, self.value, self.out = (
            Linear(width, use_bias=False) for _ in range(4)
        )
        if spatial:
            steepness = keras.initializers.Constant([1 - 4 * h / heads for h in range(heads)])
            self.log_slopes = self.add_weight(shape=(heads,), initializer=steepness)

    def build(self, states_shape: Any) -> None:
        for layer in (self.query, self.key, self.value, self.out, self.feed_forward):
            layer.build(states_shape)

    def call(self, states: Tensor, valid: Tensor, apart: Tensor = None) -> Tensor:
        bias = ops.where(valid, 0.0, NEVER)[:, None, None]
        if apart is not None:
            bias -= ops.exp(self.log_slopes)[:, None, None] * apart[:, None]
        normed = _standardised(states, valid)
        q, k, v = (split_heads(f(normed), self.heads) for f in (self.query, self.key, self.value))
        states += self.out(attend(q, k, v, bias))
        return states + self.feed_forward(_standardised(states, valid))


def mean_over_items(states: Tensor, valid: Tensor) -> Tensor:
    """Map [batch, items, width] to [batch, 1, width], leaving the padding out."""
    weights = ops.cast(valid, states.dtype)[:, None]
    return ops.matmul(weights / ops.maximum(ops.sum(weights, -1, keepdims=True), 1.0), states)


def spacings(points: Tensor, valid: Tensor) -> Tensor:
    """Return distances [batch, items, items] in units of 1 / √items, the unit square's spacing."""
    gaps = (axis[:, None] - axis[:, :, None] for axis in ops.unstack(points, axis=-1))
    count = ops.sum(ops.cast(valid, points.dtype), -1)[:, None, None]
    return ops.sqrt(count * sum(map(ops.square, gaps)))


def _standardised(states: Tensor, valid: Tensor) -> Tensor:
    centred = states - mean_over_items(states, valid)
    return centred * ops.rsqrt(mean_over_items(centred * centred, valid) + 1e-5)
