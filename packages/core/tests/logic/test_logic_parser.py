import re
from pathlib import Path

import pytest

from ruleweave import UserError
from ruleweave.limits import Limits
from ruleweave.logic import parse
from ruleweave.logic import syntax as s
from ruleweave.logic.source import Source

A, B, X = s.Call("a"), s.Call("b"), s.Variable("X")
REFERENCE = Path(__file__).parents[4] / "docs/reference/rules.md"


def formula(text):
    (statement,) = parse(text).statements
    return statement.formula


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("a & ~b", s.And((A, s.Not(B)))),
        ("a | b | a", s.Or((A, B, A))),
        ("a ^ b", s.Xor((A, B))),
        ("a -> b", s.Implies(A, B)),
        ("a <- b", s.Implies(B, A)),
        ("a <-> b", s.Iff(A, B)),
        ("a :- b", s.Clause(A, B)),
        (":- a, b", s.Not(s.And((A, B)))),
        ("0.3::a", s.Chance(s.Constant("0.3"), A)),
        ("atmost 2 X: a", s.Quantified("atmost", (X,), A, 2)),
        ("`Net Income`(X, 007)", s.Call("Net Income", (X, s.Constant("007")))),
        (r'X = "a \"b\" % c."', s.Compare("=", X, s.Constant('a "b" % c.'))),
        ("X < -1.5e3", s.Compare("<", X, s.Constant("-1.5e3"))),
        ("été(Été)", s.Call("été", (s.Variable("Été"),))),
    ],
)
def test_tree(text, tree):
    assert formula(text) == tree


@pytest.mark.parametrize(
    "spellings",
    [
        ("~a", "not a", r"\+a", "¬a"),
        ("a & b", "a and b", "a ∧ b", "a, b"),
        ("a ^ b", "a xor b"),
        ("a | b", "a or b", "a; b", "a ∨ b"),
        ("a -> b", "a → b", "b <- a", "b ← a"),
        ("a <-> b", "a ↔ b"),
        ("X = 1", "X == 1", "X is 1", "X =:= 1", "X = 1."),
        ("X != 1", r"X \= 1", r"X \== 1", r"X =\= 1", "X ≠ 1"),
        ("X <= 1", "X =< 1", "X ≤ 1"),
        ("X >= 1", "X ≥ 1"),
        ('X = "a"', "X = 'a'", "X = “a”"),
        ("forall X: a", "∀X: a"),
        ("exists X: a", "∃X: a"),
        ("a", "a. % note", "# note\na", "/* one\ntwo */ a", "`a`"),
    ],
)
def test_spellings_mean_the_same(spellings):
    assert len({formula(text) for text in spellings}) == 1


@pytest.mark.parametrize(
    ("text", "bracketed"),
    [
        ("a + b * c mod d = e", "(a + (b * c mod d)) = e"),
        ("-a * b = c", "((0 - a) * b) = c"),
        ("~a = b", "~(a = b)"),
        ("~a & b", "(~a) & b"),
        ("a & b ^ c & d", "(a & b) ^ (c & d)"),
        ("a ^ b | c ^ d", "(a ^ b) | (c ^ d)"),
        ("a, b; c", "(a & b) | c"),
        ("a | b -> c | d", "(a | b) -> (c | d)"),
        ("a -> b <-> c <- d", "(a -> b) <-> (c <- d)"),
        ("a :- b <-> c", "a :- (b <-> c)"),
        ("a & exists X, Y: b, c -> d <-> e", "a & (exists X, Y: (((b & c) -> d) <-> e))"),
        ("~forall X: a | b", "~(forall X: (a | b))"),
        ("p(a, b), c", "p(a, b) & c"),
        ("0.3::a; 0.7::b :- c", "((0.3::a) | (0.7::b)) :- c"),
    ],
)
def test_precedence(text, bracketed):
    assert formula(text) == formula(bracketed)


def test_headers():
    theory = parse("a. n: a. [5]: a. n [hard]: a. N[learn]: a. `a b` [.5]: a")
    assert [(each.name, each.weight) for each in theory.statements] == [
        (None, None),
        ("n", None),
        (None, 5.0),
        ("n", "hard"),
        ("N", "learn"),
        ("a b", 0.5),
    ]


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("a -> b -> c", 8, "Add parentheses"),
        ("a -> b <- c", 8, "Add parentheses"),
        ("a <-> b <-> c", 9, "Add parentheses"),
        ("1 < X < 3", 7, "Join the comparisons"),
        ("X<-1", 2, "write '< -'"),
        ("a & .", 5, "expected a formula"),
        ("a b", 3, "a full stop"),
        ("(a", 3, "the end of the text"),
        ("p(a b)", 5, "',' or ')'"),
        ("!a", 1, "Write '~'"),
        ("<http://a> <http://b> 1 .", 6, "A file of triples is data"),
        ("a$", 2, "backticks"),
        ('X = "a', 5, "never closed"),
        ("a /* b", 3, "never closed"),
        ("a /*/", 3, "never closed"),
        ("[0]: a", 2, "positive number"),
        ("[-1]: a", 2, "positive number"),
        ("[1e999]: a", 2, "positive number"),
        ("[herd]: a", 2, "Did you mean 'hard'?"),
        ("[1] a", 5, "':' after"),
        ("atmost X: a", 8, "a count"),
        ("atmost 1.5 X: a", 8, "whole number"),
        ("exists x: a", 8, "starts with a capital"),
        ("Rich -> a", 1, "write 'rich'"),
        ("a + 1", 1, "not true or false"),
        ("(a & b) + 1 = 2", 2, "expected a value"),
        ("0.5::a. [2]: b", 9, "takes no [weights]"),
    ],
)
def test_a_mistake_is_located(text, column, message):
    with pytest.raises(UserError, match=f"^<rules>:1:{column}: .*{re.escape(message)}"):
        parse(text)


def test_a_mistake_is_placed_in_the_file_that_holds_the_text():
    with pytest.raises(UserError) as caught:
        parse(["a.", Source("a.\n\tb -> c -> d.", "x.yaml", first_line=7, first_column=5)])
    assert str(caught.value) == (
        "x.yaml:8:9: '->' cannot be chained. Add parentheses.\n   b -> c -> d.\n          ^^"
    )


@pytest.mark.parametrize(
    "texts",
    [
        [""],
        ["a % no stop", "b # nor here"],
        ["X = 1", "5 < Y", ".5 < Y"],
        ["n [2]: a & % why\n b /* c. */.", ":- a"],
        ['X = "a. % b"', "`c.`"],
    ],
)
def test_the_text_of_a_theory_parses_to_an_equal_theory(texts):
    assert parse(str(theory := parse(texts))) == theory


def test_the_examples_in_the_reference_parse():
    examples = re.findall(r"```prolog\n(.*?)```", REFERENCE.read_text("utf-8"), re.DOTALL)
    assert examples
    for example in examples:
        assert parse(str(theory := parse(example))) == theory


def test_the_nesting_limit_can_be_raised():
    text = "(" * 300 + "a" + ")" * 300
    assert parse(text, Limits(nesting=300)) == parse("a")
    with pytest.raises(UserError, match="too deeply for Python"):
        parse("(" * 20_000 + "a" + ")" * 20_000, Limits(nesting=20_000))
