"""Each layer against its formula, worked on a small directed graph."""

import keras
import numpy as np
import pytest
from keras import ops

import ruleweave as rw
from ruleweave_gnn import GAT, GCN, MPNN
from ruleweave_keras import graph_tensors

STATES = np.array([[1.0], [2.0], [4.0]], np.float32)
EDGES = rw.EdgeSet("n", "n", [0, 0, 1], [1, 2, 2], features=np.array([[1], [-9], [2]]))
GRAPH = graph_tensors(rw.Graph({"n": rw.NodeSet(range(3))}, {"e": EDGES}))


def output(layer, **weights):
    layer(STATES, GRAPH)
    for name, value in weights.items():
        getattr(layer, name).assign(np.array(value, np.float32))
    return ops.convert_to_numpy(layer(STATES, GRAPH))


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


def test_heads_must_share_the_width():
    with pytest.raises(ValueError, match="multiple of heads"):
        GAT(7, heads=2)


def test_a_layer_is_saved_with_arguments_that_are_keras_objects():
    layer = GCN(2, keras.activations.tanh, kernel_regularizer=keras.regularizers.L2(0.25))
    copy = GCN.from_config(layer.get_config())
    assert (copy.activation, copy.kernel_regularizer.l2) == (keras.activations.tanh, 0.25)
