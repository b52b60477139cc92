from pathlib import Path

import pytest


@pytest.fixture
def faulty(monkeypatch):
    """Let this process, and those that the checks start, import the faulty components."""
    monkeypatch.syspath_prepend(Path(__file__).with_name("faulty"))
