"""A loss may hold a gradient, as a Hamiltonian network's does. Finite differences are the truth."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from scipy import sparse

import ruleweave as rw
import ruleweave_gnn
import ruleweave_keras as rk

pytestmark = pytest.mark.tensorflow
NODES, EDGES, WIDTH, NUDGE = 12, 40, 104, 0.0005
RANDOM = np.random.default_rng(0)
# There are hubs, loops and repeated edges, and the last node is alone.
ENDS = (RANDOM.random((2, EDGES)) ** 2 * (NODES - 1)).astype(int)
GRAPH = rk.graph_tensors(rw.convert.from_arrays(edge_index=ENDS, num_nodes=NODES))
SPARSE = rk.node_features(rw.convert.from_arrays(sparse.coo_array((np.ones(EDGES), ENDS)).tocsr()))


def attended(states, links):
    values = tf.reshape(states, (NODES, 2, -1))
    return rk.attend(values, states[:, :2], states[:, 2:4], links)


def messages(states, links):
    return rk.gather(states, links.senders) * rk.gather(states, links.receivers)


def entries(links):
    return {**SPARSE, "values": links.weights[: len(SPARSE["values"])]}


PRIMITIVES = {
    "sum": lambda states, links: rk.collect(messages(states, links), links),
    "mean": lambda states, links: rk.collect(messages(states, links), links, "mean"),
    "max": lambda states, links: rk.collect(messages(states[:, :2], links), links, "max"),
    "softmax": lambda states, links: rk.softmax(messages(states, links), links.receivers, NODES),
    "propagate": lambda states, links: rk.propagate(states, rk.normalized(links)),
    "attend": attended,
    "project": lambda states, links: rk.project(entries(links), states[: ENDS[1].max() + 1]),
    "dense": lambda states, links: rk.dense(entries(links)) * states[0, 0],
}


def assert_curvature_is_right(function, width, run=lambda function: function):
    """Check the Hessian times a direction, in the states and the edges' weights together."""
    random = np.random.default_rng(1)
    point = random.normal(0, 0.5, (NODES, width)), random.uniform(0.5, 1, EDGES)
    direction = [random.normal(size=each.shape).astype(np.float32) for each in point]

    @run
    def derivatives(*inputs):
        with tf.GradientTape() as outer:
            outer.watch(inputs)
            with tf.GradientTape() as inner:
                inner.watch(inputs)
                total = tf.reduce_sum(tf.sin(1 + function(*inputs)))
            first = inner.gradient(total, inputs, unconnected_gradients="zero")
            first = [*map(tf.convert_to_tensor, first)]
        second = outer.gradient(first, inputs, direction, unconnected_gradients="zero")
        return first, [*map(tf.convert_to_tensor, second)]

    def moved(by):
        pairs = zip(point, direction, strict=True)
        return derivatives(*(tf.constant(at + by * way, tf.float32) for at, way in pairs))

    exact, around = moved(0)[1], [moved(by * NUDGE)[0] for by in (-1.5, -0.5, 0.5, 1.5)]
    assert np.abs(exact[0]).max() > 0.01
    for found, *gradients in zip(exact, *around, strict=True):
        # The gradient jumps at the kink of a ReLU or a maximum. The median passes over that.
        wanted = np.median(np.diff(gradients, axis=0), axis=0) / NUDGE
        np.testing.assert_allclose(found, wanted, atol=0.002 * (1 + np.abs(wanted).max()))


def on_edges(name):
    def function(states, weights):
        return PRIMITIVES[name](states, rk.edges({**GRAPH, "weights": weights}))

    return function


@pytest.mark.parametrize("name", PRIMITIVES)
def test_a_primitive_has_second_derivatives(name):
    assert_curvature_is_right(on_edges(name), 4)


def test_so_does_the_tiled_product_under_xla():
    assert EDGES * WIDTH >= 2**12, "smaller work takes the portable path"
    compiled = tf.function(jit_compile=True, autograph=False)
    assert_curvature_is_right(on_edges("propagate"), WIDTH, compiled)


@pytest.mark.parametrize("name", ruleweave_gnn.__all__)
def test_a_layer_has_second_derivatives(name):
    keras.utils.set_random_seed(0)
    settings = {"contraction": 0.5, "tolerance": 1e-7} if name == "FixedPoint" else {}
    layer = getattr(ruleweave_gnn, name)(4, **settings)

    def function(states, weights):
        return layer(states, {**GRAPH, "weights": weights})

    assert_curvature_is_right(function, 3)
