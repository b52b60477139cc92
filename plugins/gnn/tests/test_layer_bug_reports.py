"""Faults that were reported in other graph libraries, and must not be ours.

Tests share their sizes where they can, since JAX compiles each operation for each shape.
"""

import keras
import numpy as np
import pytest

import ruleweave as rw
from ruleweave_gnn import APPNP, GAT, GCN, SAGE, GATv2, Transformer
from ruleweave_keras import graph_tensors
from ruleweave_testing.backend import as_array, mixed_float16

PATH = [(0, 1), (1, 2)]


def averaging(layer, states, graph):
    """Run a layer of one unit whose matrices are ones, and whose attention is uniform."""
    layer(states, graph)
    for weight in layer.trainable_variables:
        weight.assign(np.full(weight.shape, weight.name == "kernel", np.float32))
    return as_array(layer(states, graph))[:, 0]


@pytest.mark.parametrize("pairs", [[(0, 1)], [(0, 1), (2, 1)]])
def test_messages_go_from_sender_to_receiver_alone(make, tensors, features, pairs):
    # https://github.com/pyg-team/pytorch_geometric/issues/7960
    layer, graph, states = make(32), tensors(4, pairs), features(4)
    before = as_array(layer(states, graph))

    def hears(node):
        moved = states + (np.arange(4) == node)[:, None].astype(np.float32)
        return np.abs(as_array(layer(moved, graph)) - before).max(axis=1) > 1e-4

    assert hears(0).tolist() == [True, True, False, False]
    assert hears(1).tolist() == [False, True, False, False]


def test_direction_is_pinned_by_golden_values(tensors):
    # https://github.com/danielegrattarola/spektral/issues/240
    states = np.array([[1], [10], [100]], np.float32)
    assert averaging(SAGE(1), states, tensors(3, PATH)).tolist() == [0, 1, 10]


def test_one_node_with_no_edges_has_finite_gradients(make, tensors, gradients_of):
    # https://github.com/pyg-team/pytorch_geometric/issues/1129
    layer, graph, states = make(4), tensors(1, []), np.zeros((1, 3), np.float32)
    layer.build(*keras.tree.map_structure(np.shape, [states, graph]))
    output, gradients = gradients_of(layer, states, graph)
    assert output.tolist() == [[0, 0, 0, 0]]
    assert all(np.isfinite(gradient).all() for gradient in gradients.values())


def test_an_edgeless_graph_keeps_each_nodes_own_term(make, tensors, features):
    # https://github.com/dmlc/dgl/issues/3395
    layer, states = make(32), features(4)
    alone = as_array(layer(states, tensors(4, [])))
    assert alone.any(axis=1).tolist() == [True] * 4
    np.testing.assert_allclose(alone[3], as_array(layer(states, tensors(4, PATH)))[3], atol=1e-6)


def test_a_table_with_no_edge_sets_is_an_edgeless_graph(make, features):
    layer, graph = make(32), graph_tensors(rw.Graph({"n": rw.NodeSet(range(4))}, {}))
    assert as_array(layer(features(4), graph)).any(axis=1).tolist() == [True] * 4


@pytest.mark.parametrize("kind", [GCN, GAT, GATv2, APPNP])
def test_existing_loops_are_not_doubled(kind, tensors, features):
    # https://github.com/pyg-team/pytorch_geometric/issues/2288
    # https://github.com/dmlc/dgl/pull/482
    layer, states = kind(4), features(3)
    looped = as_array(layer(states, tensors(3, [*PATH, (1, 1), (2, 2)])))
    np.testing.assert_allclose(looped, as_array(layer(states, tensors(3, PATH))), atol=1e-6)


def test_an_existing_loop_keeps_its_weight(tensors):
    # https://github.com/pyg-team/pytorch_geometric/issues/2288
    graph = tensors(2, [(0, 1), (1, 1)], [1, 3])
    found = averaging(GCN(1), np.array([[2], [8]], np.float32), graph)
    np.testing.assert_allclose(found, [2, 2 / 4**0.5 + 8 * 3 / 4], rtol=1e-6)


def test_loops_do_not_depend_on_normalisation(tensors):
    # https://github.com/pyg-team/pytorch_geometric/issues/6251
    states = np.array([[2], [8]], np.float32)
    assert averaging(GAT(1), states, tensors(2, [(0, 1)])).tolist() == [2, 5]
    summed = averaging(SAGE(1, aggregation="sum"), states, tensors(2, [(0, 1), (1, 1)]))
    assert summed.tolist() == [0, 10]


def test_a_layer_keeps_nothing_of_its_last_graph(make, tensors, features):
    # https://github.com/pyg-team/pytorch_geometric/issues/7173
    used, fresh, states, second = make(32), make(32), features(4), tensors(4, [(2, 0), (1, 0)])
    used(states, tensors(4, PATH))
    fresh(states, second)
    fresh.set_weights(used.get_weights())
    np.testing.assert_array_equal(as_array(used(states, second)), as_array(fresh(states, second)))


def test_half_precision_hears_more_than_2048_neighbours(make, tensors):
    # https://github.com/dmlc/dgl/pull/4262
    # https://github.com/pyg-team/pytorch_geometric/issues/646
    graph = tensors(5000, [(leaf, 0) for leaf in range(1, 5000)])
    states = np.full((5000, 3), 0.25, np.float32)
    full = make(4)
    wanted = as_array(full(states, graph))[0]
    with mixed_float16():
        half = make(4)
    half(states, graph)
    half.set_weights(full.get_weights())
    found = half(states, graph)
    assert keras.backend.standardize_dtype(found.dtype) == "float16"
    np.testing.assert_allclose(as_array(found)[0], wanted, atol=0.05 * np.abs(wanted).max())


@pytest.mark.parametrize("kind", [GAT, GATv2, Transformer])
def test_attention_between_two_sets_adds_no_edge_between_equal_row_numbers(kind, features):
    # https://github.com/pyg-team/pytorch_geometric/issues/1631
    nodes = {"few": rw.NodeSet(range(2)), "many": rw.NodeSet(range(4))}
    graph = graph_tensors(rw.Graph(nodes, {"e": rw.EdgeSet("few", "many", [0, 1], [3, 3])}))
    layer, states = kind(4, heads=2), features(6)
    moved = states + (np.arange(6) < 2)[:, None].astype(np.float32)
    change = np.abs(as_array(layer(moved, graph)) - as_array(layer(states, graph)))
    assert (change[2:].max(axis=1) > 1e-4).tolist() == [False, False, False, True]


@pytest.mark.parametrize("kind", [GCN, APPNP])
def test_negative_weights_under_normalisation_are_a_clear_error(kind, tensors, features):
    # https://github.com/pyg-team/pytorch_geometric/issues/795
    with pytest.raises(rw.UserError, match="negative"):
        kind(4)(features(3), tensors(3, PATH, [1, -2]))
