"""A stranger's path: generate a project, install it, find it, and run its tests unedited."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from ruleweave.plugins import KINDS

pytestmark = pytest.mark.slow

RULEWEAVE = (sys.executable, "-m", "ruleweave")
RELOAD = """
import ruleweave as rw
run = rw.load("run")
again = run.predict("my-layer/example/experiment.yaml")
assert list(again["label"]) == list(run.predictions["label"])
print(type(run.model.network.stack[0]).__module__)
"""


def call(*command, folder: Path, with_plugin=True, status=0):
    site = [str(folder / "site")] * with_plugin
    paths = os.pathsep.join(filter(None, [*site, os.environ.get("PYTHONPATH")]))
    done = subprocess.run(
        command, cwd=folder, env={**os.environ, "PYTHONPATH": paths}, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def installed_project(tmp_path_factory):
    """Give a folder with the project `my-KIND`, installed into `site` and nowhere else."""
    pip = sys.executable, "-m", "uv", "pip", "install", "--python", sys.executable

    @cache
    def install(kind):
        folder = tmp_path_factory.mktemp(kind)
        choice = [] if kind == "layer" else ["--kind", kind]
        call(*RULEWEAVE, "new-plugin", f"my-{kind}", *choice, folder=folder)
        call(*pip, "--no-deps", "--target", "site", f"./my-{kind}", folder=folder)
        return folder

    return install


@pytest.mark.parametrize("kind", KINDS)
def test_the_project_installs_is_discovered_and_passes_its_tests(kind, installed_project):
    folder, name = installed_project(kind), f"my-{kind}"

    listing = json.loads(call(*RULEWEAVE, "plugins", "--json", folder=folder).stdout)
    (plugin,) = [each for each in listing["plugins"] if each["name"] == name]
    assert (plugin["status"], listing["conflicts"]) == ("ok", [])
    own = f"tsp.{name}" if kind == "solver" else name
    assert [(each["kind"], each["name"]) for each in plugin["components"]] == [(kind, own)]

    report = call(sys.executable, "-m", "pytest", "-v", name, folder=folder).stdout
    assert f"test_conformance[{own}-light_entry_point] PASSED" in report
    assert f"test_conformance[{own}-save_and_load] SKIPPED" not in report


def test_a_run_with_a_strangers_layer_loads_or_names_the_missing_plugin(installed_project):
    folder, experiment = installed_project("layer"), "my-layer/example/experiment.yaml"
    call(*RULEWEAVE, "run", experiment, "--out", "run", folder=folder)

    assert call(sys.executable, "-c", RELOAD, folder=folder).stdout == "ruleweave_my_layer.layer\n"

    predict = *RULEWEAVE, "predict", "run", "--data", experiment, "--out", "new.csv"
    message = call(*predict, folder=folder, with_plugin=False, status=2).stderr
    assert "needs a layer from ruleweave-my-layer" in message
    assert "Traceback" not in message
