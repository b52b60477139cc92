"""What a notebook and a terminal show."""

import csv
import logging
import sys
from html.parser import HTMLParser
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import ruleweave as rw
from ruleweave.report import notebook

ODD = "=<u>[red]$\\frac$\x1b[2J\u202e"
SPELT = "=<u>[red]$\\frac$\\x1b[2J\\u202e"


class Shown(HTMLParser):
    """The tags and the words of a value in a notebook."""

    def __init__(self, value):
        super().__init__()
        self.tags, self.words = {}, ""
        self.feed(value._repr_html_())

    def handle_starttag(self, tag, attrs):
        self.tags.setdefault(tag, dict(attrs))

    def handle_data(self, data):
        self.words = " ".join([*self.words.split(), *data.split()])


def test_a_graph_shows_its_sets_and_columns(project):
    assert Shown(rw.check("e.yaml").graph).words == (
        "set holds split paper 7 nodes 1 unused, 2 train, 2 val, 2 test "
        "cites 5 edges from paper to paper "
        "set column kind values blank paper x number 0 to 10 0 "
        "paper colour class blue and red 0 paper label class high and low 1"
    )


def test_a_notebook_shows_what_the_commands_print(project):
    Path("r.pl").write_text("0.25::rain. wet :- rain.")
    values = {
        "check e.yaml": lambda: rw.check("e.yaml"),
        "run e.yaml --out run": lambda: rw.load("run"),
        "explain run e": lambda: rw.load("run").explain("e"),
        "infer r.pl": lambda: rw.logic.infer(Path("r.pl")),
    }
    for words, value in values.items():
        printed = project.command(*words.split()).stdout
        assert Shown(value()).words == " ".join(printed.split()) != ""


def test_users_text_stays_text_everywhere(project):
    for old, new in (("e,9", f"{ODD},9"), ("high", ODD), ("label", ODD)):
        project.edit("nodes.csv", old, new)
    project.edit("edges.csv", "e\ne", f"{ODD}\n{ODD}")
    rules = f"`{ODD}`: cites(X, Y) & `{ODD}`(X, C) -> `{ODD}`(Y, C)."
    Path("rules.txt").write_text(rules, encoding="utf-8")
    project.edit("e.yaml", "[label]", r'["=<u>[red]$\\frac$\e[2J\u202e"]')
    project.edit("e.yaml", '\n  - "same: cites(X, Y) & label(X, C) -> label(Y, C)."', " rules.txt")
    for words in (["check", "e.yaml"], ["run", "e.yaml", "--out", "run"], ["explain", "run", ODD]):
        assert SPELT in project.command(*words).stdout
    found, run = rw.check("e.yaml"), rw.load("run")
    values = found, found.graph, found.rules, rw.logic.parse(rules), run, run.explain(ODD)
    for shown in map(Shown, values):
        assert SPELT in shown.words
        assert "u" not in shown.tags
        assert "mathjax_ignore" in shown.tags["div"]["class"]
    assert not any("\x1b" in repr(value) for value in values)
    assert "<u>" not in run.report.html
    with Path("run/predictions.csv").open(encoding="utf-8") as file:
        assert {c[0] for row in csv.reader(file) for c in row if ODD in c} == {"'"}
    assert run.predictions.set_index("id").loc[ODD, ODD] == ODD


def test_a_warning_and_a_notebooks_error_are_plain_text(project, caplog):
    project.command("plugins")
    logging.getLogger("ruleweave").warning("%s", ODD)
    assert caplog.messages == [SPELT]
    assert rw.UserError(ODD)._render_traceback_() == [f"UserError: {SPELT}"]


def test_large_values_show_in_a_few_lines(project):
    table = pd.DataFrame(np.arange(20_000).reshape(200, 100)).add_prefix("x")
    table["name"] = [f"name {row}" for row in range(200)]
    rules = "".join(f"x{column} > 0.\n" for column in range(100))
    found = rw.check({"data": {"nodes": {"row": table}}, "rules": rules})
    graph, theory = found.graph, rw.logic.parse(rules)
    answer = rw.logic.infer("".join(f"0.5::a{n}." for n in range(100)))
    parts = graph.nodes["row"], graph.column("row", "name"), found.schema
    assert all(len(repr(each)) < 200 for each in (found, graph, theory, answer, *parts))
    assert Shown(graph).words.endswith("row x29 number 29 to 19,929 0 and 71 more rows")
    assert Shown(theory).words.endswith("x29 > 0. and 70 more lines")
    assert Shown(answer).words.endswith("and 70 more rows")


def test_the_report_shows_in_a_frame_with_or_without_a_folder(project):
    for run in (rw.run("e.yaml", "run"), rw.load("run"), rw.run("e.yaml")):
        (frame,) = Shown(run.report).tags.values()
        assert frame["srcdoc"] == Path("run/report.html").read_text(encoding="utf-8")
        assert "scripts" not in frame["sandbox"]
    assert "Report:" not in Shown(run).words


def test_many_targets_have_a_row_each_and_one_line_on_repair(stated):
    table = pd.DataFrame({name: [1, 0, 1, 0] for name in "abc"})
    table = table.assign(a_1=[0.9, 0.1, 0.4, 0.1], b_1=[0.9, 0.1, 0.9, 0.1], c_1=0.8)
    rows = {"path": table.assign(split=["train"] * 2 + ["test"] * 2), "split": "split"}
    run = stated(
        {"data": {"nodes": {"row": rows}}, "predict": [*"abc"], "rules": "[hard]: b -> a."}
    )
    words = Shown(run).words
    assert "a 2 100.0% 100.0% 100.0% b 2 100.0% 100.0% 100.0% c 2 50.0% 33.3% 50.0%" in words
    assert words.endswith("repair changed 1 prediction of a.")


def test_one_violation_in_thousands_does_not_round_away():
    found = rw.check(
        {"data": {"nodes": {"row": pd.DataFrame({"x": range(5000)})}}, "rules": "x > 0."}
    )
    assert "5,000 1 0 >99.9%" in Shown(found).words


def test_progress_rewrites_one_line_seldom_and_clears_it(monkeypatch):
    sent, clock = [], iter([0, 0.1, 1, 1, 1.1])
    line = SimpleNamespace(display=lambda bundle, raw: sent.append(bundle["text/plain"]))
    line.update = line.display
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(DisplayHandle=lambda: line))
    monkeypatch.setattr(notebook, "monotonic", lambda: next(clock))
    with pytest.raises(KeyboardInterrupt), notebook.progress("Training", 9, 4) as advance:  # noqa: PT012
        for status in "abc":
            advance(status)
        raise KeyboardInterrupt
    assert sent == ["Training", "Training  6/9  b", ""]
