"""Every layer at once in a user's own model, under plain `fit`, `save` and `export`."""

import subprocess
import sys

import keras
import numpy as np
import pytest
from scipy import sparse

import ruleweave as rw
from ruleweave_keras import as_dataset, node_features, symbolic
from ruleweave_testing.backend import as_array, mixed_float16


@pytest.fixture(scope="module")
def ring(tensors, features):
    """Make the inputs for a ring of any size, with two relations and edge features."""

    def ring(size):
        pairs = [(node, (node + 1) % size) for node in range(size)]
        graph = tensors(size, pairs, features=features(size), reverse=True)
        return {"states": features(size), "graph": graph}

    return ring


def functional(makers, example):
    keras.utils.set_random_seed(0)
    inputs = symbolic(example)
    outputs = [make(2)(inputs["states"], inputs["graph"]) for make in makers]
    return keras.Model(inputs, keras.layers.Concatenate()(outputs))


@pytest.fixture(scope="module")
def model(makers, ring):
    # Plain nested tensors, with no composite: https://github.com/tensorflow/gnn/issues/874
    return functional(makers, ring(3))


@pytest.mark.tensorflow
def test_fit_under_xla_moves_every_weight(model, ring):
    # https://github.com/keras-team/keras/pull/19122
    # https://github.com/tensorflow/tensorflow/issues/59058
    before = [as_array(weight) for weight in model.trainable_variables]
    model.compile("adam", "mse", jit_compile=True)
    model.fit(as_dataset(ring(5), np.ones((5, model.output.shape[1]))), verbose=0, shuffle=False)
    assert model.jit_compile
    after = zip(model.trainable_variables, before, strict=True)
    still = [weight.path for weight, old in after if np.array_equal(as_array(weight), old)]
    assert not still


def test_a_step_in_mixed_precision_stays_finite(makers, ring):
    with mixed_float16():
        model = functional(makers, ring(3))
    model.compile("sgd", "mse", auto_scale_loss=False)
    model.train_on_batch(ring(5), np.ones((5, model.output.shape[1]), "float32"))
    assert all(np.isfinite(weight).all() for weight in model.get_weights())


@pytest.mark.tensorflow
def test_node_labels_do_not_freeze_the_node_count(model, ring):
    # https://github.com/danielegrattarola/spektral/issues/259
    import tensorflow as tf

    batches = [(ring(size), np.ones((size, model.output.shape[1]), "float32")) for size in (3, 6)]
    signature = keras.tree.map_structure(
        lambda array: tf.TensorSpec((None, *array.shape[1:]), array.dtype), batches[0]
    )
    dataset = tf.data.Dataset.from_generator(lambda: iter(batches), output_signature=signature)
    model.compile("sgd", "mse", jit_compile=False)
    history = model.fit(dataset.repeat(), steps_per_epoch=2, verbose=0, shuffle=False).history
    assert np.isfinite(history["loss"]).all()


@pytest.mark.tensorflow
def test_an_exported_model_serves_graphs_of_any_size(model, ring, tmp_path):
    import tensorflow as tf

    model.export(tmp_path / "served", verbose=False)
    served = tf.saved_model.load(tmp_path / "served")
    for inputs in (ring(4), ring(7)):
        np.testing.assert_allclose(served.serve(inputs), model(inputs), atol=1e-5)


def test_a_reloaded_model_takes_the_same_inputs(model, ring, tmp_path):
    # https://github.com/danielegrattarola/spektral/issues/105
    model.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras", compile=False)
    assert [each.name for each in loaded.inputs] == [each.name for each in model.inputs]
    np.testing.assert_allclose(as_array(loaded(ring(4))), as_array(model(ring(4))), atol=1e-6)


@pytest.mark.slow
def test_nested_layers_survive_in_a_new_process(model, tmp_path):
    # https://github.com/tensorflow/gnn/pull/923
    model.save(tmp_path / "model.keras")
    script = (
        "import keras; from ruleweave_gnn import *\n"
        "model = keras.saving.load_model('model.keras', compile=False)\n"
        "print(sum(float(abs(weight.numpy()).sum()) for weight in model.weights))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    total = sum(np.abs(weight).sum() for weight in model.get_weights())
    assert float(printed) == pytest.approx(total, rel=1e-5)


def test_nested_inputs_that_bring_a_mask_of_nones_work_unmasked(model, ring):
    # https://github.com/danielegrattarola/spektral/issues/453
    # https://github.com/keras-team/keras/issues/20419
    inputs = ring(4)
    masked = model(inputs, mask=keras.tree.map_structure(lambda _: None, inputs))
    np.testing.assert_array_equal(as_array(masked), as_array(model(inputs)))


def test_scipy_features_pass_through_predict(makers, ring):
    # https://github.com/keras-team/keras/issues/19234
    full = ring(4)
    nodes = rw.NodeSet(range(4), features=sparse.csr_array(full["states"]))
    thin = {**full, "states": node_features(rw.Graph({"n": nodes}, {}))}
    model = functional(makers, thin)
    layers = [layer for layer in model.layers if hasattr(layer, "units")]
    wanted = np.hstack([as_array(layer(full["states"], full["graph"])) for layer in layers])
    np.testing.assert_allclose(model.predict_on_batch(thin), wanted, atol=1e-5)
