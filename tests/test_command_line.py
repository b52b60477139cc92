"""The commands, each in a process of its own."""

import json
import os
import subprocess
import sys

import pandas as pd
import pytest

pytestmark = pytest.mark.slow


def ruleweave(*words, cwd, python=()):
    command = [sys.executable, *python, "-m", "ruleweave", *words]
    # Importing JAX, as Keras may have done here, sets a log level that a user's shell lacks.
    shell = {name: value for name, value in os.environ.items() if name != "TF_CPP_MIN_LOG_LEVEL"}
    return subprocess.run(command, cwd=cwd, env=shell, capture_output=True, text=True)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    done = ruleweave("demo", ".", cwd=folder)
    assert (done.returncode, done.stderr) == (0, "")
    return folder


def test_the_rule_improves_the_demo(demo):
    metrics = json.loads((demo / "run/metrics.json").read_text())
    before, after = (
        each["test"]["digit"]["accuracy"] for each in (metrics["without_rules"], metrics)
    )
    assert after >= max(0.92, before + 0.04)
    images, predicted = pd.read_csv(demo / "images.csv"), pd.read_csv(demo / "run/predictions.csv")
    assert (images["digit"] == predicted["digit"])[images["split"] == "test"].mean() == after
    assert f"{after:.1%}" in (demo / "run/report.html").read_text()


def test_a_saved_run_predicts_the_same_in_a_new_process(demo):
    done = ruleweave("predict", "run", "--data", "experiment.yaml", "--out", "again.csv", cwd=demo)
    assert (done.returncode, done.stderr) == (0, "")
    assert (demo / "again.csv").read_bytes() == (demo / "run/predictions.csv").read_bytes()


def test_the_demo_does_not_write_over_a_project(demo):
    done = ruleweave("demo", ".", cwd=demo)
    assert (done.returncode, "exists" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("check experiment.yaml", 0),
        ("run experiment.yaml --out run", 2),
        ("run experiment.yaml --out new --set model.hiden=3", 2),
        ("run experiment.yaml --out new --set regularizer.semantics=prodcut", 2),
        ("run experiment.yaml --out new --set rules=simlar(X,Y)", 2),
        ("check experiment.yaml --set limits.groundings=100", 2),
        ("predict run --data similar.csv --out new.csv", 2),
    ],
)
def test_checks_and_mistakes_do_not_wait_for_tensorflow(demo, words, status):
    done = ruleweave(*words.split(), cwd=demo, python=["-X", "importtime"])
    assert done.returncode == status
    assert "pluggy" in done.stderr
    assert "tensorflow" not in done.stderr
    assert "Traceback" not in done.stderr
    assert not list(demo.glob("*new*"))
