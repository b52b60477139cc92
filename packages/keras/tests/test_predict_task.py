import numpy as np
import pandas as pd
import pytest

import ruleweave as rw

pytestmark = pytest.mark.tensorflow


def table(rows, seed):
    random = np.random.default_rng(seed)
    income, rate = random.normal(50_000, 9_000, rows), random.uniform(0, 0.01, rows)
    region = random.choice(["north", "south", "west"], rows)
    return pd.DataFrame(
        {
            "income": income,
            "rate": rate,
            "region": region,
            "office": pd.Series(region).map({"north": "Oslo", "south": "Rome", "west": "Cork"}),
            "risky": rate > 0.006,
            "limit": 1e6 + 3 * income,
        }
    )


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    settings = {"data": {"nodes": {"loan": table(400, 0)}}, "predict": ["office", "risky", "limit"]}
    return rw.run(settings, tmp_path_factory.mktemp("runs") / "a")


def test_one_model_learns_a_class_a_boolean_and_a_number_in_their_own_units(run):
    new = table(200, 1)
    predicted = run.predict(new[["income", "rate", "region"]])
    assert (predicted["office"] == new["office"]).all()
    assert (predicted["risky"] == new["risky"]).mean() > 0.93
    assert (predicted["limit"] - new["limit"]).abs().mean() < 0.15 * new["limit"].std()
    assert run.metrics["test"]["limit"]["r2"] > 0.95
    assert run.metrics["without_rules"]["test"] == run.metrics["test"]


def test_a_loaded_model_predicts_the_same_and_keeps_its_schema(run):
    loaded = rw.load(run.path)
    pd.testing.assert_frame_equal(loaded.predict(table(400, 0)), run.predictions, check_exact=True)
    assert loaded.model.schema == run.schema


def test_a_damaged_model_is_a_clear_error(run, tmp_path):
    for file in run.path.iterdir():
        (tmp_path / file.name).write_bytes(
            file.read_bytes()[: 500 if "keras" in file.name else None]
        )
    with pytest.raises(rw.UserError, match="the model does not load"):
        rw.load(tmp_path).predict(table(3, 1))
