"""Each layer against its formula, worked on a small directed graph."""

import keras
import numpy as np
import pytest
from keras import ops

import ruleweave as rw
from ruleweave_gnn import APPNP, GAT, GCN, GGNN, MPNN, RGCN, SAGE, FixedPoint, GATv2, Transformer
from ruleweave_keras import graph_tensors

STATES = np.array([[1.0], [2.0], [4.0]], np.float32)
EDGES = rw.EdgeSet("n", "n", [0, 0, 1], [1, 2, 2], features=np.array([[1], [-9], [2]]))
GRAPH = graph_tensors(rw.Graph({"n": rw.NodeSet(range(3))}, {"e": EDGES}))


def output(layer, graph=GRAPH, **weights):
    layer(STATES, graph)
    for name, value in weights.items():
        getattr(layer, name).assign(np.array(value, np.float32))
    return ops.convert_to_numpy(layer(STATES, graph))


def test_gcn():
    # With their loops, the nodes receive 1, 2 and 3 edges.
    sums = [1, 1 / 2**0.5 + 2 / 2, 1 / 3**0.5 + 2 / 6**0.5 + 4 / 3]
    expected = np.maximum(2 * np.array(sums) - 3, 0)
    found = output(GCN(1, activation="relu"), kernel=[[2]], bias=[-3])
    np.testing.assert_allclose(found[:, 0], expected, rtol=1e-5)


def test_gat():
    # The first head weighs a sender by 2^x. The second has a negative slope: 2^-x after LeakyReLU.
    sending = [[np.log(2)], [-5 * np.log(2)]]
    found = output(GAT(2, heads=2), kernel=[[1, 1]], sending=sending, receiving=[[0], [0]])
    first = [1, (2 * 1 + 4 * 2) / 6, (2 * 1 + 4 * 2 + 16 * 4) / 22]
    second = [1, (2 * 1 + 1 * 2) / 3, (8 * 1 + 4 * 2 + 1 * 4) / 13]
    np.testing.assert_allclose(found, np.transpose([first, second]), rtol=1e-5)


def test_mpnn():
    layer = MPNN(1, steps=1, aggregation="sum")
    found = output(layer, embedding=[[1]], kernel=[[1], [1]])
    # The edges carry ReLU(1 + 1), ReLU(1 − 9) and ReLU(2 + 2).
    expected, _ = layer.cell(np.array([[0], [2], [4]], np.float32), [ops.array(STATES)])
    np.testing.assert_allclose(found, ops.convert_to_numpy(expected), rtol=1e-5)


def test_ggnn_has_a_matrix_for_each_direction(tensors):
    layer, graph = GGNN(1, steps=1), tensors(3, [(0, 1), (1, 2)], [1, 0.5], reverse=True)
    found = output(layer, graph, embedding=[[1]], kernel=[[1, -0.25]])
    heard = np.array([[-2 / 4], [1 - 0.5 * 4 / 4], [0.5 * 2]], np.float32)
    expected, _ = layer.cell(heard, [ops.array(STATES)])
    np.testing.assert_allclose(found, ops.convert_to_numpy(expected), rtol=1e-5)


def test_rgcn_weighs_edges_and_averages_each_relation_apart(tensors):
    graph = tensors(3, [(0, 1), (0, 2), (1, 2)], [1, 2, 3], reverse=True)
    found = output(RGCN(1), graph, root=[[100]], kernel=[[1, 10]])
    expected = [100 + 10 * (2 + 2 * 4) / 2, 200 + 1 + 10 * 3 * 4, 400 + (2 * 1 + 3 * 2) / 2]
    np.testing.assert_allclose(found[:, 0], expected, rtol=1e-5)


def test_a_transformer_with_uniform_attention_is_a_graph_convolution(tensors):
    # Each node receives a loop and one edge, so the mean and the symmetric scaling coincide.
    graph, kernel = tensors(3, [(0, 1), (1, 2), (2, 0), (0, 0), (1, 1), (2, 2)]), [[2, -3]]
    found = output(Transformer(2, heads=2), graph, query=[[0, 0]], root=[[0, 0]], values=kernel)
    np.testing.assert_allclose(found, output(GCN(2), graph, kernel=kernel), rtol=1e-5)


def test_on_any_graph_a_transformer_with_uniform_attention_takes_the_mean():
    found = output(Transformer(1), query=[[0]], root=[[10]], values=[[2]])
    np.testing.assert_allclose(found[:, 0], [10, 20 + 2, 40 + 2 * 1.5], rtol=1e-5)


@pytest.mark.parametrize(("kind", "kernel"), [(GATv2, "sending"), (Transformer, "values")])
def test_attention_gives_the_weights_that_the_layer_uses(kind, kernel):
    layer = kind(2, heads=2, attention_dropout=0.5)
    silent = {"root": [[0, 0]]} if kind is Transformer else {}
    found = output(layer, **{kernel: [[1, 1]]}, **silent)
    links = layer.attention(STATES, GRAPH)
    senders, receivers, weights = map(
        ops.convert_to_numpy, (links.senders, links.receivers, links.weights)
    )
    assert weights.shape == (len(senders), 2)
    np.testing.assert_allclose(found, np.eye(3)[:, receivers] @ (weights * STATES[senders]), 1e-5)
    assert not np.allclose(ops.convert_to_numpy(layer(STATES, GRAPH, training=True)), found)


@pytest.mark.parametrize(
    ("kind", "arguments", "message"),
    [
        (GAT, {"heads": 2}, "multiple of heads"),
        (GATv2, {"heads": 2}, "multiple of heads"),
        (SAGE, {"aggregation": "median"}, "aggregation must be one of"),
        (MPNN, {"update": "rnn"}, "update must be one of"),
        (GGNN, {"steps": 0}, "steps must be at least 1"),
        (RGCN, {"bases": 0}, "bases must be at least 1"),
        (APPNP, {"teleport": 2}, "teleport"),
        (FixedPoint, {"contraction": 1}, "contraction must lie between"),
        (FixedPoint, {"iterations": 0}, "iterations at least 1"),
    ],
)
def test_a_bad_argument_is_named(kind, arguments, message):
    with pytest.raises(ValueError, match=message):
        kind(7, **arguments)


def test_a_layer_is_saved_with_arguments_that_are_keras_objects():
    layer = GCN(2, keras.activations.tanh, kernel_regularizer=keras.regularizers.L2(0.25))
    copy = GCN.from_config(layer.get_config())
    assert (copy.activation, copy.kernel_regularizer.l2) == (keras.activations.tanh, 0.25)
