"""The CSV files that we write: safe to open in a spreadsheet, and read back exactly."""

import csv
from collections.abc import Collection, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ruleweave.errors import UserError
from ruleweave.files import opening
from ruleweave.io.delimited import allow_long_cells
from ruleweave.io.formulas import escape, unescape
from ruleweave.io.text import Text, matches

# More than Python's writer would quote: in some countries a spreadsheet splits at semicolons.
_NEEDS_QUOTES = '(?s)[ \ufeff].*|.*[,;\t|"\r\n].*'


def write_csv(frame: pd.DataFrame, path: str | PathLike[str]) -> None:
    """Write a table as UTF-8, without its index, and with an apostrophe before each formula."""
    header = _fields(pd.Series([str(name) for name in frame.columns])).to_pylist()
    columns = [_fields(cells) for _, cells in frame.items()]
    rows = pc.binary_join_element_wise(*columns, ",").to_pylist()
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        file.writelines((row or '""') + "\n" for row in (",".join(header), *rows))


def read_csv(path: str | PathLike[str]) -> pd.DataFrame:
    """Undo `write_csv`: every cell comes back as its exact text, with '' for a blank."""
    allow_long_cells()
    with opening(Path(path)), Path(path).open(encoding="utf-8-sig", newline="") as file:
        records = list(csv.reader(file))
    if len({len(record) for record in records}) != 1:
        raise UserError(f"{path}: the file is empty or has uneven rows. Write it again.")
    columns = [unescape(pa.array(cells)).to_pylist() for cells in zip(*records, strict=True)]
    frame = pd.DataFrame({at: cells[1:] for at, cells in enumerate(columns)}, dtype=str)
    return frame.set_axis([cells[0] for cells in columns], axis="columns")


def _fields(cells: pd.Series) -> Text:
    text = pa.array(cells.astype(str).fillna("").tolist(), pa.string())
    if not pd.api.types.is_numeric_dtype(cells):
        text = escape(text)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(matches(text, _NEEDS_QUOTES), quoted, text)


def check_replaceable(path: Path, columns: Sequence[str], optional: Collection[str] = ()) -> None:
    """Earlier results, with these columns, may be replaced. Any other file might be the user's."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    with suppress(UserError):
        if [column for column in read_csv(path).columns if column not in optional] == [*columns]:
            return
    raise UserError(
        f"{path} exists. Choose another file, or replace it with --force (`force=True` in Python)."
    )
