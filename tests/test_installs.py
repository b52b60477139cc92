"""Installing as users do, into new environments outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.installs

ROOT = Path(__file__).parent.parent
TABLE = "x,y\n" + "".join(f"{n},{'high' if n > 9 else 'low'}\n" for n in range(20))
EXPERIMENT = "data: {nodes: {row: t.csv}}\npredict: [y]\nrules: ['x > 9 -> y = high']\n"


def call(*words, cwd=None, env=None, status=0):
    done = subprocess.run(
        [*map(str, words)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository with the working tree's files, committed or not."""
    folder = tmp_path_factory.mktemp("clone")
    names = call("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), names.splitlines()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    call("git", "init", cwd=folder)
    call("git", "add", ".", cwd=folder)
    call(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
        "commit",
        "-m.",
        cwd=folder,
    )
    return folder


@pytest.fixture(scope="module")
def wheels(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    call(
        "uv",
        "build",
        "--all-packages",
        "--out-dir",
        folder,
        cwd=clone,
        env={"RULEWEAVE_RELEASE": "1"},
    )
    return folder


class Environment:
    def __init__(self, folder):
        self.folder, self.python = folder, folder / "venv/bin/python"
        call("uv", "venv", "--seed", "--python", sys.executable, folder / "venv")
        (folder / "t.csv").write_text(TABLE)
        (folder / "e.yaml").write_text(EXPERIMENT)

    def uv(self, *arguments):
        call(
            "uv",
            "pip",
            "install",
            "--no-sources",
            "--python",
            self.python,
            *arguments,
            cwd=self.folder,
        )

    def pip(self, *arguments):
        call(self.python, "-m", "pip", "install", *arguments, cwd=self.folder)

    def ruleweave(self, *arguments, status=0):
        return call(self.python.with_name("ruleweave"), *arguments, cwd=self.folder, status=status)

    def plugins(self):
        found = json.loads(self.ruleweave("plugins", "--json"))["plugins"]
        assert all(plugin["status"] == "ok" for plugin in found)
        return {plugin["name"] for plugin in found}

    def demo_accuracy(self):
        self.ruleweave("demo", "demo")
        metrics = json.loads((self.folder / "demo/run/metrics.json").read_text())
        return metrics["test"]["digit"]["accuracy"]


@pytest.fixture
def environment(tmp_path_factory):
    # At one path each time, so that a bytecode cache outside it serves every test.
    (folder := tmp_path_factory.getbasetemp() / "environment").mkdir()
    yield Environment(folder)
    shutil.rmtree(folder)


def test_core_alone_checks_data_and_says_what_a_run_needs(clone, environment):
    environment.uv(clone / "packages/core")
    assert environment.plugins() == {"core"}
    call(environment.python, "-c", "import tensorflow", status=1)
    assert "100.0%" in environment.ruleweave("check", "e.yaml")
    assert "pip install ./packages/keras" in environment.ruleweave(
        "run", "e.yaml", "--out", "r", status=2
    )


def test_the_demo_runs_from_wheels(wheels, environment):
    environment.uv("--find-links", wheels, "ruleweave==0.1.0+src")
    assert environment.demo_accuracy() > 0.9


def test_the_demo_runs_from_a_git_url(clone, environment):
    environment.uv(f"git+{clone.as_uri()}")
    assert environment.demo_accuracy() > 0.9


@pytest.mark.parametrize("tool", ["pip", "uv"])
@pytest.mark.parametrize("source", ["clone", "wheels", "git"])
def test_one_plugin_installs_with_its_needs_alone(clone, wheels, environment, source, tool):
    plugin = "ltn" if tool == "pip" else "gnn"
    folders = ["packages/core", "packages/keras", f"plugins/{plugin}"]
    # uv fetches the libraries from its cache, which would take pip a minute each time.
    environment.uv(
        *(f"--requirements={clone / each}/pyproject.toml" for each in folders[:1]), "tensorflow"
    )
    arguments = {
        "clone": [clone / each for each in folders],
        "wheels": ["--find-links", wheels, f"ruleweave-{plugin}==0.1.0+src"],
        "git": [f"git+{clone.as_uri()}#subdirectory={each}" for each in folders],
    }
    getattr(environment, tool)(*arguments[source])
    assert environment.plugins() == {"core", "keras", plugin}
    settings = ["--set", "train.epochs=2"]
    if plugin == "gnn":
        settings += ["--set", "model=gcn", "--set", "rules="]
    environment.ruleweave("run", "e.yaml", "--out", "r", *settings)
    assert (environment.folder / "r/predictions.csv").read_text().count("\n") == 21
