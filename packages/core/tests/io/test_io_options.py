import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from ruleweave.io.options import TablesOptions


def test_paths_are_relative_to_the_experiment_and_survive_a_dump():
    data = {
        "nodes": {"a": "a.csv", "b": {"path": "b.csv", "features": "b.npy", "missing": -1}},
        "edges": {"e": {"path": "e.csv", "from": "a", "to": "b", "features": ["x"]}},
    }
    options = TablesOptions.model_validate(data, context={"folder": Path("project")})
    assert options.nodes["a"].path == Path("project/a.csv")
    assert options.nodes["b"].features == Path("project/b.npy")
    assert options.nodes["b"].missing == ("-1",)
    assert TablesOptions.model_validate(options.model_dump(mode="json", by_alias=True)) == options


def test_what_is_in_memory_is_dumped_as_null():
    frame = pd.DataFrame({"x": [1]})
    options = TablesOptions(nodes={"a": frame, "b": {"path": frame, "features": np.eye(1)}})
    assert options.nodes["a"].path is frame
    dumped = options.model_dump(mode="json", by_alias=True)["nodes"]["b"]
    assert (dumped["path"], dumped["features"]) == (None, None)


@pytest.mark.parametrize("mode", ["validation", "serialization"])
def test_the_schema_describes_every_field(mode):
    fields = TablesOptions.model_json_schema(mode=mode)["$defs"]["EdgeTable"]["properties"]
    assert "from" in fields
    assert all(field["description"] for field in fields.values())


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ({}, "at least 1"),
        ({"a": 3}, "path of a CSV"),
        ({"a": {"path": "a", "features": 3}}, "list"),
    ],
)
def test_wrong_options_are_refused(nodes, message):
    with pytest.raises(ValidationError, match=message):
        TablesOptions(nodes=nodes)


def test_options_import_nothing_heavy():
    code = "import sys, ruleweave.io.options; print({'numpy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
