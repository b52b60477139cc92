"""Finding the table in a text file: its separator, and its header below any title."""

import csv
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from ruleweave.io.text import PADDING
from ruleweave.names import name_key

# The comma is last and loses ties, because it is the one that cells and names often contain.
_SEPARATORS = "\t;|,"
_SAMPLE_LINES = 200
_DECLARED = re.compile(r'"?sep=(.)', re.IGNORECASE)
_COMMENT = re.compile(r"(#|%|//)\s*\S")
_NUMBER = re.compile(r"-?[\d.,]*\d")
_DECIMAL_COMMA = re.compile(r"-?[\d.]+,(\d\d?|\d{4,})")


@dataclass(frozen=True)
class Layout:
    """How a file's lines make a table.

    Attributes:
        names: The header's cells, less any blank ones at its end.
        line: The number of the header's last line.
        commas: Whether the file may have decimal commas.
    """

    separator: str
    names: list[str]
    line: int
    commas: bool


def find_layout(lines: list[str], keys: Collection[str]) -> Layout:
    """Choose the separator that shows the `keys` columns or, failing that, the most even rows."""
    sample = lines[:_SAMPLE_LINES]
    declared = _DECLARED.match(sample[0]) if sample else None
    if declared:
        sample[0] = ""
    tried = [_try(sample, mark, keys) for mark in (declared[1] if declared else _SEPARATORS)]
    return max(tried, key=lambda scored: scored[0])[1]


def _try(sample: list[str], separator: str, keys: Collection[str]) -> tuple[list[int], Layout]:
    records = _records(sample, separator)
    if not records:
        return [], Layout(separator, [], 0, commas=False)
    rows = [_named(record) for record in records.values()]
    wanted = {name_key(key) for key in keys}
    keyed = (at for at, row in enumerate(rows) if wanted <= set(map(name_key, row)))
    found = next(keyed, None) if wanted else None
    top = _header_by_shape(rows) if found is None else found
    names, body = rows[top], list(islice(records.values(), top + 1, None))
    even = 1 + sum(len(_named(row)) <= len(names) <= len(row) for row in body)
    commas = any(_DECIMAL_COMMA.fullmatch(cell) for row in body for cell in row if "," in cell)
    layout = Layout(separator, names, list(records)[top], commas or separator == ";")
    if len(names) == 1:
        return [found is not None, 0, separator == ","], layout
    return [found is not None, even, len(names)], layout


def _records(sample: list[str], separator: str) -> dict[int, list[str]]:
    """Return the rows that hold something, by the number of their last line."""
    records = {}
    reader = csv.reader(sample, delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):  # The full reading reports it, with its line.
        for record in reader:
            if any(cells := [cell.strip(PADDING) for cell in record]):
                records[reader.line_num] = cells
    return records


def _named(cells: list[str]) -> list[str]:
    return cells[: max(at for at, cell in enumerate(cells) if cell) + 1]


def _header_by_shape(rows: list[list[str]]) -> int:
    """Find the first row that is as full as the table is wide, unless it is already data."""
    widths = Counter(len(row) for row in rows if not _COMMENT.match(row[0]))
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    for at, row in enumerate(rows):
        if len(row) >= width and all(row[1:width]) and not _COMMENT.match(row[0]):
            return at - 1 if at and any(map(_NUMBER.fullmatch, row)) else at
    return 0
