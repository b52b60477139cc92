"""Finding the cells of Sudoku puzzles among the titles, borders and other columns of a file."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ruleweave.io.problems.contents import Content
from ruleweave.io.problems.tokens import without_comments

_BORDER = re.compile(r" *+(//.*|```\w*)?|(?=.*(---|===|─|━|═))[\W_]*")
_DASHED, _DASHES = re.compile(r"\d-|-\d"), re.compile(r" *+-+ *")
_CAPTION = re.compile(r"(?!.*[\d.]{16})\W*(GRID|PUZZLE|SUDOKU)\b.{0,30}")
_WORD = re.compile(r"(?!XXX)[A-Z]{3}")
_DATA = re.compile(r"\w{30}|\.{2}|\.\w*\.\w*\.|0000|(^|[,;\t])\d[,;\t]")
_FIELD = re.compile(r"[\w.*?·-]{16,}")
_PIPED = re.compile(r" *+(\| *+(\d\d|[^ |])? *+){6,}\| *")
_FRACTION = re.compile(r"(?<![\w.])(\d\d?)\.0+(E\+00)?(?![\w.])")
_SPREADSHEET_ERROR = re.compile(rb"^#(N/A|[A-Z/0]+[!?])(?=[,;\t]|$)", re.M)
_NOTHING = re.compile(r"\b(NONE|NULL|NAN)\b")
_GAP = '[ "]*+(NONE|NULL|NAN|N/?A|[-?])?[ "]*+'


class Row(NamedTuple):
    """The cells on a line, in capitals: a whole puzzle, or one row of a grid."""

    line: int
    cells: Sequence[str]


def read_rows(content: Content) -> list[Row]:
    """Return the lines that hold cells. One of separators alone may be a row of blanks."""
    if error := _SPREADSHEET_ERROR.search(written := content.text()):
        number = written.count(b"\n", 0, error.start()) + 1
        content.refuse(f"{error[0].decode()!r} is a spreadsheet's error. Mend the cell.", number)
    text = without_comments(written, b"#").decode(errors="replace").upper()
    _check_columns(content, text)
    rows: list[Row] = []
    begun, dashed = False, bool(_DASHED.search(text))
    for number, line in enumerate(text.split("\n"), 1):
        title = not begun and _WORD.search(line) and not _DATA.search(line)
        if dashed and _DASHES.fullmatch(line):
            rows.append(Row(number, [""] * line.count("-")))
        elif not (title or _BORDER.fullmatch(line) or _CAPTION.fullmatch(line)):
            rows.append(Row(number, _cells(line)))
            begun = begun or any(rows[-1].cells)
    _check_gaps(content, text.split("\n"), rows)
    widths = {len(row.cells) for row in rows if any(row.cells)}
    rows = [row for row in rows if row.cells and not (dashed and len(row.cells) not in widths)]
    return _without_margins(rows) if rows else rows


def _check_columns(content: Content, text: str) -> None:
    """Refuse a row whose puzzle is missing, since its solution would be read in its place."""
    lines = [_FIELD.findall(line) for line in text.split("\n")]
    most = max(map(len, lines))
    for number, fields in enumerate(lines, 1):
        if 0 < len(fields) < most and all(re.fullmatch("[1-9]+", each) for each in fields):
            content.refuse("the line has a solution, but no puzzle. Mend or delete it.", number)


def _check_gaps(content: Content, lines: list[str], rows: list[Row]) -> None:
    """Refuse a table's row with no puzzle, which would pass for a title and renumber the rest."""
    first = next((row for row in rows if isinstance(row.cells, str) and len(row.cells) > 15), None)
    if first is None:
        return
    mark = re.search("[,;\t|]", lines[first.line - 1]) or ","
    left, found, _ = lines[first.line - 1].partition(str(first.cells))
    cell = f'(?>(?:"[^"]*"|[^"{mark[0]}]+)*)[{mark[0]}]'
    before = len(re.findall(cell, left))
    gap = re.compile(f"(?=.*\\w)(?:{cell}){{{before}}}{_GAP}([{mark[0]}]|$)")
    # Titles stand above the header, so only the last line above the first puzzle is in doubt.
    top = max((at for at in range(first.line - 1) if re.search(r"\w", lines[at])), default=0)
    if re.search(r"\d", left) and not re.search(r"\d", lines[top]):
        top += 1  # A row would have a number, as the next has.
    for number, line in enumerate(lines[top:], top + 1):
        if found and gap.match(line):
            content.refuse("the line has a blank for its puzzle. Mend or delete it.", number)


def _cells(line: str) -> Sequence[str]:
    line = _NOTHING.sub("0", _FRACTION.sub(r"\1", line))
    if fields := _FIELD.findall(line):
        # Beside a puzzle may stand its solution or a hash, which have fewer blanks.
        return str(max(fields, key=lambda field: sum(map(field.count, "0._"))))
    if "]" in line:
        return re.findall(r"[\w.]+", line)
    if separator := re.search("[,;]|\t(?=.*\t)", line):
        return [cell.strip(" \"'\t") for cell in line.split(separator[0])]
    if _PIPED.fullmatch(line):
        return [cell.strip() for cell in line.strip()[1:-1].split("|")]
    words = re.sub(r"[|!│┃║]", " ", line).split()
    return words if len(words) > 9 and max(map(len, words)) < 3 else "".join(words)


def _without_margins(rows: list[Row]) -> list[Row]:
    """Drop a count of the puzzles, pandas's header and index, and a separator after each row."""
    top, count = [*rows[0].cells], len(rows) - 1
    numbers = [*map(str, range(min(count, len(top))))]
    if count and ("".join(top) == str(count) or (top == numbers and len(top) == count)):
        return rows[1:]
    if top == ["", *numbers] and [row.cells[0] for row in rows[1:]] == numbers:
        return [Row(line, cells[1:]) for line, cells in rows[1:]]
    if len(top) == len(rows) + 1 and not any(row.cells[-1] for row in rows):
        return [Row(line, cells[:-1]) for line, cells in rows]
    return rows
