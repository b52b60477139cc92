import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import ruleweave as rw

WRITTEN = """\
id,label,label_confidence
007,low,1.0
NA,low,1.0
'=1+1,low,1.0
d,high,1.0
e,high,1.0
f,high,1.0
g,high,1.0
"""
TABLE = {"task": "nearest", "model": "plain"}


def test_a_run_folder_has_the_users_ids_and_hand_worked_metrics(project):
    assert project.command("run", "e.yaml", "--out", "runs/a").exit_code == 0
    assert Path("runs/a/predictions.csv").read_text() == WRITTEN
    metrics = json.loads(Path("runs/a/metrics.json").read_text())
    assert metrics["test"]["label"]["accuracy"] == 0.5
    assert metrics["val"]["label"]["accuracy"] == 1
    assert metrics["rules"] == {
        "same": {"groundings": 5, "satisfaction": 1, "violations": 0, "skipped": 0, "weight": 1}
    }
    assert [path.name for path in Path("runs").iterdir()] == ["a"]


def test_a_task_sees_training_labels_alone(project, jobs):
    project.edit("e.yaml", "features: [x]", "train_only: [colour]")
    project.edit("nodes.csv", "f,10,blue,low", "f,10,blue,secret")
    project.edit("e.yaml", "label(Y, C).", "label(Y, C). colour = red -> label = low.")
    rw.run("e.yaml")
    (job,) = jobs
    paper = job.graph.nodes["paper"]
    assert paper.columns["label"].spelled().tolist() == ["low", "", "", "high", "", "", ""]
    assert paper.columns["colour"].spelled().tolist() == ["red", "", "", "blue", "", "", ""]
    assert paper.features.shape == (7, 1)
    assert paper.split is None
    assert "secret" not in paper.columns["label"].labels
    assert "secret" not in job.program.schema.model_dump_json()


def test_a_loaded_run_equals_the_one_that_was_made(project):
    made, loaded = rw.run("e.yaml", "out"), rw.load("out")
    pd.testing.assert_frame_equal(made.predictions, loaded.predictions)
    pd.testing.assert_frame_equal(loaded.predict("e.yaml"), loaded.predictions)
    assert loaded.predictions["id"].tolist()[:3] == ["007", "NA", "=1+1"]
    assert loaded.metrics == made.metrics


def test_the_resolved_experiment_repeats_the_run_after_the_project_moves(project, jobs):
    rw.run("e.yaml", "out", overrides=["train.seed=4"])
    assert str(project.folder) not in Path("out/experiment.yaml").read_text()
    moved = Path(
        shutil.copytree(project.folder, project.folder.with_name(project.folder.name + "2"))
    )
    rw.run(moved / "out/experiment.yaml", "again")
    assert Path("again/predictions.csv").read_text() == WRITTEN
    assert jobs[1].options.seed == 4


def test_a_new_table_needs_no_target_or_split_and_may_have_unseen_classes(project):
    project.edit("e.yaml", "[x]", "[x, colour]")
    rw.run("e.yaml", "out")
    Path("new.csv").write_text("Colour;ID;X\ngreen;p;-3\nblue;q;20\n")
    assert project.command("predict", "out", "--data", "new.csv", "--out", "p.csv").exit_code == 0
    assert Path("p.csv").read_text() == "id,label,label_confidence\np,low,1.0\nq,high,1.0\n"


def test_a_missing_feature_is_an_error(project):
    run = rw.run("e.yaml")
    with pytest.raises(rw.UserError, match="'x' is needed"):
        run.predict(pd.DataFrame({"id": ["p"], "y": [1]}))


def test_predictions_replace_predictions_and_no_other_file(project):
    run, nodes = rw.run("e.yaml"), Path("nodes.csv").read_text()
    run.predict("nodes.csv", "p.csv")
    run.predict("nodes.csv", "p.csv")
    with pytest.raises(rw.UserError, match=r"nodes\.csv exists"):
        run.predict("nodes.csv", "nodes.csv")
    assert Path("nodes.csv").read_text() == nodes


def test_only_force_replaces_a_run_and_never_the_users_files(project):
    rw.run("e.yaml", "out")
    with pytest.raises(rw.UserError, match="out exists"):
        rw.run("e.yaml", "out")
    rw.run("e.yaml", "out", force=True, overrides=["train.seed=2"])
    assert yaml.safe_load(Path("out/experiment.yaml").read_text())["train"] == {"seed": 2}
    Path("out/notes.txt").write_text("mine")
    with pytest.raises(rw.UserError, match=r"holds 'notes\.txt'"):
        rw.run("e.yaml", "out", force=True)
    for place in (".", "nodes.csv"):
        with pytest.raises(rw.UserError, match="not a run folder"):
            rw.run("e.yaml", place, force=True)


def test_a_failure_while_writing_leaves_the_earlier_run_whole(project, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    model = type(rw.run("e.yaml", "runs/a").model)
    monkeypatch.setattr(model, "save", full)
    with pytest.raises(rw.UserError, match="No space left"):
        rw.run("e.yaml", "runs/a", force=True)
    assert [path.name for path in Path("runs").iterdir()] == ["a"]
    assert rw.load("runs/a").predict("nodes.csv")["label"].tolist()[-1] == "high"


def test_an_open_run_does_not_mix_with_the_one_that_replaced_it(project):
    runs = rw.run("e.yaml", "out"), rw.load("out")
    project.edit("nodes.csv", "d,8", "d,9")
    rw.run("e.yaml", "out", force=True)
    for use in (lambda: runs[0].report, lambda: runs[1].predict("nodes.csv")):
        with pytest.raises(rw.UserError, match="out now holds another run"):
            use()


def test_a_newer_format_is_refused(project):
    rw.run("e.yaml", "out")
    project.edit("out/experiment.yaml", "format: 1", "format: 99")
    with pytest.raises(rw.UserError, match="format 99"):
        rw.load("out")


def test_each_kind_of_target_and_each_set_gets_its_columns(project):
    shops = pd.DataFrame({"x": [1, 2, 3], "open": [True, False, None], "rent": [0.5, 2.5, None]})
    towns = pd.DataFrame({"y": [1, 5, 6], "zone": [0, 2, 1]})
    data = {"nodes": {"shop": shops, "town": towns}}
    run = rw.run({**TABLE, "data": data, "predict": ["open", "rent", "town.zone"]}, "out")
    assert run.predictions.to_dict("list") == {
        "id": ["0", "1", "2"],
        "open": [True, False, False],
        "open_probability": [1, 0, 0],
        "rent": [0.5, 2.5, 2.5],
    }
    assert pd.read_csv("out/predictions.town.csv")["zone"].tolist() == [0, 2, 1]
    pd.testing.assert_frame_equal(rw.load("out").tables["town"], run.tables["town"])


def test_a_rare_class_is_selected_by_average_precision(project, jobs):
    rare = [1] + [0] * 9 + [1, 0, 0, 0]
    table = pd.DataFrame({"x": range(14), "y": rare, "part": ["train"] * 10 + ["val"] * 4})
    rw.run({**TABLE, "data": {"nodes": {"row": {"path": table, "split": "part"}}}, "predict": "y"})
    chances = np.array([0.0] * 10 + [0.3, 0.4, 0.2, 0.1])
    # Accuracy would be 3/4. The one positive ranks second.
    assert jobs[0].validate({"row.y": np.stack([1 - chances, chances], 1)}).quality == 0.5


def test_check_audits_the_labels_and_exits_1_for_a_broken_hard_rule(project):
    result = project.command("check", "e.yaml", "--json")
    assert result.exit_code == 0
    assert json.loads(result.stdout)["rules"]["same"] == {
        "groundings": 4,
        "satisfaction": 0.75,
        "violations": 1,
        "skipped": 1,
        "weight": 1,
        "examples": [{"X": "e", "Y": "f"}],
    }
    project.edit("e.yaml", "same:", "same [hard]:")
    project.edit("e.yaml", "predict: [label]\n", "")
    result = project.command("check", "e.yaml")
    assert result.exit_code == 1
    assert "same is hard, and is broken at X=e, Y=f" in result.stdout


@pytest.mark.parametrize(
    "rules",
    ["rules.txt", "|\n  big: x > 7.\n", "\n  - big: x > 7", "{big: x > 7}", "'big: x > 7'"],
)
def test_rules_may_be_a_file_a_block_or_unquoted(project, rules):
    Path("rules.txt").write_text("\ufeff% Mine.\r\nbig: x > 7.\r\n")
    Path("e.yaml").write_text(f"data: {{nodes: {{paper: nodes.csv}}}}\nrules: {rules}")
    assert rw.check("e.yaml").rules["big"].violations == 4


def test_yaml_keeps_the_users_words(project):
    Path("t.csv").write_text("x,y\n1,no\n2,007\n3,1e3\n")
    Path("e.yaml").write_text(
        "data: {nodes: {row: t.csv}}\npredict: [{name: y, values: [no, 007, 1e3, 12:30]}]"
    )
    assert rw.check("e.yaml").schema.targets[0].labels == ("no", "007", "1e3", "12:30")
