"""Each task, stopped and resumed, gives the predictions of an unbroken run."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import tensorflow as tf

import ruleweave as rw
from ruleweave.experiment import checkpoints
from ruleweave_keras import Trainer, compiling, search

pytestmark = pytest.mark.tensorflow

HOMOPHILY = "same: cites(X, Y) & topic(X, C) -> topic(Y, C)."
STALLING = """
import gc, sys
gc.disable()
sys.modules |= dict.fromkeys(["jax", "matplotlib", "sklearn"])  # Keras would import them in vain.
from ruleweave.cli import main
from ruleweave.experiment import checkpoints
from ruleweave_keras import Trainer, compiling

def epoch(trainer, left=[11], real=Trainer.epoch):
    if not left[0]:
        input("stalled\\n")
    left[0] -= 1
    return real(trainer)

checkpoints.pause, Trainer.epoch = lambda *_: 0, epoch
compiling._suit_xla, compiling._hoisted = lambda _: False, lambda *given: given
main()
"""


@pytest.fixture(autouse=True)
def brief(monkeypatch):
    """Compiling and plotting would take most of the time."""
    monkeypatch.setattr(compiling, "_suit_xla", lambda _: False)
    monkeypatch.setattr(compiling, "_hoisted", lambda *given: given)
    monkeypatch.setattr("ruleweave.report.render", lambda _: "")


@pytest.fixture
def epochs(monkeypatch):
    """Count the epochs that are trained, and call `epochs.before[n]` when n of them are done."""

    def epoch(trainer, real=Trainer.epoch):
        epoch.before.pop(epoch.count, lambda: None)()
        epoch.count += 1
        return real(trainer)

    epoch.count, epoch.before = 0, {}
    monkeypatch.setattr(Trainer, "epoch", epoch)
    monkeypatch.setattr(checkpoints, "pause", lambda *_: 0)
    return epoch


@pytest.fixture
def resumes(epochs, tmp_path):
    """Check a run against one that goes on from its checkpoints as they were after some epochs."""

    def check(settings, after, total):
        epochs.before[after] = lambda: shutil.copytree(tmp_path / "whole", tmp_path / "copy")
        with rw.resumable(tmp_path / "whole"):
            whole = rw.run(settings)
        assert epochs.count == total
        with rw.resumable(tmp_path / "copy"):
            resumed = rw.run(settings)
        assert (epochs.count, resumed.metrics) == (2 * total - after, whole.metrics)
        pd.testing.assert_frame_equal(resumed.predictions, whole.predictions, check_exact=True)

    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
    yield check
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": False})


def table(rows=40):
    bits = np.random.default_rng(0).random((rows, 3)) < 0.5
    return pd.DataFrame(bits, columns=[*"abc"]).assign(y=bits[:, 0] & bits[:, 1])


@pytest.mark.slow
def test_a_search_that_is_killed_resumes_to_the_same_files(communities, epochs, tmp_path):
    data = communities(size=30, val=9)
    for name, entry in (data["nodes"] | data["edges"]).items():
        entry["path"].to_csv(tmp_path / f"{name}.csv", index=False)
        entry["path"] = f"{name}.csv"
    settings = {"data": data, "predict": "topic", "rules": [HOMOPHILY], "train": {"epochs": 4}}
    (path := tmp_path / "e.yaml").write_text(json.dumps(settings))
    command = [sys.executable, "-c", STALLING, "run", path, "--out", out := tmp_path / "out"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            whole = rw.run(path, tmp_path / "whole").path
            assert process.stdout.readline().strip() == b"stalled"
            with pytest.raises(rw.UserError, match="another run is writing"):
                rw.run(path, out, resume=True)
        finally:
            process.kill()
    assert not out.exists()
    rw.run(path, out, resume=True)
    assert (epochs.count, [*tmp_path.glob("*out*")]) == (16 + 16 - 11, [out])
    for name in ("predictions.csv", "metrics.json"):
        assert (out / name).read_bytes() == (whole / name).read_bytes()


def test_restarts_begin_from_the_same_new_weights(resumes, monkeypatch):
    monkeypatch.setattr(search, "_STUCK", -1)
    monkeypatch.setattr("ruleweave_keras.defaults._SMALL_TABLE", 0)
    settings = {"data": {"nodes": {"row": table()}}, "rules": ["z <-> a."], "train": {"epochs": 2}}
    resumes({**settings, "predict": [{"name": "z", "type": "boolean"}]}, after=3, total=6)


def test_a_sampled_graph_draws_the_same_neighbours_and_groundings(resumes, communities):
    train = {"epochs": 2, "fanout": 2, "batch_size": 3}
    settings = {"data": communities(size=30, val=9), "predict": "topic", "rules": [HOMOPHILY]}
    resumes({**settings, "model": {"name": "gcn", "layers": 1}, "train": train}, after=5, total=8)


def test_a_machine_keeps_its_persistent_chains(resumes):
    settings = {"data": {"nodes": {"row": table()}}, "predict": "y", "train": {"epochs": 4}}
    resumes({**settings, "model": {"name": "rbm", "objective": "persistent"}}, after=2, total=4)


def test_link_keeps_its_order_of_facts_and_mines_once(resumes, monkeypatch):
    from ruleweave_kg.link import learning

    mined, mine = [], learning.mine
    monkeypatch.setattr(learning, "mine", lambda *a, **k: mined.append(1) or mine(*a, **k))
    facts = [(f"a{n}", "parent", f"b{n}") for n in range(12)]
    facts += [(child, "child", parent) for parent, _, child in facts]
    data = {"train": facts[:-4], "val": facts[-4:-2], "test": facts[-2:]}
    settings = {"task": "link", "data": data, "train": {"epochs": 3, "batch_size": 8}}
    settings["rules"] = ["parent(X, Y) -> child(Y, X)."]
    settings["model"] = {"name": "distmult", "dimension": 4}
    resumes(settings, after=7, total=9)
    assert len(mined) == 1


def test_a_rule_whose_loss_overflows_is_named(tmp_path):
    settings = {"data": {"nodes": {"row": table()}}, "predict": [{"name": "z", "type": "boolean"}]}
    settings |= {"rules": ["fine: z -> a.", "huge [1e37]: z -> b."], "train": {"epochs": 1}}
    settings["regularizer"] = {"name": "logic", "strength": 1e4, "guard": False}
    with pytest.raises(rw.UserError, match="the loss of the rule 'huge' became"):
        rw.run(settings, tmp_path / "out")
    assert not [*tmp_path.iterdir()]
