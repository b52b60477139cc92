"""Whatever the text, the result is right or the error is ours and has a place."""

import math
import os
import re
import unicodedata
from contextlib import contextmanager
from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ruleweave as rw
from ruleweave import Schema, UserError, logic
from ruleweave.limits import Limits

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

EXAMPLES = int(os.environ.get("RULEWEAVE_EXAMPLES", 1000))
SOUND = (
    "0.5::a(1); 0.3::a(2). b(X) :- a(X), \\+ c. 0.1::c. evidence(c, false). query(b(_)).",
    "n(0). n(Y) :- n(X), X < 3, Y is X + 1. P::c(X) :- n(X), P is 1 / (X + 1). query(c(2)).",
    "m(a, b). [0.7]: k(X, Y) :- m(Y, X), X != a. [2]: k(X, X) :- m(X, _). query(k(_, _)).",
    "a :- b. b :- a ; c. [2]: a ^ d. [1e300]: ~c | d. p(x) <-> (d -> a).",
)


@contextmanager
def located():
    try:
        yield
    except UserError as error:
        if not re.match(r"<rules>(:\d+:\d+: .*\n  .|: there are no rules)", str(error)):
            raise


def test_garbled_programs_give_probabilities_or_a_located_error():
    random, answered = Random(0), 0
    texts = [re.findall(r"\w+\([^()]*\)|[\d.e]+\d|\w+|[-<>=:!\\+]+|\S", text) for text in SOUND]
    words = [word for text in texts for word in text] + ["fail", "1e999", "between(1, 3, X)", "0"]
    for _ in range(EXAMPLES):
        text = [*random.choice(texts)]
        place = random.randrange(len(text))
        text[place : place + random.randint(0, 1)] = random.choices(words, k=random.randint(0, 1))
        with located():
            found = logic.infer(" ".join(text), limits=Limits(steps=200, nodes=1000))
            assert all(0 <= chance <= 1 for chance in found.marginals.values())
            answered += 1
    assert answered > EXAMPLES / 10


@settings(max_examples=EXAMPLES // 10, derandomize=True, deadline=None, database=None)
@given(st.text("aX1_ .,:-()[]\"'`“”\\%/*\n\r\0\u0301\u00a0²٣∀"))
def test_any_characters_parse_or_give_a_located_error(text):
    with located():
        assert logic.parse(str(theory := logic.parse(text))) == theory


CLEAN = '% Café.\n0.25::café("Zoë").\nouvert(É) :- café(É).\nquery(ouvert("Zoë")).\n'


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\u2028"),
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace('"Zoë"', "“Zoë”"),
        *(CLEAN.replace(each, unicodedata.normalize("NFD", each), 1) for each in ("fé(", "ë", "É")),
    ],
)
def test_rules_as_editors_save_them_give_the_clean_answer(saved, tmp_path):
    (path := tmp_path / "r.pl").write_bytes(saved.encode())
    for rules in (path, saved):
        assert logic.infer(rules).marginals == {"ouvert('Zoë')": pytest.approx(0.25)}


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_another_encoding_is_named_as_the_cause(encoding, tmp_path):
    (path := tmp_path / "r.pl").write_text("café." if encoding == "cp1252" else "a.", encoding)
    with pytest.raises(UserError, match=r"r\.pl.*not UTF-8 text"):
        logic.infer(path)


def test_an_invisible_character_is_named_as_the_cause():
    with pytest.raises(UserError, match=r"1:3: unexpected '\\xad', which is invisible"):
        logic.parse("ra\u00adin.")


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_an_id_is_found_however_its_accent_is_stored(form):
    people = pd.DataFrame({"id": [unicodedata.normalize(form, "zoë"), "al"], "tall": [1, 0]})
    graph = rw.read({"nodes": {"person": {"path": people, "id": "id"}}})
    for name in ("zo\u00eb", "zoe\u0308"):
        assert logic.audit(f"r: tall({name})", graph)["r"].holds.tolist() == [True]
        found = logic.infer("0.5::seen(X) :- tall(X).", facts=graph, queries=[f"seen({name})"])
        assert found.marginals == {"seen(zo\u00eb)": 0.5}


def truths(text, papers, semantics):
    schema = Schema.of(papers, ["open", "topic", {"name": "year", "type": "number"}])
    program = logic.typecheck(logic.parse(text), schema)
    (found,) = logic.ground(program, logic.compile_program(program, semantics.exact), papers)
    even = {t.key: np.full((4, t.width), 1 / t.width) for t in schema.targets}
    return logic.truth(found.circuit, semantics, even, found.arrays).tolist()


@pytest.mark.parametrize("scope", ["Y: cites(X, Y) & open(Y)", "C: topic(X, C)"])
@pytest.mark.parametrize(("word", "truth"), [("atmost", 1), ("atleast", 0), ("exactly", 0)])
def test_a_count_beyond_any_group_costs_nothing(papers, semantics, scope, word, truth):
    text = f"paper(X) -> {word} 999999999999 {scope}"
    assert truths(text, papers, semantics.product) == [truth] * 4


def test_numbers_near_the_largest_float_compare_rightly(papers, semantics):
    text = "open(X) -> 1e308 + 0 < 1.1e308 - 1 & 1e308 < 1.7e308 - 1 & -1e308 != 1e308"
    assert logic.audit(text, papers)["rule_1"].holds.tolist() == [True, True]
    assert all(map(math.isfinite, truths("year(X) / 1e39 < 1", papers, semantics.product)))


def test_a_variable_may_equal_a_number_with_a_word_processors_minus(papers):
    assert logic.audit("N = –1 & open(X) -> year(X) > N", papers)["rule_1"].violations == 0


@pytest.mark.parametrize(
    "text",
    [
        "A0 = year(X) & "
        + " & ".join(f"A{n + 1} = A{n} + A{n}" for n in range(40))
        + " -> A40 > 0",
        "".join(f"d{n + 1}(V) :- d{n}(V + V). " for n in range(40))
        + "d0(V) :- V > 0. d40(year(X))",
    ],
    ids=["values", "arguments"],
)
def test_a_term_that_doubles_at_each_step_is_measured_first(papers, text):
    with pytest.raises(UserError, match=r"has \d(,\d{3}){4} operands.*limits\.nodes"):
        logic.audit(text, papers)


def test_negations_count_as_steps():
    body = ", ".join([r"(\+ a ; \+ a)"] * 12)
    with pytest.raises(UserError, match=r"limits\.steps"):
        logic.infer(f"0.5::a. b :- {body}. query(b).", limits=Limits(steps=1000))


def test_a_query_left_in_a_body_is_pointed_at():
    with pytest.raises(UserError, match=r"^<rules>:1:26: "):
        logic.infer("m(a). [1]: k(X) :- m(X), query(k(_)).")
