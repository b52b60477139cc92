"""Lines of equally many fields, with no header."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ruleweave.errors import UserError
from ruleweave.io.delimited import allow_long_cells
from ruleweave.io.formats.lines import Lines, read_lines
from ruleweave.io.numbers import number_readings
from ruleweave.io.table import Table
from ruleweave.io.text import Cells, Text, as_text, filled, matches

_BLOCK = 2**15
_SPACED_NUMBERS = re.compile(r"\d+ +\d+(\s|$)")
_SPACED_DECIMAL = r"([^\s,]+\s+){2}[-+]?\d+,\d+"


@dataclass(frozen=True, eq=False)
class Records:
    """The `cells` of some lines, row after row."""

    lines: Lines
    cells: Text
    width: int

    def __len__(self) -> int:
        return len(self.lines)

    def column(self, at: int) -> Text:
        return self.cells.take(np.arange(len(self)) * self.width + at % self.width)

    def table(self, **places: int) -> Table:
        """Name some of the columns."""
        columns = {name: self.column(at) for name, at in places.items()}
        return Table(self.lines.origin, columns, self.lines.numbers)

    def numbers(self, columns: slice = slice(None), blanks: bool = False) -> NDArray[np.float64]:
        """Read some columns as a matrix. With `blanks`, it may hold NaN."""
        # Each spelling is read once: a bag of words has millions of cells, and two spellings.
        encoded = self.cells.dictionary_encode(null_encoding="encode")
        words = encoded.dictionary
        codes = np.asarray(encoded.indices).reshape(len(self), self.width)[:, columns]
        (values,) = number_readings(words, ".", commas=False)
        wrong = np.isnan(values) & ~(blanks & matches(words, "(?i)nan"))
        wrong |= matches(words, r"-?\d+,\d+")  # Such as 1,234, which could be read in two ways.
        if (faults := wrong[codes]).any():
            row, at = np.unravel_index(faults.argmax(), faults.shape)
            word = words[codes[row, at]].as_py() or ""
            raise UserError(
                f"{self.lines.where(int(row))}: {word!r} is not a number such as 1234.5. Mend it."
            )
        return np.asarray(values[codes])


def read_records(path: Path, width: int | None = None) -> Records:
    return split_lines(read_lines(path), width)


def split_lines(lines: Lines, width: int | None = None, separator: str | None = None) -> Records:
    """Split each line into `width` fields: by default, as many as most lines have."""
    if not len(lines):
        raise UserError(f"{lines.origin}: the file is empty. Fetch or export it again.")
    separator = separator or find_separator(lines)
    blocks = (lines[start : start + _BLOCK] for start in range(0, len(lines), _BLOCK))
    parts, counts = zip(*(_cells(block, separator) for block in blocks), strict=True)
    cells, widths = pa.concat_arrays(parts), np.concatenate(counts)
    width = width or int(np.bincount(widths, minlength=2)[1:].argmax()) + 1
    if (uneven := widths != width).any():
        lines.refuse(uneven, f"has {widths[uneven][0]:,} field(s), not {width:,}. Mend the line.")
    return Records(lines, cells, width)


def find_separator(lines: Lines) -> str:
    """Return the mark that most lines have, or a space, which stands for any white space."""
    if not len(lines) or _SPACED_NUMBERS.match(lines.text[0].as_py()):
        return " "
    text = unquoted(lines)
    shares: dict[str, float] = {}
    for mark in "\t;|,":
        if mark == "," and not shares and _has_decimal_commas(lines, text):
            return " "
        if (share := np.asarray(pc.match_substring(text, mark)).mean()) == 1:
            return mark
        if mark != "\t" and share >= 0.5:  # A mix of tabs and spaces is split at both.
            shares[mark] = share
    return max(shares, key=shares.__getitem__, default=" ")


def _has_decimal_commas(lines: Lines, text: Text) -> bool:
    """Tell whether the only commas are in a number after two fields, as in `a b 0,5`."""
    commas = np.asarray(pc.match_substring(text, ","))
    if not commas.any() or not matches(text[int(commas.argmax()) :][:1], _SPACED_DECIMAL).any():
        return False
    if (decimal := matches(text, _SPACED_DECIMAL)).all():
        advice = "Add a header that is parted like the rows, such as 'source target weight'."
        lines.refuse(decimal, f"may have a decimal comma, or a comma between two ids. {advice}")
    return bool((decimal == commas).all())


def unquoted(lines: Lines) -> Text:
    """Return the lines with `_` for each quoted field. A quote within a field may mean inches."""
    if not pc.any(pc.match_substring(lines.text, '"')).as_py():
        return lines.text
    return pc.replace_substring_regex(lines.text, r'(^|[\s,;|])("[^"]*")+', r"\1_")


def _cells(lines: Lines, separator: str) -> tuple[Text, NDArray[np.int64]]:
    """Return the cells of some lines, and how many each line has."""
    fields = _fields(lines, separator)
    cells, rows = as_text(fields.flatten()), np.asarray(pc.list_parent_indices(fields))
    if separator.isspace() and cells.null_count:  # Columns that are lined up have runs of gaps.
        cells, rows = cells.drop_null(), rows[filled(cells)]
    return cells, np.bincount(rows, minlength=len(lines))


def _fields(lines: Lines, separator: str) -> Cells:
    text = pc.utf8_rtrim(lines.text, separator)
    if pc.any(pc.match_substring(text, '"')).as_py():
        lines.refuse(np.asarray(pc.count_substring(text, '"')) % 2 == 1, "has an unclosed quote.")
        text = pc.replace_substring(text, "\t", " ") if separator == " " else text
        allow_long_cells()
        rows = (
            next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            for line in text.tolist()
        )
        return pa.array(rows, pa.list_(pa.string()))
    return pc.utf8_split_whitespace(text) if separator == " " else pc.split_pattern(text, separator)
