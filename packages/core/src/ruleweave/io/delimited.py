"""Reading CSV and its kin as users save or type them."""

import csv
import re
from array import array
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from io import BytesIO, TextIOWrapper
from itertools import islice
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from ruleweave.errors import UserError
from ruleweave.io.formulas import unescape
from ruleweave.io.layout import Layout, find_layout, given_layout, lacks_header
from ruleweave.io.numbers import number_readings
from ruleweave.io.table import Table, by_name
from ruleweave.io.text import PADDING, Text, as_text, filled

_DECODED_LINES = 1000
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?", re.IGNORECASE)
_Body = tuple[list[Text], NDArray[np.int64]]
"""The columns below the header, and the line on which each row starts."""


def read_delimited(
    file: IO[bytes], origin: str, keys: Collection[str], names: Sequence[str] = ()
) -> Table:
    """Read the table in a file. Its header should have the `keys`, or `names` stand for it."""
    allow_long_cells()
    lines = [*_lines(b"".join(islice(file, _DECODED_LINES)), "utf-8-sig")]
    layout = given_layout(lines, names, origin) if names else find_layout(lines, keys)
    if not names and lacks_header(lines, layout, keys):
        raise UserError(
            f"{origin}:{layout.line}: the first row looks like data, not names. Add a header, or "
            "name the columns under `columns:`. If it is the header, repeat its names there."
        )
    return read_body(lines, origin, layout, file.read())


def read_body(lines: list[str], origin: str, layout: Layout, rest: bytes = b"") -> Table:
    """Read the rows below the layout's line, which is 0 if the file starts with them.

    `rest` follows the lines. Millions of Python's strings would take several times its room.
    """
    if not layout.names:
        return Table(origin, {})
    columns, starts = _split(
        b"".join([*map(str.encode, lines[layout.line :]), rest]), layout, origin
    )
    for at, cells in enumerate(columns):
        columns[at] = unescape(as_text(cells))
    used = np.any([filled(cells) for cells in columns], axis=0)
    blank_lines = starts[~used & (starts < starts[used].max(initial=0))].tolist()
    if not used.all():
        columns, starts = [cells.filter(used) for cells in columns], starts[used]
    named = _named(columns, layout, f"{origin}:{layout.line}")
    table = Table(origin, named, starts, layout.commas, blank_lines)
    _refuse_second_header(table)
    _refuse_footnote(table)
    return _without_total(table)


def allow_long_cells() -> None:
    """Lift the limit of Python's reader, which can only be set for the whole process."""
    csv.field_size_limit(2**31 - 1)


def _lines(content: bytes, encoding: str = "utf-8") -> Iterable[str]:
    return TextIOWrapper(BytesIO(content), encoding, newline="")


def _split(body: bytes, layout: Layout, origin: str) -> _Body:
    return _split_plain(body, layout) or _split_any(_lines(body), layout, origin)


def _split_plain(body: bytes, layout: Layout) -> _Body | None:
    """Let Arrow, which is several times faster, split even rows that have no quotes."""
    if b'"' in body or not layout.separator.isascii():
        return None
    names = [str(at) for at in range(len(layout.names))]
    with suppress(pa.ArrowInvalid):
        table = pa.csv.read_csv(
            pa.BufferReader(body),
            pa.csv.ReadOptions(column_names=names),
            pa.csv.ParseOptions(delimiter=layout.separator, ignore_empty_lines=False),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        columns = [cells.combine_chunks() for cells in table.columns]
        return columns, layout.line + 1 + np.arange(len(table))
    return None


def _split_any(lines: Iterable[str], layout: Layout, origin: str) -> _Body:
    width = len(layout.names)
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True, strict=True)
    chunks, cells, starts = [], list[str](), array("q")
    line = layout.line + 1
    try:
        for record in reader:
            if len(record) >= width and not "".join(record[width:]).strip(PADDING):
                cells += record[:width]
                starts.append(line)
            elif "".join(record).strip(PADDING):
                raise UserError(f"{origin}:{line}: {_ragged(record, layout)}")
            if len(cells) > 100_000:  # Python's strings take several times the room of Arrow's.
                chunks.append(pa.array(cells, pa.string()))
                cells = []
            line = layout.line + reader.line_num + 1
    except csv.Error:
        raise UserError(
            f"{origin}:{line}: a quoted cell does not end with a quote just before the next "
            'separator. Close it, and write a quote inside it as "".'
        ) from None
    flat = pa.concat_arrays([*chunks, pa.array(cells, pa.string())])
    columns = [flat.take(np.arange(at, len(flat), width)) for at in range(width)]
    return columns, np.array(starts, np.int64)


def _ragged(record: list[str], layout: Layout) -> str:
    width, mark = len(layout.names), layout.separator
    fix = (
        f"Put quotes round a cell that contains {mark!r}, or name the extra column."
        if len(record) > width
        else f"Add a {mark!r} for each blank cell, or delete the line if it is not data."
    )
    model = f"the header on line {layout.line}" if layout.line else "the first row"
    return f"{model} has {width} columns, but {mark.join(record)[:60]!r} has {len(record)}. {fix}"


def _named(columns: list[Text], layout: Layout, place: str) -> dict[str, Text]:
    """Name the columns. An unnamed first one is the row index that pandas and R write."""
    names = unescape(pa.array(layout.names)).to_pylist()
    for at, cells in enumerate(columns):
        if at and not names[at] and filled(cells).any():
            raise UserError(f"{place}: column {at + 1} has values but no name. Give it one.")
    kept = [at for at, name in enumerate(names) if name]
    return by_name([names[at] for at in kept], [columns[at] for at in kept], place)


def _refuse_second_header(table: Table) -> None:
    same = [pc.equal(cells, name).fill_null(False) for name, cells in table.columns.items()]
    if len(same) > 1 and (repeats := np.all(same, axis=0)).any():
        raise UserError(f"{table.where(int(repeats.argmax()))}: the header is repeated. Delete it.")


def _refuse_footnote(table: Table) -> None:
    """A spreadsheet pads a note below its table with separators, so that it looks like a row."""
    if len(table.columns) < 3 or table.lines is None or not table.blank_lines:
        return
    top = int(np.searchsorted(table.lines, table.blank_lines[-1]))
    first, *others = (cells[top:] for cells in table.columns.values())
    words = first[0].as_py() or ""
    if top and " " in words and all(cells.null_count == len(cells) for cells in others):
        raise UserError(
            f"{table.where(top)}: {words[:40]!r} looks like a note below the table. Delete it or, "
            "if it is data, the empty row above it."
        )


def _without_total(table: Table) -> Table:
    """Drop a last row of sums. It holds the word Total, which no row above does, and numbers."""
    ends = [cells for cells in table.columns.values() if len(cells) > 1 and cells[-1].is_valid]
    if not ends or not _TOTAL.fullmatch(word := ends[0][-1].as_py()):
        return table
    figures = [number_readings(cells, None, table.commas) for cells in ends[1:]]
    is_numeric = all(any(np.isfinite(way[-1]) for way in ways) for ways in figures)
    if not is_numeric or pc.index(ends[0], word).as_py() < len(table) - 1:
        return table
    if not any(_adds_up(way) for ways in figures for way in ways):
        raise UserError(
            f"{table.where(len(table) - 1)}: the row {word!r} looks like a total, but its numbers "
            "do not show that it is one. Delete it or, if it is data, move it up."
        )
    return replace(table, columns={name: cells[:-1] for name, cells in table.columns.items()})


def _adds_up(values: NDArray[np.float64]) -> bool:
    """A sum of 0 or 1 proves nothing: a column of labels can have it by chance."""
    return values[-1] not in (0, 1) and bool(np.isclose(np.nansum(values[:-1]), values[-1]))
