"""Experiments and rules as they come from word processors, web pages and other languages."""

import pytest

from ruleweave import UserError
from ruleweave.experiment.document import Document
from ruleweave.logic import parse
from ruleweave.logic.source import Source
from ruleweave.logic.tokens import tokenize


@pytest.fixture
def settings(tmp_path):
    def save_and_read(text):
        (tmp_path / "e.yaml").write_bytes(text.encode())
        return Document.of(tmp_path / "e.yaml").values

    return save_and_read


@pytest.mark.parametrize(
    "text", ["\ufefftrain:\r\n  seed: 1\r\n\x1a", "train:\n\u00a0\u00a0seed:\u00a01"]
)
def test_invisible_characters_do_not_change_an_experiment(settings, text):
    assert settings(text) == {"train": {"seed": 1}}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("\tb: 1", "not tabs"),
        ("```", "Delete any ``` line"),
        ("---", "Delete this `---` line"),
        ("b: \x1b", "YAML forbids"),
        ("b: [“x”]", "curly quotes"),
        ("“b: p -> q.”", "curly quotes"),
        (r'b: "C:\Users"', "Write a path with /"),
        (r'b: "data\01.csv"', "Write a path with /"),
    ],
)
def test_a_yaml_mistake_has_its_line_and_its_cause(settings, line, message):
    with pytest.raises(UserError, match=rf"e\.yaml:2:.*{message}"):
        settings(f"a: 1\n{line}\nc: 1\n")


@pytest.mark.parametrize(
    "text",
    [
        'p(X, "a b") –> n(X) – 1 > 0.',
        "p(X, „a b“) —> n(X) - 1 > 0.",
        "\ufeffp(X,\u200b ”a b”) -> n(X) - 1 > 0.\n\x1a",
    ],
)
def test_a_word_processor_does_not_change_a_rule(text):
    tokens = tokenize(Source(text))
    kinds = "name ( variable , string ) -> name ( variable ) - number > number . end"
    assert " ".join(token.kind for token in tokens) == kinds
    assert tokens[4].text == "a b"


@pytest.mark.parametrize(("line", "advice"), [("b:1", "colon"), ("b: [1", "Close the bracket")])
def test_unfinished_yaml_is_traced_to_its_start(settings, line, advice):
    with pytest.raises(UserError, match=f"starts on line 2.*{advice}"):
        settings(f"a: 1\n{line}\nc: 1\n")


@pytest.mark.parametrize(
    ("sign", "advice"),
    [("=>", "'->'"), ("<=>", "'<->'"), ("&&", "'&'"), ("//", "'%'"), ("\uff06", "the plain '&'")],
)
def test_a_foreign_operator_gets_our_spelling(sign, advice):
    with pytest.raises(UserError, match=f":1:3: unexpected '{sign}'. Write {advice}"):
        parse(f"p {sign} q.")
