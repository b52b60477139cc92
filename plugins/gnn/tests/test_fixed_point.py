"""The fixed point and its implicit gradient, against iterations that are written out."""

import numpy as np
import pytest
from keras import ops

from ruleweave_gnn import FixedPoint
from ruleweave_gnn.equilibrium import iterate
from ruleweave_testing.backend import as_array, differentiate

PAIRS = [(0, 1), (1, 2), (2, 0), (2, 2), (3, 2), (0, 3), (0, 3)]
WEIGHTS = [1, 2, 0.5, 1, -3, 1, 4]
EDGE_FEATURES = np.linspace(-1, 1, 14).reshape(7, 2)


@pytest.mark.parametrize("xla", [False, True])
def test_the_implicit_gradient_is_that_of_unrolling(tensors, features, xla):
    graph, states = tensors(5, PAIRS, WEIGHTS, features=EDGE_FEATURES), features(5)
    layer = FixedPoint(4, tolerance=1e-7)
    layer(states, graph)
    shares = np.eye(5, dtype=np.float32)[:, graph["receivers"]] * graph["weights"]
    shares /= np.maximum(np.abs(shares).sum(axis=1, keepdims=True), 1e-9)
    adjacency = ops.array(shares @ np.eye(5, dtype=np.float32)[graph["senders"]])

    def unrolled(x, _):
        drive = ops.matmul(x, layer.embedding) + layer.state_bias
        drive += ops.matmul(shares @ graph["edge_features"], layer.edge_kernel)
        h, kernel = ops.zeros_like(drive), layer._contracting()
        for _ in range(60):
            h = ops.tanh(adjacency @ h @ kernel + drive)
        return ops.matmul(h, layer.kernel) + ops.matmul(x, layer.root) + layer.bias

    wanted, slopes = differentiate(unrolled, states, graph, layer)
    found, gradients = differentiate(layer, states, graph, layer, xla)

    np.testing.assert_allclose(found, wanted, atol=1e-5)
    for name, slope in slopes.items():
        assert slope.any()
        np.testing.assert_allclose(gradients[name], slope, atol=1e-5, err_msg=name)


def test_the_map_contracts_however_large_the_weights_grow(tensors, features):
    layer = FixedPoint(16, contraction=0.8)
    layer(features(5), tensors(5, PAIRS))
    layer.recurrent.assign(1000 * as_array(layer.recurrent))
    assert 0.6 < np.linalg.norm(as_array(layer._contracting()), 2) <= 0.8


@pytest.mark.parametrize("scale", [1, 1e-12])
@pytest.mark.parametrize(("most", "reached"), [(100, 2 - 1 / 8), (2, 2 - 1 / 4)])
def test_iteration_stops_when_it_settles_or_at_its_limit(scale, most, reached):
    # The values go 1, 3/2, 7/4, 15/8, and that last move is the first under a tenth.
    found = iterate(lambda h: scale + h / 2, scale * ops.ones((1, 1)), 0.1, most)
    np.testing.assert_allclose(as_array(found), scale * reached, rtol=1e-6)


@pytest.mark.tensorflow
def test_the_gradient_stores_nothing_for_each_iteration(tensors, features):
    import tensorflow as tf

    layer, graph, states = FixedPoint(4), tensors(5, PAIRS), features(5)
    layer(states, graph)

    @tf.function(autograph=False)
    def step():
        with tf.GradientTape() as tape:
            output = layer(states, graph)
        return tape.gradient(output, layer.recurrent.value)

    traced = step.get_concrete_function().graph.as_graph_def()
    nodes = [*traced.node, *(node for each in traced.library.function for node in each.node_def)]
    # TensorFlow keeps what a loop's gradient needs in tensor lists.
    assert not [node.op for node in nodes if "TensorList" in node.op]
    assert sum("While" in node.op for node in nodes) == 2
