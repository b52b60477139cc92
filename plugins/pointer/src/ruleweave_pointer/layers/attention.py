"""Attention that points at items, and attention that reads them."""

from typing import Any

import keras
from keras import ops

from ruleweave import UserError
from ruleweave_keras import Tensor
from ruleweave_pointer.layers.linear import Linear

NEVER = -1e9
"""The score of what is masked. It is finite, so that a row with no choice has a gradient."""


@keras.saving.register_keras_serializable("ruleweave")
class PointerAttention(keras.layers.Layer):
    """Pointer attention (Vinyals et al., 2015): uᵢⱼ = vᵀ tanh(W₁ eⱼ + W₂ dᵢ).

    Maps encoder states e [batch, items, any] and decoder states d [batch, rows, any] to scores
    [batch, rows, items]. Hints h [batch, rows, items, any] add W₃ hᵢⱼ inside the tanh.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.w1, self.w2, self.w3, self.v = (
            Linear(width, use_bias=False) for width in (units, units, units, 1)
        )

    def build(self, states_shape: Any, queries_shape: Any, hints_shape: Any = None) -> None:
        self.w1.build(states_shape)
        self.w2.build(queries_shape)
        self.v.build((None, self.units))
        if hints_shape:
            self.w3.build(hints_shape)

    def call(self, states: Tensor, queries: Tensor, hints: Tensor = None) -> Tensor:
        return self.scores(self.keys(states), queries, hints)

    def keys(self, states: Tensor) -> Tensor:
        """Return the part that is the same at every step."""
        return self.w1(states)

    def scores(self, keys: Tensor, queries: Tensor, hints: Tensor = None) -> Tensor:
        inner = keys[:, None] + self.w2(queries)[:, :, None]
        if hints is not None:
            inner += self.w3(hints)
        return ops.squeeze(self.v(ops.tanh(inner)), -1)


@keras.saving.register_keras_serializable("ruleweave")
class DotPointer(keras.layers.Layer):
    """The attention model's pointer (Kool et al., 2019): uᵢⱼ = C tanh(dᵢᵀ W eⱼ / √width).

    Its shapes are those of `PointerAttention`, and it is far cheaper. With `clip=None` there is
    no C tanh. Hints add (U dᵢ + b)ᵀ hᵢⱼ.
    """

    def __init__(self, clip: float | None = 10.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.clip = clip

    def build(self, states_shape: Any, queries_shape: Any, hints_shape: Any = None) -> None:
        small = keras.initializers.VarianceScaling(0.01)
        self.w = Linear(queries_shape[-1], use_bias=False, kernel_initializer=small)
        self.w.build(states_shape)
        if hints_shape:
            self.u = Linear(hints_shape[-1], kernel_initializer="zeros")
            self.u.build(queries_shape)

    def call(self, states: Tensor, queries: Tensor, hints: Tensor = None) -> Tensor:
        return self.scores(self.keys(states), queries, hints)

    def keys(self, states: Tensor) -> Tensor:
        """Return the part that is the same at every step."""
        return ops.swapaxes(self.w(states), 1, 2) * self.w.units**-0.5

    def scores(self, keys: Tensor, queries: Tensor, hints: Tensor = None) -> Tensor:
        scores = ops.matmul(queries, keys)
        if self.clip:
            scores = self.clip * ops.tanh(scores)
        if hints is not None:
            # One hint at a time, so that compiled loops run along the items.
            weights = ops.split(self.u(queries), hints.shape[-1], -1)
            scores += sum(map(ops.multiply, weights, ops.unstack(hints, axis=-1)))
        return scores


def split_heads(states: Tensor, heads: int) -> Tensor:
    """Map [batch, rows, width] to [batch, heads, rows, width / heads]."""
    _, rows, width = states.shape
    return ops.swapaxes(ops.reshape(states, (-1, rows, heads, width // heads)), 1, 2)


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
    """Return softmax(q kᵀ / √d + bias) v with its heads joined, as [batch, rows, width]."""
    _, heads, rows, depth = queries.shape
    scores = ops.einsum("bhrd,bhnd->bhrn", queries, keys * depth**-0.5) + bias
    read = ops.matmul(ops.softmax(scores), values)
    return ops.reshape(ops.swapaxes(read, 1, 2), (-1, rows, heads * depth))


def check_heads(width: int, heads: int) -> None:
    if heads and width % heads:
        raise UserError(f"a width of {width} cannot be split among {heads} heads. Give a multiple.")
