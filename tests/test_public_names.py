"""The reference pages and the packages have the same public names."""

import re
from importlib import import_module
from inspect import ismodule
from pathlib import Path
from pkgutil import resolve_name

import pytest

import ruleweave as rw

pytestmark = pytest.mark.tensorflow

ROOT = Path(__file__).parent.parent
PAGES = "\n".join(page.read_text("utf-8") for page in ROOT.glob("docs/reference/*.md"))
LISTED = re.findall(r"^::: (\S+)$", PAGES, re.MULTILINE)
TABLES = {
    "ruleweave_gnn": "layers.md",
    "ruleweave_kg": "scorers.md",
    "ruleweave_ltn": "semantics.md",
}
"""The pages that give a package's classes in a table."""
PACKAGES = [path.parent.name for path in sorted(ROOT.glob("p*/*/src/*/__init__.py"))]
PACKAGES += [f"ruleweave.{name}" for name in rw.__all__ if ismodule(getattr(rw, name))]


@pytest.mark.parametrize("package", PACKAGES)
def test_every_public_name_is_in_the_reference(package):
    module, page = import_module(package), TABLES.get(package)
    tabled = (ROOT / "docs/reference" / page).read_text("utf-8") if page else ""
    names = [name for name in module.__all__ if not ismodule(getattr(module, name))]
    assert [n for n in names if f"{package}.{n}" not in LISTED and f"`{n}`" not in tabled] == []


def test_every_name_in_the_reference_exists():
    assert len(LISTED) == len({*LISTED}) > 100
    for name in LISTED:
        resolve_name(name)
