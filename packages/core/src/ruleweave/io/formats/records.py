"""Lines of equally many fields, with no header."""

import csv
import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ruleweave.errors import UserError
from ruleweave.io.formats.lines import Lines
from ruleweave.io.numbers import number_readings
from ruleweave.io.table import Table
from ruleweave.io.text import Cells, Text, as_text, filled, matches

_SPACED_NUMBERS = re.compile(r"\d+ +\d+(\s|$)")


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
        if (faults := wrong[codes]).any():
            row, at = np.unravel_index(faults.argmax(), faults.shape)
            word = words[codes[row, at]].as_py() or ""
            raise UserError(f"{self.lines.where(int(row))}: {word!r} is not a number. Mend it.")
        return np.asarray(values[codes])


def split_lines(lines: Lines, width: int | None = None, separator: str | None = None) -> Records:
    """Split each line into `width` fields: by default, as many as most lines have."""
    separator = separator or find_separator(lines)
    fields = _fields(lines, separator)
    cells, rows = as_text(fields.flatten()), np.asarray(pc.list_parent_indices(fields))
    if separator.isspace() and cells.null_count:  # Columns that are lined up have runs of gaps.
        cells, rows = cells.drop_null(), rows[filled(cells)]
    widths = np.bincount(rows, minlength=len(lines))
    width = width or int(np.bincount(widths, minlength=2)[1:].argmax()) + 1
    if (uneven := widths != width).any():
        lines.refuse(uneven, f"has {widths[uneven][0]:,} field(s), not {width:,}. Mend the line.")
    return Records(lines, cells, width)


def find_separator(lines: Lines) -> str:
    """Return the mark that most lines have, or a space, which stands for any white space."""
    if not len(lines) or _SPACED_NUMBERS.match(lines.text[0].as_py()):
        return " "
    shares = {mark: np.mean(pc.match_substring(lines.text, mark).tolist()) for mark in "\t;|,"}
    # A file that mixes tabs with spaces is split at both.
    return next((m for m, share in shares.items() if share >= (1 if m == "\t" else 0.5)), " ")


def _fields(lines: Lines, separator: str) -> Cells:
    text = pc.utf8_rtrim(lines.text, separator)
    if pc.any(pc.match_substring(text, '"')).as_py():
        lines.refuse(np.asarray(pc.count_substring(text, '"')) % 2 == 1, "has an unclosed quote.")
        text = pc.replace_substring(text, "\t", " ") if separator == " " else text
        rows = (
            next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            for line in text.tolist()
        )
        return pa.array(rows, pa.list_(pa.string()))
    return pc.utf8_split_whitespace(text) if separator == " " else pc.split_pattern(text, separator)
