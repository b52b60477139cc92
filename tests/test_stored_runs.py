"""Every release opens the runs under `stored`, which `stored/make.py` wrote once."""

import re
import runpy
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ruleweave as rw
from ruleweave.experiment.options import FORMAT

STORED = Path(__file__).parent / "stored"
CASES = sorted(STORED.glob("format-*/*/"))
each_case = pytest.mark.parametrize("case", CASES, ids=lambda c: f"{c.parent.name}-{c.name}")


@each_case
def test_a_stored_run_predicts_and_explains_as_it_did(case, tmp_path):
    run = rw.load(case / "run")
    run.predict(next((case / "new").glob("*.[yt]*")), tmp_path / "expected.csv")
    for file in case.glob("expected*.csv"):
        found, wanted = pd.read_csv(tmp_path / file.name), pd.read_csv(file)
        pd.testing.assert_frame_equal(found[wanted.columns], wanted, rtol=1e-4, atol=1e-5)
    row = run.predictions.iloc[0]
    account = run.explain(row["id"]).as_dict()
    if case.name == "link":
        assert np.mean([side["score"] for side in account["sides"]]) == pytest.approx(
            row["score"], abs=1e-4
        )
    elif isinstance(wanted := row[account["target"]], np.floating):
        assert account["prediction"] == pytest.approx(wanted, rel=1e-4, abs=1e-5)
    else:
        assert account["prediction"] == str(wanted)


def test_a_stored_hard_rule_still_repairs():
    papers = pd.read_csv(STORED / "format-1/graph/new/paper.csv").assign(retracted=1, score=-9)
    cites = pd.DataFrame({"source": [0], "target": [3]})
    data = {"nodes": {"paper": papers}, "edges": {"cites": cites}}
    predicted = rw.load(STORED / "format-1/graph/run").predict(data)
    assert set(predicted["topic"]) == {"speech"}
    assert predicted["topic_repaired"].any()


def test_an_option_of_training_that_has_gone_does_not_stop_explaining(tmp_path):
    settings = shutil.copytree(STORED / "format-1/rbm", tmp_path / "a") / "run/experiment.yaml"
    text = settings.read_text().replace("train:\n", "train:\n  gone: 1\n")
    settings.write_text(text.replace("model:\n", "model:\n  gone: 1\n"))
    assert rw.load(settings.parent).explain("L0").id == "L0"


@each_case
def test_a_stored_run_names_no_folder_of_the_machine(case):
    texts = [file.read_text("utf-8") for file in case.glob("run/*") if file.suffix != ".keras"]
    with zipfile.ZipFile(case / "run/model.keras") as model:
        texts += [model.read(name).decode() for name in ("config.json", "metadata.json")]
    assert not re.findall(r"""[\s"'](?:/\w|[A-Z]:\\)\S*""", "\n".join(texts))


def test_this_format_has_its_runs_and_they_are_never_replaced(tmp_path):
    shutil.copytree(STORED / f"format-{FORMAT}", tmp_path / f"format-{FORMAT}")
    with pytest.raises(SystemExit, match="none is ever replaced"):
        runpy.run_path(str(STORED / "make.py"))["main"](tmp_path)


def test_a_newer_run_is_refused_whatever_else_has_changed(tmp_path):
    (tmp_path / "experiment.yaml").write_text(f"ruleweave:\n  format: {FORMAT + 1}\nnew: !tag [")
    with pytest.raises(rw.UserError, match=f"format {FORMAT + 1}, from a newer ruleweave"):
        rw.load(tmp_path)


@pytest.mark.parametrize("name", ["table", "link"])
def test_the_settings_of_a_newer_run_are_not_repeated(name, tmp_path):
    settings = shutil.copytree(STORED / "format-1" / name, tmp_path / "a") / "run/experiment.yaml"
    settings.write_text(settings.read_text().replace("format: 1", "format: 99"))
    with pytest.raises(rw.UserError, match="format 99, from a newer ruleweave"):
        rw.run(settings)


def test_a_model_that_does_not_load_names_the_newer_plugin_that_wrote_it(tmp_path):
    settings = shutil.copytree(STORED / "format-1/graph/run", tmp_path / "a") / "experiment.yaml"
    text = re.sub("ruleweave-gnn: .*", "ruleweave-gnn: 99.0.0", settings.read_text())
    settings.write_text(text.replace("layer/gcn", "layer/future"))
    with pytest.raises(rw.UserError, match=r"written by ruleweave-gnn 99\.0\.0, and .* Upgrade"):
        rw.load(settings.parent).predict(STORED / "format-1/graph/new/data.yaml")
