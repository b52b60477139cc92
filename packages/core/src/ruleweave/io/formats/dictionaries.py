"""The dictionaries with which networkx ends each line of an edge list: `1 2 {'weight': 0.5}`."""

import ast
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pyarrow.compute as pc

from ruleweave.io.formats.lines import Lines
from ruleweave.io.text import Cells, as_cells, distinct, matches

_LINE = r"(?P<ends>[^{]+?)[\s,;|]+(?P<attributes>\{(?:'.*)?\})"
_NUMPY = re.compile(r"(?<=: )np\.\w+\(([^()]*)\)")


def has_dictionaries(lines: Lines) -> bool:
    return bool(matches(lines.text[:1], _LINE).any())


def split_dictionaries(lines: Lines, weight: str | None) -> tuple[Lines, dict[str, Cells]]:
    """Return the lines without their dictionaries, and a column for each key."""
    problem = "does not end with a dictionary of plain values. Mend the line."
    lines.refuse(~matches(lines.text, _LINE), problem)
    ends, attributes = pc.extract_regex(lines.text, f"^{_LINE}$").flatten()
    words, codes = distinct(attributes)
    records = [_dictionary(word) for word in words]
    if None in records:
        lines.refuse(codes == records.index(None), problem)
    known = [record for record in records if record is not None]
    # As in networkx, an edge that has no weight weighs 1.
    defaults = {key: 1 if key == weight else None for record in known for key in record}
    columns = {
        str(key): as_cells([record.get(key, default) for record in known]).take(codes)
        for key, default in defaults.items()
    }
    return replace(lines, text=ends), columns


def _dictionary(text: str) -> dict[Any, Any] | None:
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        if isinstance(value := ast.literal_eval(_NUMPY.sub(r"\1", text)), dict):
            return value
    return None
