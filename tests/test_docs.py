"""The manual's examples run. CONTRIBUTING.md says what each kind of fence means."""

import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import jsonschema
import pytest

import ruleweave as rw
from ruleweave.experiment.demo import write_demo
from ruleweave.experiment.document import Document

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
FENCE = re.compile(r'^( *)```(\w*)(?: title="(.*?)")?\n(.*?)^\1```$', re.MULTILINE | re.DOTALL)
PREAMBLE = f"""
from pathlib import Path as _Path
from runpy import run_path as _run_path
from subprocess import run as _run
_run_path({str(ROOT / "conftest.py")!r})
"""


class Fence(NamedTuple):
    language: str
    title: str
    text: str

    @property
    def is_file(self):
        return "." in self.title

    def as_python(self):
        if self.is_file:
            return f"_Path({self.title!r}).write_text({self.text!r}, encoding='utf-8')"
        if self.language == "sh":
            return f"_run(['bash', '-euo', 'pipefail', '-c', {self.text!r}], check=True)"
        return self.text if self.language == "python" else ""


def fences(page):
    found = FENCE.findall(page.read_text(encoding="utf-8"))
    return [Fence(language, title, textwrap.dedent(text)) for _, language, title, text in found]


def pages_with(*languages):
    return [
        pytest.param(page, id=page.relative_to(ROOT).as_posix())
        for page in PAGES
        if any(fence.language in languages for fence in fences(page))
    ]


@pytest.mark.slow
@pytest.mark.parametrize("page", pages_with("python", "sh"))
def test_the_page_runs_from_top_to_bottom(page, tmp_path):
    script, folder = tmp_path / "page.py", tmp_path / "work"
    script.write_text("\n".join([PREAMBLE, *map(Fence.as_python, fences(page))]), encoding="utf-8")
    folder.mkdir()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [sys.executable, script],
        cwd=folder,
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
    )
    printed = done.stdout + done.stderr
    assert done.returncode == 0, printed
    for fence in fences(page):
        assert fence.title != "Output" or fence.text in printed, printed


@pytest.mark.parametrize("page", pages_with("prolog"))
def test_the_rules_parse(page):
    for fence in fences(page):
        if fence.language == "prolog":
            assert rw.logic.parse(fence.text).statements


def test_every_page_is_in_the_navigation():
    listed = re.findall(r'"(\S+\.md)"', (ROOT / "zensical.toml").read_text())
    assert sorted(DOCS / name for name in listed) == sorted(DOCS.rglob("*.md"))


def test_the_links_of_the_readme_lead_somewhere():
    for target in re.findall(r"\]\(([^)#]+)", (ROOT / "README.md").read_text(encoding="utf-8")):
        assert (ROOT / target).exists(), target


@pytest.fixture(scope="module")
def accepts():
    schema = json.loads((DOCS / "reference/experiment.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return lambda document: jsonschema.Draft202012Validator(schema).is_valid(document.values)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return Document.of(write_demo(tmp_path_factory.mktemp("demo")))


def test_the_schema_accepts_the_demo_and_the_manuals_experiments(accepts, demo, tmp_path):
    assert accepts(demo)
    for fence in (fence for page in PAGES for fence in fences(page)):
        if fence.language == "yaml" and re.search(r"^data:", fence.text, re.MULTILINE):
            (tmp_path / "shown.yaml").write_text(fence.text, encoding="utf-8")
            assert accepts(Document.of(tmp_path / "shown.yaml")), fence.text


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("folds=5", "fold=5"),
        ("data.missing=-1", "data.mising=-1"),
        ("data.edges.similar.reverse=true", "data.edges.similar.revers=true"),
        ("data={format: tu, path: x}", "data={format: tu, pth: x}"),
        ("predict={name: digit, values: [0, 1]}", "predict={name: digit, value: [0, 1]}"),
        ("model.hidden=8", "model.hiden=8"),
        ("model={name: gat, heads: 2}", "model={name: gcn, heads: 2}"),
        ("regularizer.guard=false", "regularizer.gaurd=false"),
        ("train.patience=null", "train.patients=null"),
    ],
)
def test_the_schema_rejects_a_misspelt_key(accepts, demo, right, wrong):
    assert accepts(demo.overriding([right]))
    assert not accepts(demo.overriding([wrong]))
