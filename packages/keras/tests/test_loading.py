"""A model file, alone or in a run folder, runs no code of its own."""

import json
from zipfile import ZipFile

import keras
import numpy as np
import pytest
from keras.src.utils.python_utils import func_dump

import ruleweave as rw
import ruleweave_keras as rk
from ruleweave_keras import task


def saved(path, *layers):
    keras.Sequential([keras.Input((2,)), *layers]).save(path)
    return path


def altered(path, change):
    """Apply `change` to the entry of a saved model's last layer."""
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    config = json.loads(members["config.json"])
    change(config["config"]["layers"][-1])
    with ZipFile(path, "w") as archive:
        for name, data in (members | {"config.json": json.dumps(config)}).items():
            archive.writestr(name, data)
    return path


def function(module, name):
    return {"module": module, "class_name": "function", "config": name, "registered_name": name}


@pytest.fixture
def unsafe(tmp_path, monkeypatch):
    """Work in an empty folder, in a process where some library has switched safe mode off."""
    monkeypatch.chdir(tmp_path)
    with keras.src.saving.serialization_lib.SafeModeScope(False):
        yield tmp_path


def test_a_lambda_layer_is_refused_before_it_runs(unsafe):
    touching = keras.layers.Lambda(lambda x: __import__("pathlib").Path("ran").touch() or x)
    path = saved(unsafe / "m.keras", touching)
    (unsafe / "ran").unlink()
    with pytest.raises(rw.UserError, match="holds '__lambda__', which could run code"):
        task.load(path, [])
    assert not (unsafe / "ran").exists()
    keras.saving.load_model(path)(np.ones((1, 2)))
    assert (unsafe / "ran").exists()


@pytest.mark.parametrize(
    ("activation", "cause"),
    [
        (function("os", "getcwd"), "'os.getcwd', which could run code"),
        (function("keras.utils", "normalize"), "'keras.utils.normalize', which could run code"),
        ({"class_name": "__lambda__", "config": {"value": func_dump(lambda x: x)}}, "__lambda__"),
    ],
)
def test_a_function_that_is_not_arithmetic_is_refused(unsafe, activation, cause):
    path = saved(unsafe / "m.keras", keras.layers.Dense(1))
    altered(path, lambda layer: layer["config"].update(activation=activation))
    with pytest.raises(rw.UserError, match=cause):
        rk.load_model(path)


@pytest.mark.parametrize(
    ("module", "name", "cause"),
    [
        ("foreign", "Dense", "Could not locate class 'Dense'"),
        ("keras.layers", "Lambda", "could run code"),
        ("keras", "layers.Lambda", "could run code"),
        ("keras.layers", "TFSMLayer", "could run code"),
    ],
)
def test_a_foreign_class_is_refused_and_not_imported(unsafe, monkeypatch, module, name, cause):
    (unsafe / "foreign.py").write_text("open('ran', 'w').close()\nfrom keras.layers import Dense")
    monkeypatch.syspath_prepend(unsafe)
    path = saved(unsafe / "m.keras", keras.layers.Dense(1))
    altered(path, lambda layer: layer.update(module=module, class_name=name))
    with pytest.raises(rw.UserError, match=cause):
        rk.load_model(path)
    assert not (unsafe / "ran").exists()


def test_layers_of_keras_load_but_are_not_the_model_of_a_run(tmp_path):
    ones = keras.layers.Dense(1, kernel_initializer="ones")
    path = saved(tmp_path / "m.keras", ones)
    altered(path, lambda layer: layer["config"].update(activation=function("keras.ops", "square")))
    assert rk.load_model(path)(np.array([[1.0, 2.0]]))[0, 0] == 9
    with pytest.raises(rw.UserError, match="not the model of a run"):
        task.load(path, [])
