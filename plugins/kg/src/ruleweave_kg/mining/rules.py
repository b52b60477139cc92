"""A list of Horn rules, and the file that holds it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from ruleweave.display import shown_as
from ruleweave.errors import UserError
from ruleweave.files import read_text
from ruleweave.logic import syntax as s
from ruleweave.logic.parser import parse
from ruleweave.logic.source import Source
from ruleweave_kg.mining.horn import horn_rule
from ruleweave_kg.mining.rule import Counts, Rule

_KEY = "A weight w stands for the confidence 1 - exp(-w)."
_COUNTS = re.compile(
    r"\. +% support (\d+), confidence [\d.]+ of (\d+), PCA [\d.]+ of (\d+)(, sampled)?"
)


@dataclass(frozen=True)
class Rules:
    """Rules in order. Their `str` is a rules file, which `read_rules` reads back.

    Attributes:
        notes: Sentences on how they were found, which head the file.
        interrupted: Whether Ctrl-C ended the search for them.
    """

    rules: tuple[Rule, ...]
    notes: tuple[str, ...] = ()
    interrupted: bool = False

    _repr_html_ = shown_as("text")

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __getitem__(self, at: int) -> Rule:
        return self.rules[at]

    def __repr__(self) -> str:
        return f"Rules({len(self):,} rules)"

    def __str__(self) -> str:
        lines = [f"% {note}" for note in (*self.notes, _KEY)]
        lines += (f"{rule}{_comment(rule.counts)}" for rule in self)
        return "\n".join(lines) + "\n"

    def save(self, path: str | PathLike[str]) -> None:
        """Write the file whole, or leave what was there."""
        if (file := Path(path).resolve()).exists() and not file.is_file():
            raise UserError(f"{path}: cannot write there, as it is no file. Give another name.")
        draft = file.with_name(f".{file.name}.partial")
        try:
            draft.write_text(str(self), encoding="utf-8")
            draft.replace(file)
        except OSError as error:
            with suppress(OSError):
                draft.unlink()
            raise UserError(f"{path}: cannot write the file ({error.strerror}).") from None


def read_rules(source: str | PathLike[str] | s.Theory) -> Rules:
    """Read rule text, a `Path` to it, or a parsed theory, mined or written by hand.

    Raises:
        UserError: If a statement is not a Horn rule over a path.
    """
    if isinstance(source, PathLike):
        source = parse(Source(read_text(Path(source)), str(source)))
    theory = parse(source) if isinstance(source, str) else source
    return Rules(tuple(map(_rule, theory.statements)))


def _rule(statement: s.Statement) -> Rule:
    if (rule := horn_rule(statement)) is None:
        raise statement.span.error(
            "only a path of up to three atoms can predict links, as in "
            'r(X, Y) :- s(X, A), t(Y, A), X != Y or r(X, "c") :- s(X, "d").'
        )
    if found := _COUNTS.match(statement.span.source.text, statement.span.end):
        support, predictions, checkable = map(int, found.groups()[:3])
        return replace(rule, counts=Counts(support, predictions, checkable, bool(found[4])))
    return rule


def _comment(counts: Counts | None) -> str:
    if counts is None:
        return ""
    return (
        f"  % support {counts.support}, confidence {counts.confidence:.3f} of {counts.predictions},"
        f" PCA {counts.pca_confidence:.3f} of {counts.checkable}{', sampled' * counts.sampled}"
    )
