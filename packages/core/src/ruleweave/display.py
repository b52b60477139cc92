"""What a terminal and a notebook both show: lines and tables, in which users' text stays text."""

import re
from collections.abc import Callable, Sequence
from pkgutil import resolve_name
from typing import Any, NamedTuple, TypeAlias

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Tabular(NamedTuple):
    """A table whose first `text_columns` hold text, and the others figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1


class Code(str):
    """Lines whose spacing matters, such as rules."""


Part: TypeAlias = str | Tabular
"""A piece of a summary. An empty string is a gap."""


def plain(text: str) -> str:
    """Spell out control characters, which a terminal would obey, and those that reorder text."""
    return _CONTROL.sub(lambda match: repr(match.group())[1:-1], text)


def shown_as(summary: str) -> Callable[[Any], str]:
    """Return a `_repr_html_` from a function of `report.summaries`, imported on first use."""

    def _repr_html_(self: Any) -> str:
        from ruleweave.report.notebook import html

        return html(resolve_name(f"ruleweave.report.summaries:{summary}")(self))

    return _repr_html_
