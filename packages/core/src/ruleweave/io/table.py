"""Named columns of untyped cells, which know where each row came from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ruleweave.errors import UserError, suggest
from ruleweave.io.text import Cells, Text, as_text, filled
from ruleweave.names import find_name


@dataclass(frozen=True, eq=False)
class Table:
    """The cells of a file or a DataFrame.

    Attributes:
        origin: What messages call the table.
        lines: The line on which each row starts, if the table is a text file.
        commas: Whether the file may have decimal commas.
        blank_lines: Those above its last row that held nothing, and were left out.
    """

    origin: str
    columns: dict[str, Cells]
    lines: NDArray[np.int64] | None = None
    commas: bool = False
    blank_lines: Sequence[int] = ()

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def where(self, row: int) -> str:
        """Name the place of a row, to start a message."""
        if self.lines is None:
            return f"{self.origin}, row {row}"
        return f"{self.origin}:{self.lines[row]}"

    def find(self, name: str, option: str) -> str:
        """Return the table's spelling of a column that the user named under `option`."""
        if (found := find_name(name, self.columns)) is None:
            hint = suggest(name, self.columns)
            raise UserError(f"{self.origin}: no column {name!r} for `{option}:`.{hint}")
        return found

    def text(self, name: str) -> NDArray[Any]:
        """Return a column's cells as written, less their padding, with '' for a blank."""
        return np.array(as_text(self.columns[name]).fill_null(""), object)

    def with_blank_rows(self) -> Self:
        """Put the `blank_lines` back as rows. In a table of one column, each is a blank cell."""
        if self.lines is None or not self.blank_lines:
            return self
        lines = np.union1d(self.lines, self.blank_lines)
        rows = pa.array(np.searchsorted(self.lines, lines), mask=np.isin(lines, self.blank_lines))
        columns = {name: cells.take(rows) for name, cells in self.columns.items()}
        return replace(self, columns=columns, lines=lines, blank_lines=())

    def ids(self, name: str) -> Text:
        """Return a column of ids as the user's text."""
        ids = as_text(self.columns[name])
        if ids.null_count:
            place = self.where(int(filled(ids).argmin()))
            raise UserError(f"{place}: column {name!r} is blank. Give an id, or delete the row.")
        return ids


def by_name(names: Sequence[str], columns: Sequence[Cells], place: str) -> dict[str, Cells]:
    """Pair a header with its columns. `place` is for the message if a name is repeated."""
    for name, count in Counter(names).items():
        if count > 1:
            raise UserError(f"{place}: {count} columns are named {name!r}. Rename all but one.")
    return dict(zip(names, columns, strict=True))
