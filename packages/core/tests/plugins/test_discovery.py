"""Discovery of real distributions, some of them broken, in a folder on the path."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from ruleweave import UserError
from ruleweave.cli import main
from ruleweave.plugins import Component, installed

GOOD = """
from ruleweave.plugins import Component, hookimpl

RULEWEAVE_API = 1

@hookimpl
def ruleweave_components():
    yield Component("layer", "mine", "A layer.", "json:loads")
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    names = []

    def install(name, source):
        names.append(name)
        (tmp_path / f"{name}.py").write_text(source)
        (info := tmp_path / f"{name}_dist-1.2.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}-dist\nVersion: 1.2\n")
        (info / "entry_points.txt").write_text(f"[ruleweave]\n{name} = {name}\n")
        installed.cache_clear()

    yield install
    installed.cache_clear()
    for name in names:
        sys.modules.pop(name, None)


def listed():
    result = CliRunner().invoke(main, ["plugins", "--json"], catch_exceptions=False)
    found = json.loads(result.stdout)
    return {plugin["name"]: plugin for plugin in found["plugins"]}, found["conflicts"]


def test_a_half_installed_distribution_stops_nothing(install, tmp_path):
    install("half", "raise ImportError")
    (tmp_path / "half_dist-1.2.dist-info/METADATA").unlink()
    plugins, _ = listed()
    assert (plugins["half"]["status"], plugins["core"]["status"]) == ("broken", "ok")


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("raise RuntimeError('boom')", "RuntimeError: boom"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("def (", "SyntaxError"),
        (GOOD.replace("API = 1", "API = 2"), "wants plugin API 2"),
        (GOOD.replace("_components", "_component"), "Did you mean 'ruleweave_components'?"),
        (GOOD.replace("@hookimpl", ""), "marked @hookimpl"),
        (GOOD.replace("components()", "components(extra)"), "extra"),
        (GOOD.replace('"layer"', '"layr"'), "Did you mean 'layer'?"),
        (GOOD + "    yield 'gcn'", "no Component"),
        (GOOD + "    raise KeyError('late')", "KeyError"),
    ],
)
def test_a_broken_plugin_is_listed_with_its_reason_and_stops_nothing(install, source, reason):
    install("bad", source)
    install("good", GOOD)
    plugins, conflicts = listed()
    assert (plugins["bad"]["status"], plugins["bad"]["components"]) == ("broken", [])
    assert reason in plugins["bad"]["reason"]
    assert not conflicts
    assert installed().find("mine", "layer").load() is json.loads
    with pytest.raises(UserError, match="bad-dist is broken"):
        installed().find("theirs", "layer")


@pytest.mark.parametrize("kind", ["layer", "model"])
def test_two_components_of_one_name_are_an_error_that_names_both(install, kind):
    install("one", GOOD)
    install("two", GOOD.replace('"layer"', f'"{kind}"'))
    with pytest.raises(UserError, match="both one-dist and two-dist"):
        installed().find("mine", "model", "layer")
    assert len(listed()[1]) == 1
    installed().block("two")
    assert installed().offer("mine", "model", "layer")[0].name == "one"


@pytest.mark.parametrize("name", ["unwanted", "Unwanted_Dist"])
def test_a_blocked_plugin_is_not_imported(install, monkeypatch, name):
    monkeypatch.setenv("RULEWEAVE_BLOCK", f"other,{name}")
    install("unwanted", GOOD)
    assert listed()[0]["unwanted"]["status"] == "blocked"
    assert "unwanted" not in sys.modules


def test_a_component_that_fails_to_import_says_so_when_it_is_used(install):
    install("late", GOOD.replace("json:loads", "no_such_module:Layer"))
    with pytest.raises(UserError, match=r"layer 'mine' is broken.*no_such_module"):
        installed().find("mine", "layer").load()


def test_registering_again_from_a_notebook_replaces_the_component(install):
    installed().register(Component("layer", "a", "", int), Component("layer", "b", "", int))
    installed().register(Component("layer", "a", "", float))
    assert [installed().find(name, "layer").load() for name in "ab"] == [float, int]


@pytest.mark.parametrize("argument", ["plugins", "--help"])
def test_listing_and_help_import_no_heavy_library(argument):
    command = [sys.executable, "-X", "importtime", "-m", "ruleweave", argument]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pluggy" in imported
    assert not imported & {"keras", "tensorflow", "numpy", "pandas", "sklearn", "matplotlib"}
