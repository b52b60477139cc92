"""Layers written as a Keras user would write them."""

import keras
import pandas as pd
import pytest
from keras import ops

import ruleweave as rw
import ruleweave_keras as rk
from ruleweave.plugins import Component, installed


class Wrapping(rk.GraphLayer):
    def __init__(self, units, **kwargs):
        super().__init__(units, **kwargs)
        self.dense = keras.layers.Dense(units)

    def call(self, states, graph):
        return self.dense(states + rk.propagate(states, rk.edges(graph)))


class Difference(rk.MessagePassing):
    def create(self, width, edge_width):
        self.dense = keras.layers.Dense(self.units)

    def message(self, senders, receivers, edge_features):
        return self.dense(senders - receivers)


class Looping(Wrapping):
    def call(self, states, graph):
        def step(_, rows):
            return ops.reshape(rk.propagate(rows, rk.edges(graph)), ops.shape(rows))

        return ops.fori_loop(0, 3, step, self.dense(states))


def settings(layer, data):
    name = layer.__name__.lower()
    installed().register(Component("layer", name, "A test's layer.", layer, rk.LayerOptions))
    model = {"name": name, "head": True}
    return {"data": data, "predict": "topic", "model": model, "train": {"epochs": 3}}


@pytest.fixture(autouse=True)
def _own_registry():
    yield
    installed.cache_clear()


@pytest.mark.parametrize("layer", [Wrapping, Difference])
def test_a_keras_layer_inside_is_trained_and_reloaded(layer, communities, tmp_path):
    run = rw.run(settings(layer, communities()), tmp_path / "run")
    assert all(each.dense.bias.numpy().any() for each in run.model.network.stack[:2])
    pd.testing.assert_frame_equal(rw.load(tmp_path / "run").predict(communities()), run.predictions)


def test_a_layer_that_xla_cannot_compile_is_told_the_way_out(communities):
    with pytest.raises(rw.UserError, match="supports_jit = False"):
        rw.run(settings(Looping, communities()))
