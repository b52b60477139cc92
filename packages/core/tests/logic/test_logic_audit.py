import os
import re
from contextlib import suppress
from random import Random

import numpy as np
import pandas as pd
import pytest

import ruleweave
from ruleweave import Schema, UserError, logic


def table(**columns):
    return ruleweave.read({"nodes": {"row": {"path": pd.DataFrame(columns)}}})


def outcome(text, graph):
    (found,) = logic.audit(text, graph).values()
    return found.groundings, found.violations, found.skipped


@pytest.mark.parametrize(
    ("text", "groundings", "violations", "skipped"),
    [
        ("cites(X, Y) & topic(X, C) -> topic(Y, C)", 2, 1, 1),
        ("topic(Y, C) :- cites(X, Y), topic(X, C)", 2, 1, 1),
        ('topic(X, "deep  learning") -> open(X)', 1, 0, 1),
        ("open(X) -> year(X) > 2000", 2, 1, 0),
        ("open(X, no) -> topic(X) = ai", 1, 0, 1),
        ("year(X) > 2000 -> exists Y: cites(Y, X) & open(Y)", 2, 1, 1),
        ("paper(X) -> atmost 1 A: wrote(A, X)", 4, 1, 0),
        ("paper(X) -> exactly 1 Y: cites(X, Y)", 4, 1, 0),
        ("paper(X) -> atmost 1 Y: weight(X, Y) > 0", 4, 1, 0),
        ("paper(X) -> ~cites(X, _)", 4, 3, 0),
        ("wrote(ann, X) -> X = a", 1, 0, 0),
        ('day(X) > "2020-12-31" -> open(X)', 2, 1, 0),
        ("cites(X, Y) -> day(Y) - day(X) > 200", 3, 1, 0),
        ("year(X, A), B is A mod 100 -> B < 50", 3, 1, 1),
        ("Old = 2000 & year(X) < Old -> open(X)", 1, 0, 1),
        ("exists V: (V = year(a) + 15 | V < 0) & year(c) != V", 1, 0, 0),
        ("weight(X, Y) > 1.5", 4, 1, 0),
        ("cites(X, Y) -> weight(Y, X) > 0", 3, 3, 0),
        ("cites(X, Y) -> ~weight(Y, X) > 0", 3, 0, 0),
        ("open(X) & open(Y) -> weight(X, Y) > 0", 4, 4, 0),
        ("exists X: open(X) & cites(X, d)", 1, 0, 0),
        ("forall X: open(X)", 4, 2, 0),
        (":- cites(X, Y), cites(Y, Z)", 2, 2, 0),
        ("peer(A, B) :- wrote(A, P), wrote(B, P), A != B. peer(A, B) -> A = ann", 2, 1, 0),
        ("r(X, Y) :- cites(X, Y). r(X, Z) :- r(X, Y), r(Y, Z). r(X, Y) -> open(Y)", 6, 4, 0),
        ("era(X, old) :- year(X) < 2000. era(X, old) -> open(X)", 1, 0, 1),
        ("age(X, A) :- A is 2020 - year(X). age(X, N) & N < 20 -> open(X)", 2, 1, 1),
    ],
)
def test_counts_worked_on_paper(papers, text, groundings, violations, skipped):
    assert outcome(text, papers) == (groundings, violations, skipped)


def test_findings_use_the_names_and_ids_of_the_user(papers):
    found = logic.audit("open(X). same [hard]: cites(X, Y) -> topic(X) = topic(Y).", papers)
    assert [*found] == ["rule_1", "same"]
    assert found["same"].cases() == "X=b, Y=c"
    assert found["same"].summary() == {
        "groundings": 2,
        "satisfaction": 0.5,
        "violations": 1,
        "skipped": 1,
        "weight": "hard",
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[5]: y <- x1 & ~x2.", (2, 1, 0)),
        ("y <-> (x1 ^ x2).", (3, 1, 0)),
        ("y :- p36 = t, p34 = g.", (2, 1, 0)),
        ("box :- p36 = t, p34 = g. box -> y.", (2, 1, 0)),
        ("`Net Income` + 0.1 = 0.3 | net_income > 1", (3, 0, 0)),
        ("1 / (net_income - 2) < 5", (2, 0, 1)),
    ],
)
def test_a_lone_column_of_the_only_table_is_about_each_row(text, expected):
    columns = {"x1": [1, 1, 0], "x2": [0, 0, 0], "y": [1, 0, 0], "Net Income": [0.2, 2, 3]}
    assert outcome(text, table(**columns, p36=[*"tta"], p34=[*"ggc"])) == expected


def test_a_word_that_is_a_column_and_a_class_shows_both_spellings():
    graph = table(colour=["red", "blue"], red=["red", "pink"])
    with pytest.raises(UserError, match=r'Write red\(X\) for the column, or "red" for the value'):
        logic.audit("colour = red", graph)
    assert outcome("colour = red(X)", graph) == outcome('colour = "red"', graph) == (2, 1, 0)


def test_a_blank_cell_is_no_proof_that_nothing_matches():
    graph = table(team=["p", "q", None], boss=[0, 0, 1], vip=[0, None, 0])
    assert outcome("exists X: vip(X)", graph) == (0, 0, 1)
    assert outcome("~boss(X) -> exists Y: boss(Y) & team(Y) = team(X)", graph) == (0, 0, 2)
    led = "led(X) :- boss(X). led(Y) :- led(X), team(X) = team(Y). led(X)."
    assert outcome(led, graph) == (1, 0, 2)


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("cite(X, Y) -> open(X)", 1, "no predicate 'cite'. Did you mean 'cites'?"),
        ("yaer(X) > 1", 1, "no column 'yaer'. Did you mean 'year'?"),
        ("cites(X) -> open(X)", 1, "takes 2 argument(s)"),
        ("topic(X) -> open(X)", 1, "no Boolean column"),
        ("topic(X, 'Deep Lerning')", 10, "Did you mean 'Deep Learning'?"),
        ("open(X, maybe)", 9, "true or false"),
        ("wrote(anne, X) -> open(X)", 7, "Did you mean 'ann'?"),
        ("year(X) > 3000 & cites(X, e) -> open(X)", 27, "has no id 'e'"),
        ("wrote(X, Y) -> open(X)", 21, "used at two types"),
        ("wrote(X, X)", 10, "used at two types"),
        ("topic(X, C) -> year(X, C)", 16, "two types"),
        ("topic(X) < 3", 1, "needs numbers"),
        ("topic(X) + 1 = 3", 1, "needs numbers"),
        ("day(X) > 2020", 10, "expected a date"),
        ("year(X) > Limit", 11, "nothing says what Limit ranges over"),
        ("open(X) -> N = year(X) + 1", 12, "N could be any number"),
        ("true", 1, "does not depend on the data"),
        ("n: open(X). n: open(X)", 13, "already a rule named 'n'"),
        ("opn(X) :- year(X) > 1", 1, "Did you mean 'open'?"),
        ("[2]: old(X) :- year(X) < 1", 6, "takes no weight"),
        ("old(X) :- yaer(X) < 1", 11, "Did you mean 'year'?"),
        ("old(X) :- open(X). old(X, Y)", 20, "defined with 1 argument(s), not 2"),
        ("p(X) :- paper(X), ~p(X). p(X)", 20, "its own negation"),
        ("p(X) :- p(X). p(X)", 1, "must give them all from the data"),
        ("era(X, old) :- open(X). open(X) -> era(X, olde)", 43, "Did you mean 'old'?"),
        ("P::open(X)", 1, "ProbLog"),
        ("0.5::open(X)", 1, "ProbLog"),
    ],
)
def test_a_mistake_is_located_and_never_an_empty_rule(papers, text, column, message):
    with pytest.raises(UserError, match=f"^<rules>:1:{column}: .*{re.escape(message)}"):
        logic.audit(text, papers)


def test_carets_mark_the_misspelt_name(papers):
    with pytest.raises(UserError) as caught:
        logic.audit("open(X).\nh: cite(X, Y) -> open(Y).", papers)
    assert str(caught.value).splitlines()[1:] == ["  h: cite(X, Y) -> open(Y).", "     ^^^^"]


def test_recursion_cannot_use_a_target(papers):
    theory = logic.parse("p(X) :- open(X). p(Y) :- p(X), cites(X, Y). p(X).")
    with pytest.raises(UserError, match="cannot use the target 'open'"):
        logic.typecheck(theory, Schema.of(papers, ["open"]))


SOUND = (
    "h [2]: cites(X, Y) & topic(X, C) -> topic(Y, C).",
    "year(X) < 2000 -> exists Y: cites(Y, X) & ~open(Y) | weight(X, Y) > 1.",
    "paper(X) -> atmost 1 A, Y: wrote(A, X) ^ cites(_, Y) <-> open(a).",
    "year(X, A), B is A mod 7 -> year(Y) / B >= -weight(X, Y).",
    "r(X, Y) :- cites(X, Y). r(X, Z) :- r(X, Y), cites(Y, Z). r(X, b) -> topic(X, ai).",
    "e(X, N) :- year(X, N), N > 1. e(X, 3) :- open(X). e(X, V) -> forall C: topic(X) != C.",
    "q :- open(_), true. q -> day(X) > '2020-01-01' & exactly 1 C: topic(X, C).",
)


def test_garbled_rules_raise_nothing_but_user_errors(papers, semantics):
    random, schema = Random(0), Schema.of(papers, ["topic", {"name": "year", "type": "number"}])
    rules = [re.findall(r"'.*?'|\w+\(.*?\)|\w+|[-<>=:!]+|\S", text) for text in SOUND]
    rules += [re.findall(r"'.*?'|\w+|[-<>=:!]+|\S", text) for text in SOUND]
    words = [word for rule in rules for word in rule] + ["false", "::", "0", "1e999", '""']
    predictions = {t.key: np.full((4, t.width), 1 / t.width) for t in schema.targets}
    for _ in range(int(os.environ.get("RULEWEAVE_EXAMPLES", 3000))):
        rule = [*random.choice(rules)]
        for _ in range(random.randint(1, 2)):
            place = random.randrange(len(rule))
            rule[place : place + random.randint(0, 1)] = random.choices(
                words, k=random.choice([0, 1, 1])
            )
        with suppress(UserError):
            logic.audit(theory := logic.parse(" ".join(rule)), papers)
            assert logic.parse(str(theory)) == theory
            program, chosen = logic.typecheck(theory, schema), random.choice(semantics)
            for each in logic.ground(program, logic.compile_program(program, chosen.exact), papers):
                truths = logic.truth(each.circuit, chosen, predictions, each.arrays)
                assert truths.shape == (each.groundings,)
                assert ((truths > -1e-6) & (truths < 1 + 1e-6)).all()
