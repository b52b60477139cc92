"""Outputs and gradients against PyTorch Geometric's, which `make_pyg_values.py` recorded."""

import json
from operator import attrgetter
from pathlib import Path

import keras
import numpy as np
import pytest

import ruleweave as rw
import ruleweave_gnn
from ruleweave_keras import graph_tensors

with np.load(Path(__file__).with_name("pyg_values.npz")) as file:
    RECORDED = dict(file)
LAYERS = {name.lower(): name for name in ruleweave_gnn.__all__}
CASES = [
    pytest.param(number, *case, id="-".join(map(str, [*case[:2], *case[2].values()])))
    for number, case in enumerate(json.loads(str(RECORDED["cases"])))
]


def graph_of(kind, size):
    senders, receivers = RECORDED["index"]
    links = rw.EdgeSet(
        "n",
        "n",
        senders,
        receivers,
        columns={"w": rw.Column("number", RECORDED["weights"].astype(float))},
        weight="w" if kind == "weighted" else None,
        features=RECORDED["features"] if kind == "featured" else None,
    )
    relation, sets = RECORDED["relation"] * (kind == "typed"), {}
    for number in np.unique(relation):
        rows = np.flatnonzero(relation == number)
        sets[f"e{number:.0f}"] = links.take(rows, senders=senders[rows], receivers=receivers[rows])
    return graph_tensors(rw.Graph({"n": rw.NodeSet(range(size))}, sets))


@pytest.mark.parametrize(("number", "name", "kind", "arguments"), CASES)
def test_outputs_and_gradients_agree_with_pyg(number, name, kind, arguments, gradients_of):
    own = {
        key.split("/")[1]: each for key, each in RECORDED.items() if key.startswith(f"{number}/")
    }
    wanted, (states, slope) = own.pop("output"), own.pop("states")
    layer = getattr(ruleweave_gnn, LAYERS[name])(**arguments)
    graph = graph_of(kind, len(states))
    layer.build(*keras.tree.map_structure(np.shape, [states, graph]))
    slopes = {}
    for path, (value, gradient) in own.items():
        (weight := attrgetter(path)(layer)).assign(value)
        slopes[id(weight)] = gradient

    output, gradients = gradients_of(layer, states, graph)

    np.testing.assert_allclose(output, wanted, rtol=1e-5, atol=1e-5)
    expected = [slope, *(slopes[id(weight)] for weight in layer.trainable_variables)]
    for (part, found), gradient in zip(gradients.items(), expected, strict=True):
        np.testing.assert_allclose(found, gradient, rtol=1e-5, atol=1e-5, err_msg=part)
