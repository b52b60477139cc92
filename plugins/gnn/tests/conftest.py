from functools import partial

import keras
import numpy as np
import pytest

import ruleweave as rw
import ruleweave_gnn as gnn
from ruleweave_keras import graph_tensors
from ruleweave_testing.backend import differentiate

MAKERS = {
    "gcn": gnn.GCN,
    "gat": partial(gnn.GAT, heads=2),
    "gatv2": partial(gnn.GATv2, heads=2),
    "transformer": partial(gnn.Transformer, heads=2),
    "sage": gnn.SAGE,
    "gin": gnn.GIN,
    "rgcn": partial(gnn.RGCN, bases=2),
    "appnp": partial(gnn.APPNP, steps=2),
    "ggnn": partial(gnn.GGNN, steps=1),
    "mpnn": partial(gnn.MPNN, steps=1, update="lstm"),
    "fixed_point": gnn.FixedPoint,
}


@pytest.fixture(autouse=True)
def _seeded():
    keras.utils.set_random_seed(0)


@pytest.fixture(params=MAKERS)
def make(request):
    """Each layer's constructor in turn, which takes `units`."""
    return MAKERS[request.param]


@pytest.fixture(scope="session")
def makers():
    return list(MAKERS.values())


@pytest.fixture(scope="session")
def tensors():
    """Make the tensors of a graph from its size and its (sender, receiver) pairs."""

    def tensors(size, pairs, weights=None, **settings):
        if weights is not None:
            column = rw.Column("number", np.array(weights, float))
            settings |= {"columns": {"w": column}, "weight": "w"}
        links = rw.EdgeSet("n", "n", *np.reshape(pairs, (-1, 2)).T, **settings)
        return graph_tensors(rw.Graph({"n": rw.NodeSet(range(size))}, {"e": links}))

    return tensors


@pytest.fixture(scope="session")
def gradients_of():
    """JAX compiles a whole step sooner than it does each of the operations."""
    whole = keras.config.backend() == "jax"
    return lambda layer, states, graph: differentiate(layer, states, graph, layer, xla=whole)


@pytest.fixture(scope="session")
def features():
    """Make the same three features for the first `size` nodes of any graph."""
    return lambda size: np.random.default_rng(0).normal(size=(size, 3)).astype(np.float32)
