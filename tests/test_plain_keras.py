"""The layers in a user's own model, under plain compile, fit, save and export."""

import keras
import numpy as np
import pytest
import tensorflow as tf

import ruleweave as rw
from ruleweave_gnn import GAT, GCN
from ruleweave_keras import as_dataset, graph_tensors, symbolic
from ruleweave_ltn import LogicRegularizer

RULE = "cites(X, Y) & topic(X, C) -> topic(Y, C)."


def inputs_of(graph, logic):
    columns = graph.nodes["paper"].columns
    features = np.stack([columns[f"x{n}"].values for n in range(8)], axis=1).astype("float32")
    return {"features": features, "graph": graph_tensors(graph), "rules": logic.ground(graph)}


def functional(logic, example):
    inputs = symbolic(example)
    hidden = GAT(16, heads=2, activation="relu")(inputs["features"], inputs["graph"])
    chances = GCN(3, activation="softmax")(hidden, inputs["graph"])
    return keras.Model(inputs, logic(chances, inputs["rules"]))


@keras.saving.register_keras_serializable("tests")
class Subclassed(keras.Model):
    def __init__(self, logic, **kwargs):
        super().__init__(**kwargs)
        self.hidden, self.last = GCN(16, activation="relu"), GCN(3, activation="softmax")
        self.logic = (
            keras.saving.deserialize_keras_object(logic) if isinstance(logic, dict) else logic
        )

    def build(self, shapes):
        self.hidden.build(shapes["features"], shapes["graph"])
        self.last.build((None, 16), shapes["graph"])
        self.logic.build()

    def call(self, inputs):
        hidden = self.hidden(inputs["features"], inputs["graph"])
        return self.logic(self.last(hidden, inputs["graph"]), inputs["rules"])

    def get_config(self):
        return {**super().get_config(), "logic": keras.saving.serialize_keras_object(self.logic)}


@pytest.mark.parametrize(
    "make", [functional, lambda logic, _: Subclassed(logic)], ids=["functional", "subclassed"]
)
def test_fit_save_and_export(communities, make, tmp_path):
    keras.utils.set_random_seed(0)
    graph = rw.read(communities(labels=5))
    paper = graph.nodes["paper"]
    logic = LogicRegularizer(RULE, rw.Schema.of(graph, predict=["topic"]), warmup=10)
    inputs, labels = inputs_of(graph, logic), paper.columns["topic"].values
    model = make(logic, inputs)
    loss = keras.losses.SparseCategoricalCrossentropy(reduction="mean_with_sample_weight")
    model.compile(keras.optimizers.Adam(0.02), loss)
    mask = (paper.split == rw.Split.TRAIN).astype("float32")
    model.fit(as_dataset(inputs, labels, mask).repeat(60), verbose=0, shuffle=False)
    assert (model.predict(as_dataset(inputs), verbose=0).argmax(axis=1) == labels).mean() > 0.85

    other = inputs_of(rw.read(communities(seed=1, size=90, labels=5)), logic)
    expected = model(other)
    assert float(sum(model.losses)) > 0
    model.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    np.testing.assert_allclose(loaded(other), expected, atol=1e-6)
    assert float(sum(loaded.losses)) == pytest.approx(float(sum(model.losses)))

    signature = keras.tree.map_structure(
        lambda a: tf.TensorSpec((None, *a.shape[1:]), a.dtype), other
    )
    model.export(tmp_path / "exported", input_signature=[signature], verbose=False)
    exported = tf.saved_model.load(tmp_path / "exported")
    np.testing.assert_allclose(exported.serve(other), expected, atol=1e-6)
