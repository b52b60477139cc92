"""NA can be Namibia or North America. One new row does not show that, so the run must remember."""

import pandas as pd
import pytest

import ruleweave as rw


@pytest.mark.parametrize(("other", "settings"), [("DE", {}), ("EMEA", {"keep_na": "Region"})])
def test_a_lone_new_row_keeps_its_class(other, settings):
    table = pd.DataFrame({"region": ["NA", other] * 10, "taxed": [1, 0] * 10})
    data = {"nodes": {"sale": {"path": table, **settings}}}
    rules = '[hard]: region = "NA" -> taxed.'
    experiment = {"data": data, "predict": "taxed", "rules": rules, "train": {"epochs": 1}}
    run = rw.run({**experiment, "regularizer": {"strength": 0}})
    alone = run.predict(table[["region"]][:1])
    assert alone["taxed"].tolist() == [1]
    assert alone["taxed_probability"][0] == pytest.approx(run.predictions["taxed_probability"][0])
