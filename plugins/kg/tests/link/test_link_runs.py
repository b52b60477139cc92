"""`task: link` from its settings to its answers. Rules alone need no training."""

import json
import shutil

import pandas as pd
import pytest
import yaml

import ruleweave as rw
from ruleweave.io.results import read_csv
from ruleweave.plugins import installed
from ruleweave_kg import read_rules

ODD = "=Smith, J. (<b>sr</b>)"


def link(data, out=None, train=None, **more):
    return rw.run(
        {"task": "link", "data": data, "train": {"use": "rules", **(train or {})}, **more}, out
    )


def write(path, facts):
    path.write_text("".join("\t".join(each) + "\n" for each in facts), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def project(families, tmp_path_factory, cli):
    """A run whose test file also has a training fact, and an entity that training lacks."""
    root = tmp_path_factory.mktemp("link")
    more = {
        "train": [(ODD, "parent", "007"), ("old9", "parent", "young9")],
        "test": [("old9", "parent", "young9"), ("stranger", "child", "old1")],
    }
    for name, facts in families.items():
        write(root / f"{name}.tsv", facts + more.get(name, []))
    settings = {
        "task": "link",
        "data": {name: f"{name}.tsv" for name in families},
        "rules": ["inverse: parent(X, Y) -> child(Y, X)."],
        "train": {"use": "rules"},
    }
    (root / "link.yaml").write_text(yaml.safe_dump(settings))
    result = cli("run", root / "link.yaml", "--out", root / "run")
    assert result.exit_code == 0, result.output
    (root / "said.txt").write_text(result.output)
    return root


def test_every_test_fact_is_ranked_and_what_is_odd_about_them_is_reported(project):
    run = rw.load(project / "run")
    table = run.predictions
    assert table["tail_rank"][:3].tolist() == table["head_rank"][:3].tolist() == [1, 1, 1]
    assert table["best_tail"][:3].tolist() == ["young3", "old4", "middle5"]
    assert table["tail_rank"][4] == (1 + 39) / 2
    ranks = pd.concat([table["tail_rank"], table["head_rank"]])
    assert run.metrics["test"]["link"]["mrr"] == pytest.approx((1 / ranks).mean())
    assert run.metrics["val"]["link"]["hits_at_1"] == 1
    assert ("old9", "parent", "young9") not in set(run.model.facts)
    for text in ((project / "said.txt").read_text(), (project / "run/report.html").read_text()):
        assert "Removed from the facts to learn from: 1 test fact." in text
        assert "1 entity, named by 1 test fact" in text


@pytest.mark.parametrize(
    ("question", "best"),
    [
        ("grandparent(old3, ?)", ["old3", "grandparent", "young3", "test"]),
        ("Child( ?, OLD1 ).", ["middle1", "child", "old1", "val"]),
        ("?(young5, middle5)", ["young5", "child", "middle5", "test"]),
        ("parent(old7, middle7)", ["old7", "parent", "middle7", "train"]),
        ("child(007, ?)", ["007", "child", ODD, ""]),
        (f"child(?, {ODD})", ["007", "child", ODD, ""]),
        (f'`child`("007", "{ODD}")', ["007", "child", ODD, ""]),
    ],
)
def test_a_saved_run_answers_in_the_users_names(project, cli, question, best):
    (found,) = json.loads(cli("ask", project / "run", question, "--top", 1, "--json").output)
    assert [found[key] for key in ("head", "relation", "tail", "known")] == best
    assert found["score"] > 0.5


def test_new_answers_leave_out_the_data(project):
    run = rw.load(project / "run")
    assert "young3" not in run.ask(("old3", "grandparent", None), 50, new=True)["tail"].tolist()
    assert run.ask("grandparent(young3, old3)")["score"].item() < 0.1


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("parnet(old1, ?)", "no relation 'parnet'. Did you mean 'parent'?"),
        ("parent(yuong11, ?)", "no entity 'yuong11'. Did you mean 'young11'?"),
        ("parent(?, ?)", "one thing at a time"),
        ("parent old1", "is no question"),
    ],
)
def test_a_bad_question_gets_one_message(project, cli, question, message):
    result = cli("ask", project / "run", question)
    assert result.exit_code == 2
    assert message in result.output


@pytest.mark.parametrize("subject", ["0", "grandparent(old3, young3)"])
def test_explain_shows_a_rule_and_training_facts_that_meet_it(project, cli, families, subject):
    found = json.loads(cli("explain", project / "run", subject, "--json").output)
    assert (found["tail"], found["known"], found["sides"][0]["rank"]) == ("young3", "test", 1)
    reason = found["rules"][0]
    assert "grandparent(X, Y) :-" in reason["rule"]
    assert len(reason["facts"]) == 2
    assert set(map(tuple, reason["facts"])) <= set(families["train"])
    assert reason["rule"] in cli("explain", project / "run", subject).output


def test_predict_scores_triples_answers_questions_and_keeps_strangers(project, cli, tmp_path):
    rows = [("old3", "grandparent", "young3"), ("nobody", "child", "?"), ("007", "child", "?")]
    asked, out = write(tmp_path / "asked.tsv", rows), tmp_path / "out.csv"
    for _ in range(2):
        assert cli("predict", project / "run", "--data", asked, "--out", out).exit_code == 0
    table = read_csv(out)
    assert table["tail"][:3].tolist() == ["young3", "?", ODD]
    assert (len(table), table["score"][1], table["unseen"][1]) == (12, "", "nobody")
    assert f"'{ODD}" in out.read_text()
    assert "exists" in cli("predict", project / "run", "--data", asked, "--out", asked).output


def test_the_folder_repeats_its_run_and_force_spares_other_files(project, cli, tmp_path):
    again = rw.run(project / "run/experiment.yaml", tmp_path / "again")
    assert again.metrics == rw.load(project / "run").metrics
    pd.testing.assert_frame_equal(again.predictions, rw.load(again.path).predictions)
    rerun = "run", project / "link.yaml", "--out", again.path, "--force"
    assert cli(*rerun).exit_code == 0
    (again.path / "notes.txt").write_text("mine")
    assert "'notes.txt', which no run wrote" in cli(*rerun).output


@pytest.mark.parametrize("name", ["facts.csv", "schema.json"])
def test_a_damaged_folder_gets_one_message(project, cli, tmp_path, name):
    run = shutil.copytree(project / "run", tmp_path / "run")
    (run / name).write_text((run / name).read_text().replace("old1", "x").replace("x0", "y"))
    assert "is damaged" in cli("ask", run, "parent(old2, ?)").output


def test_users_names_stay_text_in_files_and_on_the_terminal(families, cli, tmp_path):
    odd = ODD + "\x1b]0;[red]`'\"\\{{1}}"
    renamed = {k: [tuple(odd + name for name in each) for each in v] for k, v in families.items()}
    run = rw.load(link(renamed, out := tmp_path / "run").path)
    page = (out / "report.html").read_text()
    assert "&lt;b&gt;sr" in page
    assert "<b>sr" not in page
    head, relation, tail = renamed["test"][0]
    found = run.predict([(head, relation, "?")], out / "asked.csv")
    assert found["tail"][0] == read_csv(out / "asked.csv")["tail"][0] == tail
    for name in ("facts.csv", "predictions.csv", "asked.csv"):
        cells = pd.read_csv(out / name, dtype=str).fillna("").to_numpy().ravel()
        assert not any(cell.startswith("=") for cell in cells)
    mining = "mine", write(tmp_path / "facts.tsv", renamed["train"]), "--out", tmp_path / "rules"
    for words in (("ask", out, f"{relation}({head}, ?)"), ("explain", out, 0), mining):
        said = cli(*words).output
        assert ("\x1b" in said, "<b>sr</b>)\\x1b]0;[red]" in said) == (False, True)
    assert {rule.head.relation for rule in read_rules(tmp_path / "rules")} == {
        *run.facts["relation"]
    }


def test_a_given_rule_predicts_what_no_fact_shows_and_a_wrong_one_is_dropped(families):
    rules = {"rules": ["child(Y, X) <-> parent(X, Y)."], "train": {"mining": None}}
    metrics = link(families, **rules).metrics
    assert metrics["test"]["link"]["hits_at_1"] == pytest.approx(2 / 3)
    assert metrics["without_rules"]["test"]["link"]["hits_at_1"] == 0
    record = metrics["rules"]["rule_1"]
    assert (record["groundings"], record["without_rules"]["violations"]) == (24, 4)
    wrong = link(families, rules=["[9]: parent(X, Y) -> grandparent(X, Y)."]).metrics
    assert not wrong["training"]["given_rules"]
    assert wrong["test"]["link"]["mrr"] == 1


def test_facts_that_their_reverse_gives_away_are_told_apart_or_hidden(families, capsys):
    data = {**families, "test": [("middle4", "child", "old4"), ("old3", "grandparent", "old7")]}
    run = link(data)
    ranks = run.predictions.loc[1, ["head_rank", "tail_rank"]]
    rest = run.metrics["without_reverses"]["test"]["link"]
    assert (rest["rows"], rest["mrr"]) == (1, pytest.approx((1 / ranks).mean()))
    run.summarize()
    said = f"the reverse of 1 test fact. On the others, the MRR is {rest['mrr']:.3f}."
    assert said in capsys.readouterr().out
    assert ("old4", "parent", "middle4") in set(run.model.facts)
    hidden = link({**data, "reverses": "remove"})
    assert ("old4", "parent", "middle4") not in set(hidden.model.facts)
    assert hidden.settings["data"]["reverses"] == "remove"


@pytest.mark.parametrize(
    ("rule", "note"),
    [
        ("parent(X, Y) -> ~parent(Y, X).", "Your rules had no effect"),
        ("[9]: parent(X, Y) -> grandparent(X, Y).", "Your rules did not help"),
        ("up(X, Y) :- child(X, Y).", "Not predicted, since only your rules have it: 'up'."),
    ],
)
def test_rules_that_change_nothing_are_said_to(families, capsys, rule, note):
    link(families, rules=[rule]).summarize()
    assert note in capsys.readouterr().out


def test_a_mistake_in_the_encoder_gets_a_suggestion(families):
    pytest.importorskip("ruleweave_gnn")
    with pytest.raises(rw.UserError, match=r"model\.encoder: .* Did you mean 'layers'\?$"):
        link(families, model={"encoder": {"name": "rgcn", "layrs": 1}})


def test_without_their_plugins_rules_and_encoders_can_be_checked_but_not_run(families, monkeypatch):
    absent = ("ruleweave-gnn", "ruleweave-ltn")
    others = [each for each in installed().plugins if each.distribution not in absent]
    monkeypatch.setattr(installed(), "plugins", others)
    settings = {"task": "link", "data": families, "model": {"encoder": "rgcn"}}
    settings["rules"] = ["parent(X, Y) -> child(Y, X)."]
    assert [note[-4:] for note in rw.check(settings).missing] == ["/gnn", "/ltn"]
    with pytest.raises(rw.UserError, match=r"(?s)ruleweave-gnn.*ruleweave-ltn"):
        rw.run(settings)


def test_predict_refuses_settings_for_triples_and_no_answers(project):
    run = rw.load(project / "run")
    with pytest.raises(rw.UserError, match="the file of triples itself"):
        run.predict(project / "link.yaml")
    with pytest.raises(rw.UserError, match="at least one answer"):
        run.predict([("old1", "parent", "?")], top=0)


def test_validation_facts_that_were_drawn_are_given_back_but_test_facts_are_not(families):
    run = link({"train": pd.DataFrame(families["train"])})
    # A tenth is 5, and the last fact that is drawn may take its reverse along.
    assert all(run.metrics[split]["link"]["rows"] in (5, 6) for split in ("val", "test"))
    tested = set(run.predictions[["head", "relation", "tail"]].itertuples(False, None))
    assert set(run.model.facts) == set(families["train"]) - tested


def test_with_nothing_held_out_there_is_still_a_whole_folder(families, tmp_path):
    run = rw.load(link({"train": families["train"], "val": 0, "test": 0}, tmp_path / "run").path)
    assert run.metrics["test"] == run.metrics["val"] == {}
    assert run.predictions.empty
    assert run.explain("grandparent(old3, ?)").triple.tail == "young3"


def test_an_open_run_does_not_mix_with_the_one_that_replaced_it(project, families, tmp_path):
    opened = rw.load(out := shutil.copytree(project / "run", tmp_path / "run"))
    data = {"train": families["train"], "val": 0, "test": 0}
    new = rw.run({"task": "link", "data": data, "train": {"use": "rules"}}, out, force=True)
    assert new.report.path == out / "report.html"
    for name in ("facts", "predictions", "model", "report"):
        with pytest.raises(rw.UserError, match="now holds another run"):
            getattr(opened, name)


def test_check_audits_all_the_facts_and_fails_on_a_hard_rule(project, cli):
    rule = "rules=['one [hard]: parent(X, Y) & parent(Z, Y) -> X = Z.']"
    result = cli("check", project / "link.yaml", "--set", rule, "--json")
    assert result.exit_code == 1
    assert json.loads(result.stdout)["rules"]["one"]["violations"] == 2
    assert cli("check", project / "link.yaml").exit_code == 0


@pytest.mark.parametrize(
    ("settings", "messages"),
    [
        (["rules=['[hard]: parent(X, Y) -> ~child(Y, X).']"], ["break this rule at X=old0"]),
        (["rules=['parnet(X, Y) -> child(Y, X).']"], ["Did you mean 'parent'?"]),
        (["data.tst=x", "model=complx", "predict=x"], ["'test'?", "'complex'?", "takes none"]),
        (["data.val=0.7"], ["a share from 0 to under 0.5"]),
        (["data.val=absent.tsv"], ["absent.tsv"]),
        (["rules=null", "train.mining=null"], ["nothing is left to predict"]),
        (["rules=['new(X, Y) :- child(X, Y).']", "train.mining=null"], ["nothing is left to"]),
    ],
)
def test_a_mistake_is_named_and_leaves_no_folder(project, cli, tmp_path, settings, messages):
    words = [word for each in settings for word in ("--set", each)]
    result = cli("run", project / "link.yaml", "--out", tmp_path / "run", *words)
    assert result.exit_code == 2
    assert all(each in result.output for each in messages), result.output
    assert not [*tmp_path.iterdir()]
