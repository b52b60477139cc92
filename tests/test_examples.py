"""The quick form of each example learns what it sets out to."""

import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "examples/ltn"
LEAST = {
    "classification": 0.9,
    "multilabel": 0.95,
    "regression": 0.85,
    "clustering": 0.9,
    "digit_addition": 0.9,
    "smokers": 0.2,
}


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_the_example_learns(path, capsys):
    assert runpy.run_path(str(path))["main"](quick=True) >= LEAST[path.stem]
    assert capsys.readouterr().out
