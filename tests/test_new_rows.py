"""One new row cannot show what its column holds, so the run must remember."""

import pandas as pd
import pytest

import ruleweave as rw

COLUMNS = {
    "country": ["NA", "DE"],
    "region": ["NA", "Asia"],
    "paid": ["t", "f"],
    "day": ["20240131", "20240301"],
    "due": ["03.04.2025", "28.09.2025"],
    "version": ["1.10", "2.10"],
}


def test_a_lone_new_row_is_read_as_in_training(tmp_path):
    table = pd.concat([pd.DataFrame({**COLUMNS, "taxed": [1, 0]})] * 10)
    types = {"paid": "boolean", "day": "date", "version": "class"}
    data = {"nodes": {"sale": {"path": table, "keep_na": "Region", "types": types}}}
    rules = '[hard]: country = "NA" & region = "NA" -> taxed.'
    experiment = {"data": data, "predict": "taxed", "rules": rules, "train": {"epochs": 1}}
    run = rw.run({**experiment, "regularizer": {"strength": 0}}, out=tmp_path / "run")
    alone = rw.load(tmp_path / "run").predict(table[[*COLUMNS]][:1])
    assert alone["taxed"].tolist() == [1]
    assert alone["taxed_probability"][0] == pytest.approx(run.predictions["taxed_probability"][0])
