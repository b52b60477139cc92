"""`[hard]` in `run` and `predict`, with a task whose probabilities are written in the data."""

import json
from itertools import product
from pathlib import Path

import pandas as pd
import pytest

import ruleweave as rw

SAME = "same [hard]: link(X, Y) & ill(X) -> ill(Y)."


def people(chances, links=(), rules=SAME, edges=None, node=None, **columns):
    """People a, b, c..., each predicted to be ill with the given chance."""
    size, ids = len(chances), [*"abcdefghij"][: len(chances)]
    labels = {"ill": [True] + [False] * (size - 1), "split": ["train"] * size}
    table = pd.DataFrame({"id": ids, "ill_1": chances, **labels, **columns})
    link = pd.DataFrame([[*pair] for pair in links], columns=["source", "target"])
    data = {"nodes": {"person": {"path": table, "id": "id", "split": "split", **(node or {})}}}
    if links:
        data["edges"] = {"link": {"path": link, "messages": False, **(edges or {})}}
    return {"data": data, "predict": ["ill"], "rules": rules}


def test_the_less_sure_end_of_a_link_gives_way_and_is_marked(stated):
    split, ill = ["train", "train", "test", "test"], [True, False, False, False]
    run = stated(people([0.9, 0.4, 0.6, 0.2], ["ab", "cd"], split=split, ill=ill), "out")
    assert Path("out/predictions.csv").read_text() == (
        "id,ill,ill_probability,ill_repaired\n"
        "a,True,0.9,false\nb,True,0.4,true\nc,False,0.6,true\nd,False,0.2,false\n"
    )
    pd.testing.assert_frame_equal(rw.load("out").predictions, run.predictions)
    metrics = json.loads(Path("out/metrics.json").read_text())
    assert metrics["test"]["ill"]["accuracy"] == 1
    assert metrics["repair"]["before"]["test"]["ill"]["accuracy"] == 0.5
    assert metrics["repair"]["changed"] == {"ill": 2}
    assert metrics["rules"]["same"]["violations"] == 0
    assert metrics["rules"]["same"]["before_repair"] == {"satisfaction": 0, "violations": 2}


def test_no_label_takes_part_so_predict_agrees_with_run(stated):
    split = ["train", "train", "val", "test"]
    for ill in product([True], [False], [True, False], [True, False]):
        settings = people([0.9, 0.4, 0.6, 0.2], ["ab", "cd"], split=split, ill=ill)
        run = stated(settings)
        assert run.predictions["ill"].tolist() == [True, True, False, False]
    pd.testing.assert_frame_equal(run.predict(settings["data"]), run.predictions)


def test_a_hierarchy_holds_in_new_data_and_keeps_the_models_confidence(stated, project):
    columns = ["kind_0", "kind_1", "kind_2", "family_0", "family_1"]
    table = pd.DataFrame(0.2, index=range(3), columns=columns)
    table = table.assign(kind=["cat", "dog", "oak"], family=["animal", "animal", "plant"])
    rules = """
        [hard]: kind = cat | kind = dog -> family = animal.
        [hard]: kind = oak -> family = plant.
    """
    stated(
        {"data": {"nodes": {"row": table}}, "predict": ["kind", "family"], "rules": rules}, "out"
    )
    # Oak and plant have 0.4 · 0.7 against 0.5 · 0.3. Cat and animal, 0.8 · 0.4 against 0.1 · 0.6.
    new = pd.DataFrame([[0.5, 0.1, 0.4, 0.3, 0.7], [0.8, 0.1, 0.1, 0.4, 0.6]], columns=columns)
    new.to_csv("new.csv", index=False)
    for _ in range(2):
        assert (
            project.command("predict", "out", "--data", "new.csv", "--out", "p.csv").exit_code == 0
        )
    assert Path("p.csv").read_text() == (
        "id,kind,kind_confidence,kind_repaired,family,family_confidence,family_repaired\n"
        "0,oak,0.4,true,plant,0.7,false\n1,cat,0.8,false,animal,0.4,true\n"
    )


def test_a_conflict_names_its_rules_and_rows_before_training(project, jobs):
    rules = [
        "same [hard]: cites(X, Y) & label(X, C) -> label(Y, C).",
        "small [hard]: x(X) = 8 -> label(X, low).",
        "large [hard]: x(X) = 10 -> label(X, high).",
        "idle [hard]: x(X) = 0 -> label(X, high).",
    ]
    result = project.command("run", "e.yaml", "--out", "out", "--set", f"rules={json.dumps(rules)}")
    assert (result.exit_code, jobs, Path("out").exists()) == (2, [], False)
    assert "satisfy the hard rules 'same', 'small', 'large'." in result.stderr
    assert "same at X=d, Y=e; X=e, Y=f\n  small at X=d\n  large at X=f\n" in result.stderr


def test_predict_refuses_data_that_conflicts_or_lacks_what_a_hard_rule_reads(stated):
    rules = "odd [hard]: link(X, Y) -> (ill(X) ^ ill(Y)). [hard]: link(X, Y) -> X != Y."
    run = stated(people([0.9, 0.8, 0.7], ["ab", "bc"], rules))
    with pytest.raises(rw.UserError, match="odd at X=a, Y=b; X=b, Y=c; X=c, Y=a\n"):
        run.predict(people([0.9, 0.8, 0.7, 0.6], ["ab", "bc", "ca", "cd"])["data"])
    with pytest.raises(rw.UserError, match="the data breaks the hard rule 'rule_2'"):
        run.predict(people([0.9, 0.8], ["aa"])["data"])
    with pytest.raises(rw.UserError, match="'odd' needs the set 'link'"):
        run.predict(pd.DataFrame({"id": ["z"], "ill_1": [0.5]}))


def test_a_hard_rule_about_the_data_is_checked_on_held_out_edges_too(stated):
    def settings(rule):
        found = people([0.9, 0.2], ["ab", "ba"], f"linked [hard]: {rule}", {"split": "part"})
        found["data"]["edges"]["link"]["path"]["part"] = ["train", "test"]
        return found

    stated(settings("person(X) -> exists Y: link(X, Y)."))
    with pytest.raises(rw.UserError, match="the data breaks the hard rule 'linked'"):
        stated(settings("link(X, Y) -> ~link(Y, X)."))


def test_held_out_edges_bind_what_is_written_and_explained_but_not_what_is_scored(stated):
    split, ill = ["train", "train", "test", "test"], [True, False, True, True]
    settings = people([0.9, 0.4, 0.9, 0.4], ["ab", "cd"], split=split, ill=ill)
    link = settings["data"]["edges"]["link"]
    link.update(path=link["path"].assign(part=["train", "test"]), split="part")
    for table, name in ((link, "link.csv"), (settings["data"]["nodes"]["person"], "person.csv")):
        table["path"].to_csv(name, index=False)
        table["path"] = name
    for run in (stated(settings, "out"), rw.load("out")):
        assert run.predictions["ill"].all()
        assert run.metrics["repair"]["changed"] == {"ill": 2}
        assert run.metrics["test"]["ill"]["accuracy"] == 0.5
        assert run.metrics["rules"]["same"]["test"]["violations"] == 1
        why = run.explain("d")
        assert (why.prediction, why.repaired_from) == ("True", "False")
        assert [(rule.name, rule.supporting.count) for rule in why.rules] == [("same", 1)]


def prices(rules):
    table = pd.DataFrame({"price_0": [-1.5, 0.3, 7, 7], "cap": [5, 0.1, 6.123456789, None]})
    data = {"nodes": {"row": table.assign(price=[1.5, 2.5, None, None], ill=[0, 1, 0, 1], ill_1=1)}}
    return {"data": data, "predict": ["price", "ill"], "rules": rules}


def test_numbers_are_clipped_to_bounds_that_hold_as_written(stated):
    stated(prices("[hard]: price >= 0. [hard]: price(X, P) -> cap(X) >= P."), "out")
    found = rw.load("out").predictions
    assert found["price"].tolist() == [0, 0.1, 6.123456789, 7]
    assert found["price_repaired"].tolist() == [True, True, True, False]
    assert "ill_repaired" not in found
    why = rw.load("out").explain(0, data=prices("")["data"])
    assert (why.prediction, why.repaired_from) == (0, -1.5)
    assert [(rule.name, rule.supporting.count) for rule in why.rules] == [("rule_1", 1)]
    assert 0 < stated(prices("[hard]: price > 0.")).predictions["price"][0] < 1e-8
    with pytest.raises(rw.UserError, match="low at X=1\n  high at X=1"):
        stated(prices("low [hard]: price >= 1. high [hard]: price <= cap."))


@pytest.mark.parametrize("rule", ["ill -> price > 3", "2 * price < cap", "price != 0"])
def test_any_other_rule_on_a_number_is_refused_by_name_without_training(stated, jobs, rule):
    with pytest.raises(rw.UserError, match="'odd' cannot be guaranteed"):
        stated(prices(f"odd [hard]: {rule}."))
    assert not jobs


def test_a_column_that_is_known_only_afterwards_cannot_be_relied_on(stated):
    settings = people([0.9, 0.1], rules="[hard]: died -> ill.", died=[True, False])
    settings["data"]["nodes"]["person"]["train_only"] = ["died"]
    with pytest.raises(rw.UserError, match="'died' is `train_only`"):
        stated(settings)


def test_a_symmetric_edge_has_one_answer_for_both_directions(stated):
    # The best matching on a path takes both ends, though the middle edge is the likeliest.
    pairs = {"source": [*"abc"], "target": [*"bcd"], "wed_1": [0.8, 0.9, 0.8], "wed": [1, 0, None]}
    data = {
        "nodes": {"person": {"path": pd.DataFrame({"id": [*"abcd"], "x": range(4)}), "id": "id"}},
        "edges": {"knows": {"path": pd.DataFrame(pairs), "symmetric": True}},
    }
    rule = "[hard]: person(X) -> atmost 1 Y: knows(X, Y) & wed(X, Y)."
    run = stated({"data": data, "predict": ["wed"], "rules": rule}, "out")
    assert run.predictions["wed"].tolist() == [1, 0, 1]
    assert run.metrics["repair"]["changed"] == {"wed": 1}
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert all(
        text in page for text in ("1 of 3 predictions changed", "Predicted wed", "1 from b to c")
    )


def test_a_whole_graph_is_repaired_by_its_parts_and_drawn_as_them(stated):
    atoms = pd.DataFrame({"element": [*"COCC"], "source": range(4), "target": [0, 0, 1, 1]})
    molecules = pd.DataFrame({"alcohol_1": [0.9, 0.8], "alcohol": [True, False]})
    pool = {"path": atoms[["source", "target"]], "from": "atom", "to": "molecule", "pool": True}
    data = {"nodes": {"atom": atoms[["element"]], "molecule": molecules}, "edges": {"part": pool}}
    rule = '[hard]: alcohol(M) -> exists A: part(A, M) & element(A, "O").'
    run = stated({"data": data, "predict": "alcohol", "rules": rule}, "out")
    assert run.predictions["alcohol"].tolist() == [True, False]
    assert "2 of 2 small graphs" in Path("out/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("rule", [SAME, "[hard]: link(X, Y) -> (ill(X) <-> ill(Y))."])
def test_under_time_a_later_prediction_never_changes_an_earlier_one(stated, rule):
    def answers(days):
        settings = people([0.6, 0.01, 0.01], ["ab", "bc"], rule, node={"time": "day"}, day=days)
        return stated(settings).predictions["ill"].tolist()

    assert answers([1, 2, 3]) == [True, True, True]
    assert answers([1, 1, 3]) == [False, False, False]


@pytest.mark.parametrize(
    "rule",
    ["link(X, Y) & ill_1(Y) < 0.5 -> ill(X)", "(exists Y: link(X, Y) & ill_1(Y) < 0.5) -> ill(X)"],
)
def test_under_time_no_rule_may_decide_a_row_by_a_later_one(stated, rule):
    def run(days):
        return stated(
            people([0.6, 0.1], ["ab"], f"[hard]: {rule}.", node={"time": "day"}, day=days)
        )

    run([2, 1])
    with pytest.raises(rw.UserError, match=r"(?s)by a later row.*at X=a"):
        run([1, 2])


def test_an_edge_is_known_by_its_own_id_in_predictions_and_explanations(stated):
    ends = {"ref": ["007", "x"], "source": [0, 1], "target": [1, 2]}
    pairs = pd.DataFrame({**ends, "wed_1": [0.8, 0.3], "wed": [1, 0]})

    def data(table):
        edges = {"knows": {"path": table, "id": "ref", "symmetric": True}}
        return {"nodes": {"person": pd.DataFrame({"x": range(3)})}, "edges": edges}

    run = stated({"data": data(pairs), "predict": ["wed"]}, "out")
    assert rw.load("out").predictions["id"].tolist() == ["007", "x"]
    assert run.predict(data(pairs[::-1]))[["id", "wed"]].to_numpy().tolist() == [
        ["x", 0],
        ["007", 1],
    ]
    assert ((why := run.explain("x")).id, why.ends) == ("x", ["1", "2"])
    with pytest.raises(rw.UserError, match="no row of 'knows' has the id '0'"):
        run.explain(0)
    with pytest.raises(rw.UserError, match="the id 'x' is already used"):
        run.predict(data(pairs.assign(ref="x")))
