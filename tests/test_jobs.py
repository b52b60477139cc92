"""Targets on edges and whole graphs, several sets, weights, time and folds."""

import numpy as np
import pandas as pd
import pytest

import ruleweave as rw
from ruleweave_keras import fitting, padding
from ruleweave_keras.stepping import Stepper

QUICK = {"epochs": 40}


def molecules(count, seed):
    """Chains of atoms, which are toxic if a chlorine is bonded to a nitrogen."""
    random = np.random.default_rng(seed)
    owner = np.repeat(np.arange(count), random.integers(3, 8, count))
    element = random.choice(["C", "N", "Cl"], len(owner))
    bonded = np.flatnonzero(owner[1:] == owner[:-1])
    pairs = [{element[atom], element[atom + 1]} == {"N", "Cl"} for atom in bonded]
    toxic = np.isin(np.arange(count), owner[bonded[pairs]])
    membership = pd.DataFrame({"source": np.arange(len(owner)), "target": owner})
    bonds = pd.DataFrame({"source": bonded, "target": bonded + 1})
    return {
        "nodes": {
            "atom": pd.DataFrame({"element": element}),
            "molecule": pd.DataFrame({"toxic": toxic}),
        },
        "edges": {
            "bond": {"path": bonds, "from": "atom", "to": "atom", "symmetric": True},
            "part_of": {"path": membership, "from": "atom", "to": "molecule", "pool": True},
        },
    }


def test_whole_graphs_train_in_batches_of_any_size_on_one_trace(monkeypatch, tmp_path):
    traces, update = [], Stepper._update
    monkeypatch.setattr(Stepper, "_update", lambda *given: traces.append(1) or update(*given))
    settings = {"data": molecules(300, 0), "predict": "toxic", "train": QUICK}
    rw.run({**settings, "model": {"name": "mpnn", "readout": "max"}}, tmp_path / "run")
    assert len(traces) == 1
    new = molecules(100, 1)
    truth = new["nodes"]["molecule"]["toxic"]
    assert (rw.load(tmp_path / "run").predict(new)["toxic"] == truth).mean() > 0.95


@pytest.mark.parametrize("model", [{"name": "gcn"}, {"name": "gin", "readout": "attention"}])
def test_padding_batches_to_one_size_changes_no_prediction(monkeypatch, model):
    settings = {"data": molecules(250, 0), "predict": "toxic", "model": {**model, "dropout": 0}}
    found, padded = [], []

    def spy(batches):
        padded.append(padding.padded(batches))
        return padded[0]

    for way in (spy, lambda batches: None):
        monkeypatch.setattr(fitting, "padded", way)
        found.append(rw.run({**settings, "train": {"epochs": 2}}).predictions["toxic_probability"])
    assert len(padded[0]) == 3
    np.testing.assert_allclose(*found, atol=2e-3)


def test_a_rule_about_parts_teaches_whole_graphs():
    data = molecules(200, 0)
    truth = data["nodes"]["molecule"]["toxic"]
    data["nodes"]["molecule"] = pd.DataFrame({"batch": np.zeros(200)})
    alert = 'exists A, B: part_of(A, M) & bond(A, B) & element(A, "N") & element(B, "Cl")'
    settings = {"predict": {"name": "molecule.toxic", "type": "boolean"}, "model": "mpnn"}
    run = rw.run({**settings, "data": data, "rules": [f"toxic(M) <-> ({alert})"], "train": QUICK})
    assert (run.predictions["toxic"] == truth).mean() > 0.95


def test_a_count_of_parts_holds_in_batches_whose_wholes_differ_in_size(monkeypatch):
    """One atom of each molecule is its centre. Only the nitrogen, of which each has one, can be."""
    owner = np.repeat(np.arange(12), [3] * 11 + [9])
    first = np.diff(owner, prepend=-1) > 0
    parts = pd.DataFrame({"source": np.arange(len(owner)), "target": owner})
    atoms = pd.DataFrame({"element": np.where(first, "N", "C")})
    data = {
        "nodes": {"atom": atoms, "molecule": pd.DataFrame({"batch": np.zeros(12)})},
        "edges": {"part_of": {"path": parts, "from": "atom", "to": "molecule", "pool": True}},
    }
    made, batches = [], fitting.batches
    monkeypatch.setattr(fitting, "batches", lambda job: made.append(batches(job)) or made[-1])
    run = rw.run(
        {
            "data": data,
            "predict": {"name": "atom.centre", "type": "boolean"},
            "rules": ["molecule(M) -> exactly 1 A: part_of(A, M) & centre(A)"],
            "model": "sage",
            "train": {**QUICK, "batch_size": 4},
        }
    )
    assert {len(each) for each in made} == {3}
    assert list(run.predictions["centre"]) == list(first)


def test_a_target_on_edges_between_two_sets_with_a_rule(tmp_path):
    random = np.random.default_rng(0)
    taste, genre = random.choice(["a", "b"], 40), random.choice(["a", "b"], 30)
    users, films = random.integers(0, 40, 400), random.integers(0, 30, 400)
    seen = pd.DataFrame({"source": users, "target": films, "liked": taste[users] == genre[films]})
    data = {
        "nodes": {"user": pd.DataFrame({"taste": taste}), "film": pd.DataFrame({"genre": genre})},
        "edges": {"saw": {"path": seen, "from": "user", "to": "film"}},
    }
    rule = "saw(U, F) & taste(U, T) & genre(F, T) -> liked(U, F)"
    settings = {"data": data, "predict": "liked", "model": "mlp", "rules": [rule], "train": QUICK}
    run = rw.run(settings, tmp_path / "run")
    assert (
        run.metrics["test"]["liked"]["accuracy"]
        == run.metrics["rules"]["rule_1"]["satisfaction"]
        == 1
    )
    assert run.predictions["source"].tolist() == [*map(str, users)]
    pd.testing.assert_frame_equal(rw.load(tmp_path / "run").predict(data), run.predictions)


def test_negative_weights_are_refused_under_normalisation(communities):
    data = communities()
    data["edges"]["cites"]["path"]["trust"] = -1.0
    data["edges"]["cites"]["weight"] = "trust"
    with pytest.raises(rw.UserError, match="weights are negative"):
        rw.run({"data": data, "predict": "topic"})


def test_nothing_about_a_later_row_changes_an_earlier_prediction(communities):
    def predictions(shift):
        data = communities()
        nodes = data["nodes"]["paper"]["path"].drop(columns="split")
        nodes["day"] = pd.date_range("2024-01-01", periods=300)
        nodes.loc[250:, "x0"] += shift
        periods = {"val": "2024-05-01", "test": "2024-07-01"}
        data["nodes"]["paper"] = {"path": nodes, "time": "day", "split": periods}
        rule = "cites(X, Y) & topic(X, C) -> topic(Y, C)"
        settings = {"rules": [rule], "regularizer": {"strength": 1}, "train": {"epochs": 10}}
        return rw.run({"data": data, "predict": "topic", **settings}).predictions

    first, second = predictions(0), predictions(50)
    pd.testing.assert_frame_equal(first[:250], second[:250], check_exact=True)
    assert not first[250:].equals(second[250:])
