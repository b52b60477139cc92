"""Finding the table in a text file: its separator, and its header below any title."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from ruleweave.errors import UserError
from ruleweave.io.text import PADDING
from ruleweave.names import name_key

# The comma is last and loses ties, because it is the one that cells and names often contain.
_SEPARATORS = "\t;|,"
_SAMPLE_LINES = 100
_DECLARED = re.compile(r'"?sep=(.)', re.IGNORECASE)
_COMMENT = re.compile(r"#\s*\S")
_NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]\d+)?")
_DATE = re.compile(r"\d+([-/.])\d+\1\d+([ T]\d+:.*)?")
_BLANK = re.compile(r"\W+|na|n/a|nan|null", re.IGNORECASE)
_YEAR = re.compile(r"(1[789]|2[01])\d\d")
_SERIES = 8
"""So many numbers are not in order by chance."""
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


def given_layout(lines: list[str], names: Sequence[str], origin: str) -> Layout:
    """Lay out a file that has no header. One that starts with some of the `names` has one."""
    found = find_layout(lines, ())
    if set(map(name_key, found.names)) <= set(map(name_key, names)):
        return found
    for mark in dict.fromkeys(found.separator + _SEPARATORS):
        rows = [*_records(lines[:_SAMPLE_LINES], mark).values()]
        if rows and len(_named(rows[0])) <= len(names) <= len(rows[0]):
            return Layout(mark, [*names], 0, _has_commas(rows, mark))
    raise UserError(
        f"{origin}: `columns:` has {len(names)} names, but the first row has another number of "
        "cells. Name each column, or start the file with a header."
    )


def lacks_header(lines: list[str], layout: Layout, keys: Collection[str]) -> bool:
    """Tell whether the row that was taken for the header is data."""
    numbers = [name for name in layout.names if _NUMBER.fullmatch(name)]
    words = {at: w for at, w in enumerate(layout.names) if w and not _NUMBER.fullmatch(w)}
    if len(numbers) > len(words) and len({*numbers}) < len(numbers):
        return True
    if keys and {*map(name_key, keys)} <= {*map(name_key, layout.names)}:
        return False
    if numbers and all(map(_DATE.fullmatch, words.values())):
        return bool(words) or not _could_be_names(numbers)
    if (len(numbers) > 2 and _could_be_names(numbers)) or (not numbers and len(words) < 3):
        return False
    sample = lines[layout.line : layout.line + _SAMPLE_LINES]
    rows = [r for r in _records(sample, layout.separator).values() if _named(r) != layout.names]
    below = {at: {row[at] for row in rows if at < len(row)} - {""} for at in words}
    above_numbers = (at for at, cells in below.items() if all(map(_NUMBER.fullmatch, cells)))
    if any(below[at] and not _BLANK.fullmatch(words[at]) for at in above_numbers):
        return False
    # A class comes again in its column, among others. A ticked box of a survey comes alone.
    classes = sum({word} < below[at] for at, word in words.items())
    return 2 * classes + bool(numbers) > len(words)


def _could_be_names(numbers: list[str]) -> bool:
    """Know years, a count from 0 or 1, and a long series in order, such as of wavelengths."""
    counts = [[str(start + at) for at in range(len(numbers))] for start in (0, 1)]
    if numbers in counts or all(map(_YEAR.fullmatch, numbers)):
        return True
    with suppress(ValueError):
        values = [float(each.replace(",", ".")) for each in numbers]
        return len(values) >= _SERIES and sorted(values) in (values, values[::-1])
    return False


def _try(sample: list[str], separator: str, keys: Collection[str]) -> tuple[list[int], Layout]:
    records = _records(sample, separator)
    if not records:
        return [], Layout(separator, [], 0, commas=False)
    rows = [_named(record) for record in records.values()]
    top = _header_by_shape(rows)
    keyed = _header_by_keys(rows, keys, top)
    top = top if keyed is None else keyed
    names, body = rows[top], list(islice(records.values(), top + 1, None))
    even = 1 + sum(len(_named(row)) <= len(names) <= len(row) for row in body)
    layout = Layout(separator, names, list(records)[top], _has_commas(body, separator))
    if len(names) == 1:
        return [keyed is not None, 0, separator == ","], layout
    return [keyed is not None, even, len(names)], layout


def _has_commas(rows: list[list[str]], separator: str) -> bool:
    cells = (cell for row in rows for cell in row if "," in cell)
    return separator == ";" or any(map(_DECIMAL_COMMA.fullmatch, cells))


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
            # Names may be numbers, such as years, but not all of them, nor below other names.
            numbers = [bool(_NUMBER.fullmatch(cell)) for cell in row]
            is_data = at and (all(numbers) or (any(numbers) and len(rows[at - 1]) >= width))
            return at - 1 if is_data else at
    return 0


def _header_by_keys(rows: list[list[str]], keys: Collection[str], likely: int) -> int | None:
    """Find the row that names the keys, but not a row of data that happens to hold such a word."""
    wanted = {name_key(key) for key in keys}
    found = [at for at, row in enumerate(rows) if wanted and wanted <= set(map(name_key, row))]
    if found and found[0] <= likely:
        return found[0]
    is_names = len(found) == 1 and not any(map(_NUMBER.fullmatch, rows[found[0]]))
    return found[0] if is_names else None
