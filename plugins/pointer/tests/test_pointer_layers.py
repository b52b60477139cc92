import math

import keras
import numpy as np
import pytest

import ruleweave_pointer as rp

to_numpy = keras.ops.convert_to_numpy


def floats(*values):
    return np.array(values, np.float32)


def test_pointer_attention_is_v_tanh_of_the_sum():
    layer = rp.PointerAttention(2)
    states, queries = floats([[1, 0], [0, 2]]), floats([[1]])
    layer(states, queries)
    layer.w1.kernel.assign(floats([1, 0], [1, -1]))
    layer.w2.kernel.assign(floats([-1, 1]))
    layer.v.kernel.assign(floats([2], [3]))
    # W₁e is (1, 0) and (2, -2), and W₂d is (-1, 1).
    expected = [3 * math.tanh(1), 2 * math.tanh(1) + 3 * math.tanh(-1)]
    np.testing.assert_allclose(layer(states, queries)[0, 0], expected, rtol=1e-5)


@pytest.mark.parametrize("clip", [10, None])
def test_the_dot_pointer_scales_and_clips_its_product_and_then_adds_the_hints(clip):
    layer = rp.DotPointer(clip)
    given = floats([[1, 0, 0, 0], [0, 1, 1, 0]]), floats([[1, 2, 1, 9]]), floats([[[1, 0], [2, 1]]])
    layer(*given)
    layer.w.kernel.assign(np.eye(4))
    layer.u.bias.assign(floats(5, -1))
    products = floats(1, 3) / 2
    expected = (10 * np.tanh(products) if clip else products) + floats(5, 9)
    np.testing.assert_allclose(layer(*given)[0, 0], expected, rtol=1e-5)


def test_a_block_agrees_with_keras_own_attention(compiled):
    items = np.random.default_rng(0).normal(size=(2, 5, 3)).astype(np.float32)
    encoder, peer = (
        rp.AttentionEncoder(8, 1, 2),
        keras.layers.MultiHeadAttention(2, 4, use_bias=False),
    )
    encoder.build(items.shape, (2, 5))
    found, (block,) = compiled(encoder.__call__)(items, np.ones((2, 5), bool)), encoder.blocks
    peer.build((2, 5, 8), (2, 5, 8))
    kernels = (to_numpy(part.kernel) for part in (block.query, block.key, block.value, block.out))
    peer.set_weights([k.reshape(w.shape) for k, w in zip(kernels, peer.weights, strict=True)])
    norm = keras.layers.GroupNormalization(-1, epsilon=1e-5)
    norm.build((2, 5, 8))

    @compiled
    def expected(items):
        states = encoder.embed(items)
        states += peer(norm(states), norm(states))
        return states + block.feed_forward(norm(states))

    np.testing.assert_allclose(found, expected(items), atol=1e-4)


@pytest.mark.parametrize(
    "make", [lambda: rp.AttentionEncoder(8, 2, 2, spatial=True), lambda: rp.CityEncoder(8, 2, 2)]
)
def test_self_attention_ignores_the_order_of_the_items(make, compiled):
    rng, encoder, valid = np.random.default_rng(0), make(), np.ones((1, 9), bool)
    items, order = rng.random((1, 9, 2), np.float32), rng.permutation(9)
    encoder.build(items.shape, valid.shape)
    encode = compiled(encoder.__call__)
    expected = to_numpy(encode(items, valid))[:, order]
    np.testing.assert_allclose(encode(items[:, order], valid), expected, atol=1e-4)


def test_heads_that_do_not_divide_the_width_are_refused():
    with pytest.raises(ValueError, match="width of 10 cannot be split among 4 heads"):
        rp.AttentionEncoder(10)
