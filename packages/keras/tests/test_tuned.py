"""The tiled kernels against their portable twins, on graphs with hubs, loops and lone nodes."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from scipy import sparse, stats

import ruleweave as rw
import ruleweave_keras as rk
from ruleweave_keras import tuned

pytestmark = pytest.mark.tensorflow
NODES = 700


def normal(*shape, seed=0):
    return tf.constant(np.random.default_rng(seed).normal(size=shape), tf.float32)


@pytest.fixture(scope="module")
def graph():
    random = np.random.default_rng(0)
    senders, receivers = (random.random((2, 4200)) ** [[3], [2]] * (NODES - 50)).astype(int)
    weights = {"w": rw.Column("number", random.random(4200))}
    edges = rw.EdgeSet("n", "n", senders, receivers, columns=weights, weight="w")
    arrays = rk.graph_tensors(rw.Graph({"n": rw.NodeSet(range(NODES))}, {"e": edges}))
    return keras.tree.map_structure(tf.constant, arrays)


def with_gradients(function, inputs):
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        out = function(*inputs)
        loss = tf.reduce_sum(out * normal(*out.shape, seed=1))
    return [out, *map(tf.convert_to_tensor, tape.gradient(loss, inputs))]


def assert_paths_agree(function, *inputs):
    """A traced function of this size is tiled, and an eager one is not."""
    traced = tf.function(lambda: with_gradients(function, inputs), autograph=False)
    operations = traced.get_concrete_function().graph.get_operations()
    assert any("PartitionedCall" in operation.type for operation in operations)
    for found, wanted in zip(traced(), with_gradients(function, inputs), strict=True):
        np.testing.assert_allclose(found, wanted, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("links", [rk.edges, rk.looped])
@pytest.mark.parametrize("heads", [(), (2,)])
def test_products_agree(graph, links, heads):
    weights = normal(len(links(graph).senders), *heads)
    assert_paths_agree(
        lambda states, weights: rk.propagate(states, links(graph)._replace(weights=weights)),
        normal(NODES, *heads, 3),
        weights,
    )


def test_a_column_of_weights_is_broadcast(graph):
    assert_paths_agree(
        lambda states, weights: rk.propagate(states, rk.edges(graph)._replace(weights=weights)),
        normal(NODES, 3),
        graph["weights"][:, None],
    )


@pytest.mark.parametrize("settings", [{"slope": 0.0}, {"rate": 1e-9}])
def test_attention_that_tiles_cannot_give_takes_the_portable_path(graph, settings):
    def attended():
        scores = normal(NODES, 1, seed=2), normal(NODES, 1)
        return rk.attend(normal(NODES, 1, 2), *scores, rk.looped(graph), **settings)

    np.testing.assert_allclose(tf.function(attended)(), attended(), atol=1e-5)


def test_second_derivatives_of_a_product_agree(graph):
    def force(states, weights):
        with tf.GradientTape() as tape:
            tape.watch(states)
            links = rk.edges(graph)._replace(weights=weights)
            energy = tf.reduce_sum(tf.sin(rk.propagate(states, links)))
        return tf.convert_to_tensor(tape.gradient(energy, states))

    assert_paths_agree(force, normal(NODES, 2) / 5, graph["weights"])


def test_second_derivatives_of_attention_agree(graph):
    def force(*given):
        with tf.GradientTape() as tape:
            tape.watch(given)
            energy = tf.reduce_sum(tf.sin(rk.attend(*given, rk.looped(graph))))
        return tf.convert_to_tensor(tape.gradient(energy, given[1]))

    assert_paths_agree(force, normal(NODES, 1, 2), normal(NODES, 1, seed=2), normal(NODES, 1))


def test_sparse_features_agree():
    matrix = sparse.random_array((NODES, 90), density=0.08, rng=0, format="csr")
    features = rk.node_features(rw.Graph({"n": rw.NodeSet(range(NODES), features=matrix)}))
    assert_paths_agree(
        lambda values, kernel: rk.project({**features, "values": values}, kernel),
        tf.constant(features["values"]),
        normal(90, 3),
    )


@pytest.mark.parametrize("links", [rk.edges, rk.looped])
@pytest.mark.parametrize("scale", [1, 200])
def test_attention_agrees_even_where_scores_are_far_apart(graph, links, scale):
    scores = [scale * normal(NODES, 2, seed=seed) for seed in (2, 3)]
    assert_paths_agree(lambda *given: rk.attend(*given, links(graph)), normal(NODES, 2, 3), *scores)


def test_attention_drops_the_same_weights_in_its_gradient_as_in_its_output(graph):
    seeds = keras.random.SeedGenerator(5)

    def attended(values, sent, received):
        links = rk.looped(graph)
        if not tf.executing_eagerly():
            return rk.attend(values, sent, received, links, rate=0.4, seeds=seeds)
        links = rk.additive(sent, received, links)
        weights = tuned.dropout(links.weights, 0.4, keras.random.SeedGenerator(5).next())
        return rk.propagate(values, links._replace(weights=weights))

    assert_paths_agree(attended, normal(NODES, 2, 3), normal(NODES, 2, seed=2), normal(NODES, 2))


@pytest.mark.parametrize("kernel", ["dropout", "propagate", "attend"])
def test_a_kernel_takes_the_sparse_gradient_of_a_gather(graph, kernel):
    def first_rows(states):
        links, scores = rk.looped(graph), tf.zeros((NODES, 1))
        out = {
            "dropout": lambda: tuned.dropout(states, 0.5, tf.constant([1, 2])),
            "propagate": lambda: rk.propagate(states, links),
            "attend": lambda: rk.attend(states, scores, scores, links),
        }[kernel]()
        return rk.gather(out, tf.range(9))

    assert_paths_agree(first_rows, normal(NODES, 1, 2))


def test_edges_that_a_layer_turns_round_are_not_read_from_the_tiles(graph):
    def backwards(states):
        links = rk.edges(graph)
        return rk.propagate(
            states, links._replace(senders=links.receivers, receivers=links.senders)
        )

    matrix = sparse.coo_array(
        (graph["weights"], (graph["senders"], graph["receivers"])), (NODES,) * 2
    )
    states = normal(NODES, 3)
    np.testing.assert_allclose(tf.function(backwards)(states), matrix @ states.numpy(), atol=1e-4)


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_dropout_is_fair_and_independent_across_rows_columns_and_steps(rate):
    seeds, ones = keras.random.SeedGenerator(0), tf.ones((2000, 128))
    draws = np.stack([tuned.dropout(ones, rate, seeds.next()) for _ in range(4)])
    np.testing.assert_allclose(np.unique(draws), [0, 1 / (1 - rate)], rtol=1e-6)
    scores = ((draws == 0) - rate) / np.sqrt(rate * (1 - rate))
    for axis in range(3):
        others = tuple({0, 1, 2} - {axis})
        means = scores.mean(axis=others) * np.sqrt(scores.size / scores.shape[axis])
        assert 1e-4 < stats.chi2.cdf(np.square(means).sum(), len(means)) < 1 - 1e-4
        for lag in (1, 3):
            products = scores * np.roll(scores, lag, axis)
            assert abs(products.mean()) * np.sqrt(scores.size) < 4
