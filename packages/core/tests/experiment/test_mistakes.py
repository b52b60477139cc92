"""Each mistake gets one message with its cause and place, exit status 2, and leaves nothing."""

import numpy as np
import pytest

import ruleweave as rw
from ruleweave.plugins import installed

RULE = "cites(X, Y) & label(X, C) -> label(Y, C)"
MISTAKES = [
    ("e.yaml", "predict:", "predikt:", ["e.yaml:7: predikt", "Did you mean 'predict'?"]),
    ("e.yaml", "id: id", "idd: id", ["e.yaml:4: data.nodes.paper.idd", "Did you mean 'id'?"]),
    ("e.yaml", "[label]", "[lable]", ["no column 'lable'", "Did you mean 'label'?"]),
    ("e.yaml", "[label]", "[{name: label, type: number}]", ["must hold numbers", "'high'"]),
    ("e.yaml", "[label]", "[{name: label, values: [low]}]", ["holds 'high'", "`values`"]),
    ("e.yaml", "[label]", "[label, paper.label]", ["listed twice"]),
    ("e.yaml", "predict: [label]\n", "", ["`predict:` must name a column"]),
    ("e.yaml", "[x]", "[x, Label]", ["'label', which is a target"]),
    ("e.yaml", "[x]", "[]", ["no column to predict from"]),
    ("e.yaml", "same: cites", "same: cite", ["e.yaml:11:12: no predicate 'cite'", "^^^^"]),
    ("e.yaml", RULE, "label(X, lo)", ["'lo' is not a value of 'label'", "Did you mean 'low'?"]),
    ("e.yaml", f"same: {RULE}", "few [hard]: x(X) < 9", ["breaks the hard rule 'few'", "X=e; X=f"]),
    ("e.yaml", "model: plain", "model: plane", ["e.yaml:8: model", "Did you mean 'plain'?"]),
    ("e.yaml", "model: plain", "model: plain\nmodel: x", ["e.yaml:9", "given twice"]),
    ("e.yaml", "model: plain", "model: !!python/name:os.system", ["e.yaml:8", "not allowed"]),
    ("e.yaml", "model: plain", "model: [plain", ["e.yaml:9", "not valid YAML"]),
    ("e.yaml", "model: plain", "train: {seed: many}", ["e.yaml:8: train.seed", "'many'"]),
    ("e.yaml", "nodes.csv", "node.csv", ["node.csv: no such file", "'nodes.csv'"]),
    ("nodes.csv", "\ne,9", "\nd,9", ["nodes.csv:6", "'d'"]),
    ("nodes.csv", "d,8", "d,8 kg", ["nodes.csv:5", "8 kg"]),
    ("nodes.csv", ",train", ",val", ["no labelled row whose split is 'train'"]),
    ("edges.csv", "f,g", "f,h", ["edges.csv:6", "'h'"]),
]


def refused(project, *more):
    before = set(project.folder.iterdir())
    result = project.command("run", "e.yaml", "--out", "out", *more)
    assert (result.exit_code, result.stdout) == (2, "")
    assert set(project.folder.iterdir()) == before
    return result.stderr


@pytest.mark.parametrize(("name", "old", "new", "words"), MISTAKES, ids=[m[2] for m in MISTAKES])
def test_a_mistake_is_named_before_any_training(project, jobs, name, old, new, words):
    project.edit(name, old, new)
    message = refused(project)
    assert [word for word in words if word not in message] == [], message
    assert not jobs


@pytest.mark.parametrize(
    ("features", "words"),
    [(np.ones((6, 2)), "6 rows"), (np.where(np.eye(7) > 0, np.nan, 1), "NaN")],
    ids=["length", "nan"],
)
def test_bad_features_are_named(project, features, words):
    np.save("features.npy", features)
    project.edit("e.yaml", "[x]", "features.npy")
    message = refused(project)
    assert "features.npy" in message
    assert words.casefold() in message.casefold()


def test_all_mistakes_in_the_settings_come_at_once(project):
    project.edit("e.yaml", "messages:", "mesages:")
    project.edit("e.yaml", "model: plain", "model: plain\ntrain: {sed: 1}\nlimit: {}")
    places = {line.split(": ")[1] for line in refused(project).splitlines()}
    assert places == {"limit", "data.edges.cites.mesages", "train.sed"}


def test_a_missing_plugin_says_how_to_install_it_and_does_not_stop_a_check(project):
    installed().plugins = [each for each in installed().plugins if each.name != "gnn"]
    project.edit("e.yaml", "model: plain", "model: gcn")
    assert "pip install ./packages/keras ./plugins/gnn" in refused(project)
    result = project.command("check", "e.yaml")
    assert result.exit_code == 0
    assert "ruleweave-gnn" in result.stderr


def test_an_alias_bomb_is_refused(project):
    levels = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
    project.edit("e.yaml", "task:", f"a0: &a0 [x]\n{levels}task:")
    assert "aliases expand" in refused(project)


def test_a_setting_on_the_command_line_must_have_a_value(project):
    assert "expected KEY=VALUE" in refused(project, "--set", "train.seed")


def test_debug_lets_the_traceback_through(project):
    with pytest.raises(rw.UserError, match="no such file"):
        project.command("run", "absent.yaml", "--out", "out", "--debug")


def test_control_characters_in_a_message_are_spelt_out(project):
    project.edit("e.yaml", "same:", "\\e[2J same:")
    message = refused(project)
    assert "\x1b" not in message
    assert "\\x1b[2J" in message


def test_an_empty_rules_file_is_refused(tmp_path):
    (tmp_path / "t.csv").write_text("x\n1\n")
    (tmp_path / "r.rules").write_text("\n")
    with pytest.raises(rw.UserError, match=r"r\.rules: the file is empty"):
        rw.check({"data": {"nodes": {"n": tmp_path / "t.csv"}}, "rules": tmp_path / "r.rules"})


def test_a_setting_can_be_added_to_a_table_given_by_its_path_alone(tmp_path):
    (tmp_path / "t.csv").write_text("key,x\na,1\n")
    experiment = {"data": {"nodes": {"n": str(tmp_path / "t.csv")}}}
    found = rw.check(experiment, overrides=["data.nodes.n.id=key"])
    assert found.graph.nodes["n"].ids.tolist() == ["a"]


def test_a_long_text_counts_by_its_length_in_each_alias(tmp_path):
    (path := tmp_path / "e.yaml").write_text(f"rules: [&a {'x' * 5000}{', *a' * 500}]")
    with pytest.raises(rw.UserError, match="aliases expand"):
        rw.check(path)


def test_a_run_opens_whatever_characters_its_settings_hold(project):
    nodes = {"paper": {"path": "nodes.csv", "features": ["x"], "missing": ["a\vb"]}}
    settings = {"task": "nearest", "model": "plain", "predict": "label", "data": {"nodes": nodes}}
    rw.run(settings, "run")
    assert rw.load("run").settings["data"]["nodes"]["paper"]["missing"] == ["a\vb"]
