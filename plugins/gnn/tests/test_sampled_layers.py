import keras
import numpy as np
import pytest
from scipy import sparse

import ruleweave_gnn as gnn
from ruleweave import Column, EdgeSet, Graph, Limits, NodeSet, Schema
from ruleweave_gnn.appnp import appnp
from ruleweave_keras import Network, Predictor
from ruleweave_keras.sampled import layerwise
from ruleweave_keras.sampled.blocks import Stage
from ruleweave_keras.sampled.probing import stages_of

# For each network, the hops and width of each stage, and whether drawn edges are scaled up.
NETWORKS = {
    "gcn": (lambda: Network.of(gnn.GCN, 3, hidden=4), [(1, 4), (1, 3)], True),
    "gat": (lambda: Network.of(gnn.GAT, 3, layers=1, heads=3), [(1, 3)], False),
    "gatv2": (lambda: Network.of(gnn.GATv2, 3, layers=1), [(1, 3)], False),
    "transformer": (lambda: Network.of(gnn.Transformer, 3, layers=1), [(1, 3)], False),
    "sage": (lambda: Network.of(gnn.SAGE, 3, layers=1), [(1, 3)], False),
    "sage_max": (lambda: Network.of(gnn.SAGE, 3, layers=1, aggregation="max"), [(1, 3)], False),
    "gin": (lambda: Network.of(gnn.GIN, 3, hidden=8, layers=1, head=True), [(1, 8), (0, 3)], True),
    "rgcn": (lambda: Network.of(gnn.RGCN, 3, layers=1), [(1, 3)], False),
    "ggnn": (lambda: Network.of(gnn.GGNN, 3, layers=1), [(0, 3), (1, 3), (1, 3)], True),
    "mpnn": (
        lambda: Network.of(gnn.MPNN, 3, layers=1, steps=1, update="lstm"),
        [(0, 6), (1, 3)],
        False,
    ),
    "appnp": (lambda: appnp(3, layers=1, steps=2), [(0, 6), (1, 6), (1, 3)], True),
}


def two_sets(thin):
    rng = np.random.default_rng(0)
    labels = {"y": Column("class", np.arange(12) % 3, ("a", "b", "c"))}
    words = rng.random((12, 5)) * (rng.random((12, 5)) < 0.5)
    nodes = {
        "author": NodeSet(range(5), features=rng.normal(size=(5, 2))),
        "paper": NodeSet(
            range(12), columns=labels, features=sparse.csr_array(words) if thin else words
        ),
    }
    weighted = {"columns": {"w": Column("number", rng.random(30))}, "weight": "w"}
    edges = {
        "cites": EdgeSet("paper", "paper", *rng.integers(11, size=(2, 30)), **weighted),
        "wrote": EdgeSet(
            "author",
            "paper",
            *rng.integers(5, size=(2, 9)),
            reverse=True,
            features=rng.normal(size=(9, 2)),
        ),
    }
    return Graph(nodes, edges)


def built(network, graph):
    keras.utils.set_random_seed(0)
    model = Predictor(network, Schema.of(graph, ["y"]), limits=Limits())
    model.build(keras.tree.map_structure(np.shape, model.example(graph)))
    return model


# On JAX, which compiles for every shape, the last test of this file probes one network.
@pytest.mark.tensorflow
@pytest.mark.parametrize("name", NETWORKS)
def test_probing_finds_how_to_sample_each_layer(name):
    make, wanted, scaled = NETWORKS[name]
    model = built(make(), graph := two_sets(thin=[*NETWORKS].index(name) % 2))
    stages = stages_of(model.network, model.example(graph))
    assert [(stage.hops, stage.width) for stage in stages] == wanted
    assert {(s.trims, s.scaled, s.biased) for s in stages if s.hops} == {(True, scaled, False)}
    assert any(stage.relational for stage in stages) == (name in ("rgcn", "ggnn"))


@pytest.mark.parametrize("name", NETWORKS)
def test_a_layer_computes_the_receivers_alone_and_gives_the_whole_graphs_output(name, monkeypatch):
    make, shapes, scaled = NETWORKS[name]
    model = built(make(), graph := two_sets(thin=[*NETWORKS].index(name) % 2))
    stages = [
        Stage(call, hops, bool(hops), scaled, width=width)
        for call, (hops, width) in zip(model.network.rounds(), shapes, strict=True)
    ]
    monkeypatch.setattr(layerwise, "RUN", 32)
    monkeypatch.setattr(layerwise, "stages_of", lambda *_: stages)
    found, wanted = layerwise.Layerwise(model)(graph), model.predict_graph(graph)
    assert np.allclose(found["paper.y"], wanted["paper.y"], atol=1e-6)


def test_a_fixed_point_has_no_stages():
    model = built(Network.of(gnn.FixedPoint, 3, layers=1), graph := two_sets(thin=False))
    assert stages_of(model.network, model.example(graph)) is None


@pytest.mark.parametrize("value", [0.0, 100.0])
def test_the_stages_neither_depend_on_the_weights_nor_change_them(value):
    model = built(Network.of(gnn.GAT, 3, layers=1), graph := two_sets(thin=False))
    model.set_weights([np.full_like(each, value) for each in model.get_weights()])
    (stage,) = stages_of(model.network, model.example(graph))
    assert (stage.hops, stage.trims, stage.scaled, stage.biased) == (1, True, False, False)
    assert all((each == value).all() for each in model.get_weights())
