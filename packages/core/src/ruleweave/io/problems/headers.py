"""Files of coordinates as programs write them, often with no header or with spaces between."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ruleweave.errors import UserError
from ruleweave.io.delimited import allow_long_cells, read_body
from ruleweave.io.layout import Layout, find_layout
from ruleweave.io.numbers import NEARLY_NUMBER, number_readings
from ruleweave.io.problems.naming import find_axes
from ruleweave.io.table import Table
from ruleweave.io.text import matches

_NUMBER = rf"{NEARLY_NUMBER}|[-+]?[\d.]+([eE][-+]?\d+)?"
_COMMENTED_HEADER = re.compile(r"#.*\b([xy]\W+[xy](\W+z)?|(lat|lo?n)\w*\W+(lat|lo?n)\w*)\s*$", re.I)
_MOST_TITLES, _SAMPLE_LINES = 20, 100


def read_points(lines: list[str], origin: str) -> Table:
    """Read the table, naming the columns that the file does not."""
    allow_long_cells()
    if lines and _COMMENTED_HEADER.match(lines[0]):  # As NumPy writes one.
        lines = [lines[0].lstrip("# "), *lines[1:]]
    tried = (_layout(lines, top) for top in range(min(len(lines), _MOST_TITLES)))
    first = _layout(lines, 0)
    layout = next((each for each in tried if find_axes(each.names) or _is_row(each)), first)
    has_header = len(first.names) > 1 and not _is_row(first)
    if has_header and not find_axes(layout.names) and _stray_line(lines, layout):
        layout = first  # Its columns have other names, which the caller knows or reports.
    if layout.separator == " ":
        lines, layout = _tabbed(lines), replace(layout, separator="\t")
    if _is_row(layout) and not find_axes(layout.names):
        return _headless(lines, origin, layout)
    if layout.names[:1] == [""]:  # The index that pandas and R write.
        layout = replace(layout, names=["index", *layout.names[1:]])
    return read_body(lines, origin, layout)


def _layout(lines: list[str], top: int) -> Layout:
    """Find the table below the first `top` lines. The separator " " stands for any spaces."""
    sample = ["\n"] * top + lines[top:_SAMPLE_LINES]
    if len((layout := find_layout(sample, ())).names) < 2:
        return replace(find_layout(_tabbed(sample), ()), separator=" ")
    if layout.separator == "," and (mark := re.search(r"\d([;\t])-?\d", ",".join(layout.names))):
        # With no header to tell, decimal commas outnumber the separators.
        layout = find_layout([f"sep={mark[1]}\n", *sample], ())
        return replace(layout, line=layout.line - 1)
    return layout


def _tabbed(lines: list[str]) -> list[str]:
    return ["\t".join(line.split()) + "\n" for line in lines]


def _is_row(layout: Layout) -> bool:
    """Tell whether what was taken for the header is a city."""
    names = layout.names
    return len(names) > 1 and bool(names[0]) and all(map(_is_number, names[-2:]))


def _is_number(cell: str) -> bool:
    return bool(matches(pa.array([cell]), _NUMBER)[0])


def _stray_line(lines: list[str], layout: Layout) -> int | None:
    """Find a line above the first city that is no comment, title or count of the cities."""
    count = sum(bool(line.strip()) for line in lines[layout.line - 1 :])
    for number, line in enumerate(map(str.strip, lines[: max(layout.line - 1, 0)]), 1):
        cells = [cell for cell in map(str.strip, line.split(layout.separator)) if cell]
        is_title = len(cells) < 2 and not any(map(_is_number, cells))
        if not (is_title or line.startswith("#") or line == str(count)):
            return number
    return None


def _headless(lines: list[str], origin: str, layout: Layout) -> Table:
    """Read x and y, after an id if a first column holds words or counts the rows."""
    stray = _stray_line(lines, layout)
    doubt = UserError(
        f"{origin}:{stray or layout.line}: it is not clear what the columns are. "
        "Start the file with a header such as x,y or id,latitude,longitude."
    )
    # pandas writes 0,1 as a header.
    if stray or len(layout.names) > 3 or layout.names == [*map(str, range(len(layout.names)))]:
        raise doubt
    names = ["id", "x", "y"][-len(layout.names) :]
    table = read_body(lines, origin, replace(layout, names=names, line=layout.line - 1))
    if "id" in names and matches(table.columns["id"], _NUMBER).all():
        counts = number_readings(table.columns["id"], ".", False)[0]
        if not np.array_equal(counts, np.arange(len(table)) + (counts[0] == 1)):
            raise doubt
    return table
