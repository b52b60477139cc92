"""Every list of members agrees with the folders."""

import configparser
import re
import tomllib
from pathlib import Path

from ruleweave.plugins import catalogue, installed

ROOT = Path(__file__).parent.parent
FOLDERS = {
    path.parent.relative_to(ROOT).as_posix(): tomllib.loads(path.read_text())["project"]
    for group in ("packages", "plugins")
    for path in ROOT.glob(f"{group}/*/pyproject.toml")
}
NAMES = {folder.partition("/")[2] for folder in FOLDERS}
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def test_the_matrix_has_every_member():
    tox = configparser.ConfigParser(interpolation=None)
    tox.read(ROOT / "tox.ini")
    assert set(re.findall(r"MEMBER = (\S+)", tox["testenv"]["set_env"])) == set(FOLDERS)
    assert set(re.findall(r"-e (\S+)", tox["members"]["all"])) == set(FOLDERS)
    assert set(re.search(r"-\{(.*?)\}", tox["tox"]["env_list"])[1].split(",")) == NAMES


def test_the_workspace_and_the_import_contracts_have_every_member():
    assert set(PROJECT["tool"]["uv"]["sources"]) == {f"ruleweave-{name}" for name in NAMES}
    modules = {"ruleweave", *(f"ruleweave_{name}" for name in NAMES - {"core"})}
    linter = PROJECT["tool"]["importlinter"]
    assert set(linter["root_packages"]) == modules
    assert set(re.findall(r"\w+", " ".join(linter["contracts"][0]["layers"]))) == modules


def test_members_pin_each_other_to_a_version_that_no_index_can_hold():
    version = PROJECT["project"]["version"]
    assert "+" in version
    for project in FOLDERS.values():
        assert project["version"] == version
        for dependency in project["dependencies"]:
            assert not dependency.startswith("ruleweave") or dependency.endswith(f"=={version}")


def test_the_advice_for_a_missing_plugin_covers_every_component():
    offered = {
        (plugin.name, component.kind, component.name)
        for plugin in installed().plugins
        if plugin.name in NAMES - {"core"}
        for component in plugin.components
    }
    assert offered == {
        (folder.partition("/")[2], kind, name)
        for folder, kinds in catalogue.FOLDERS.items()
        for kind, names in kinds.items()
        for name in names
    }


def test_ci_runs_the_test_command_of_the_readme():
    (command,) = re.findall(r"^.*nox -s tests$", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert command in (ROOT / ".ci/run").read_text().splitlines()


def test_no_documented_install_asks_an_index_for_one_of_our_names():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
    commands = [
        line for page in pages for line in re.findall(r"pip install[^`\n&]*", page.read_text())
    ]
    assert len(commands) > 3
    for command in commands:
        assert not re.search(r"[ \"']ruleweave(-\w+)?([ \"'>~]|$)", command), command


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5 matches `(?:x)*+` wrongly, and its equal `(?>(?:x)*)` rightly."""
    possessive = re.compile(r"(?<!\\)\)([*+?]|\{[\d,]+\})\+")
    sources = [path for folder in FOLDERS for path in (ROOT / folder).glob("src/**/*.py")]
    assert len(sources) > 100
    assert [path for path in sources if possessive.search(path.read_text(encoding="utf-8"))] == []
