import os
from importlib.util import find_spec

import pytest

from ruleweave.plugins import installed


@pytest.mark.skipif("MEMBER" not in os.environ, reason="only the matrix installs one member alone")
def test_a_member_is_tested_with_nothing_but_its_declared_needs():
    folder, _, member = os.environ["MEMBER"].partition("/")
    needs_keras = folder == "plugins" or member == "keras"
    expected = {"core", "testing", member} | ({"keras"} if needs_keras else set())
    assert {plugin.name: plugin.status for plugin in installed().plugins} == dict.fromkeys(
        expected, "ok"
    )
    assert (find_spec("tensorflow") is not None) == needs_keras
