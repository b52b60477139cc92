"""Splitting rule text into tokens, with one spelling for each operator."""

import re
import unicodedata
from typing import NamedTuple

from ruleweave.logic.source import Source, Span
from ruleweave.names import composed

_SPELLINGS = {
    "~": ("not", "\\+", "¬"),
    "&": ("and", "∧"),
    "^": ("xor",),
    "|": ("or", ";", "∨"),
    "->": ("→", "–>", "—>"),
    "<-": ("←", "<–", "<—"),
    "<->": ("↔", "<–>", "<—>"),
    "=": ("==", "=:=", "is"),
    "!=": ("\\=", "\\==", "=\\=", "≠"),
    "<=": ("=<", "≤"),
    ">=": ("≥",),
    "-": ("−", "–"),
    "forall": ("∀",),
    "exists": ("∃",),
}
_PLAIN = ("atleast", "atmost", "exactly", "mod", ":-", "::", *"<>+*/()[],.:")
_OPERATORS = {operator: operator for operator in (*_SPELLINGS, *_PLAIN)} | {
    spelling: operator for operator, others in _SPELLINGS.items() for spelling in others
}
# What other languages and word processors make of an operator, and what to write instead.
_FOREIGN = {
    **dict.fromkeys(("=>", "==>", "-->", "⇒", "\uf0e0"), "'->'"),
    **dict.fromkeys(("<=>", "⇔"), "'<->'"),
    "&&": "'&'",
    "||": "'|'",
    "<>": "'!='",
    "!": "'~' for \"not\". Prolog's cut is not supported",
    "//": "'%' to start a comment. Integer division is not supported",
    "://": "an address in quotes. A file of triples is data, and holds no rules",
    "```": "the rules alone, with no code fence",
}
_SIGNS = sorted((s for s in (*_OPERATORS, *_FOREIGN) if not s.isalpha()), key=len, reverse=True)
_TOKEN = re.compile(
    rf"""[ \n]?(?:  # Taken here, the usual gap needs no match of its own.
         (?P<space>[\s\u200b\ufeff\x1a]+ | [%\#][^\n\r\v\x85\u2028\u2029]* | /\*(?s:.*?)(?:\*/|\Z))
       | (?P<word>[^\W\d][\w\u0300-\u036f]*)
       | (?P<number>(?:[0-9]+(?:\.[0-9]+)? | (?<![\w)])\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
       | (?P<sign>{"|".join(map(re.escape, _SIGNS))})
       | (?P<string>"(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*' | [“”][^”\n]*” | ‘[^’\n]*’
                   | „[^“”\n]*[“”])
       | (?P<name>`[^`\n]+`)
       | (?P<other>.))""",
    re.VERBOSE,
)


class Token(NamedTuple):
    """`kind` is an operator, or `name`, `variable`, `number`, `string` or `end`."""

    kind: str
    text: str
    span: Span


def tokenize(source: Source) -> list[Token]:
    """Return the tokens of a text, closed by one of kind `end`."""
    tokens = []
    for match in _TOKEN.finditer(source.text):
        kind = match.lastgroup or ""
        text, span = match[kind], Span(source, *match.span(kind))
        if kind == "space":
            if text.startswith("/*") and not text[2:].endswith("*/"):
                raise span.error("this comment is never closed with '*/'.")
            continue
        if text in _OPERATORS:
            kind = _OPERATORS[text]
        elif text in _FOREIGN:
            raise span.error(f"unexpected {text!r}. Write {_FOREIGN[text]}.")
        elif kind == "word":
            kind = "variable" if text[0].isupper() or text[0] == "_" else "name"
        elif kind == "string":
            text = re.sub(r"\\(.)", r"\1", text[1:-1])
        elif kind == "name":
            text = text[1:-1]
        elif kind == "other":
            raise span.error(_stray(text))
        tokens.append(Token(kind, composed(text), span))
    end = tokens[-1].span.end if tokens else 0
    return [*tokens, Token("end", "", Span(source, end, end))]


def _stray(character: str) -> str:
    if character in "\"'`“”„‘":
        return "this quote is never closed."
    if character == "\0":
        return "this is not UTF-8 text, and may be UTF-16. Save it as UTF-8."
    if unicodedata.category(character) in ("Cc", "Cf"):
        return f"unexpected {character!r}, which is invisible. Delete it."
    if (plain := unicodedata.normalize("NFKC", character)) in _OPERATORS:
        return f"unexpected {character!r}. Write the plain {plain!r}."
    return f"unexpected {character!r}. A name with such a character goes in backticks."
