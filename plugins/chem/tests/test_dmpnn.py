import keras
import numpy as np
import pytest
from keras import ops

import ruleweave as rw
from ruleweave_chem import DMPNN
from ruleweave_keras import graph_tensors


def applied(layer, states, senders, receivers, features, weights):
    edges = rw.EdgeSet("n", "n", senders, receivers, features=features)
    graph = graph_tensors(rw.Graph({"n": rw.NodeSet(range(len(states)))}, {"e": edges}))
    inputs = keras.tree.map_structure(ops.convert_to_tensor, [states.astype("float32"), graph])
    layer(*inputs)
    for name, value in weights.items():
        getattr(layer, name).assign(value)
    return ops.convert_to_numpy(layer(*inputs))


@pytest.mark.parametrize(
    ("depth", "heard"), [(1, [10, 101, 10]), (2, [110, 101, 11]), (3, [110, 101, 11])]
)
def test_a_message_walks_along_a_chain_and_never_turns_back(depth, heard):
    # With unit weights, an atom hears each other atom within `depth` bonds once, and never itself.
    weights = {"start": [[1.0]], "message": [[1.0]], "kernel": [[0.0], [1.0]]}
    states, layer = np.array([[1], [10], [100]]), DMPNN(1, hidden=1, depth=depth)
    found = applied(layer, states, [0, 1, 1, 2], [1, 0, 2, 1], None, weights)
    assert found[:, 0].tolist() == heard


@pytest.mark.parametrize("seed", range(3))
def test_it_is_the_papers_formula_on_graphs_with_loops_repeats_and_one_way_edges(seed):
    random = np.random.default_rng(seed)
    senders, receivers = random.integers(0, 5, (2, 16))
    x, e = random.normal(size=(5, 3)), random.normal(size=(16, 2))
    shapes = {"start": (5, 4), "start_bias": 4, "message": (4, 4), "kernel": (7, 2), "bias": 2}
    w = {name: random.normal(size=shape) for name, shape in shapes.items()}
    follows = (senders[:, None] == receivers) & (receivers[:, None] != senders)
    h = first = np.maximum(np.hstack([x[senders], e]) @ w["start"] + w["start_bias"], 0)
    for _ in range(2):
        h = np.maximum(first + follows @ h @ w["message"], 0)
    wanted = np.hstack([x, np.eye(5)[:, receivers] @ h]) @ w["kernel"] + w["bias"]
    found = applied(DMPNN(2, hidden=4), x, senders, receivers, e, w)
    np.testing.assert_allclose(found, wanted, rtol=1e-4, atol=1e-3)
