"""Facts as rows of head, relation and tail: in delimited text, or in a table."""

import re
from collections.abc import Container
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from ruleweave.errors import UserError, listing
from ruleweave.io.formats.lines import Lines
from ruleweave.io.formats.records import Records, split_lines, unquoted
from ruleweave.io.formulas import unescape
from ruleweave.io.loading import load_table
from ruleweave.io.table import Table
from ruleweave.io.text import as_text, distinct, filled, matches
from ruleweave_kg.facts.headers import PARTS, hints_at_header, named_places, three_places

_TITLE_LINES, _RARE = 10, 0.05
_NUMBERED = ["0", "1", "2"]
"""The header that pandas writes for columns with no names."""
# `#metoo,about,x` is not among these: it could be a fact.
_COMMENT = r"[#%]([\s#%].*|[^\t,;|]*([,;|][^\t,;|]*)?)"
_WIDE = "(.*\t){3}.*|([^\t]*,){3}[^\t]*|([^\t]*;){3}[^\t]*"
_BRACKETED = r"""[^\s,;|"]*[(\[{][^)\]}\t;|]*,.*[)\]}][^\t;|]*"""
_TRUTHS = ("label", "truth", "true", "is_true", "valid", "y")
_ASK = (
    "may be a header or a fact. Start the file with the names head, relation and tail, or set "
    "`header` to true or false."
)


def named_columns(table: Table) -> Table:
    """Return the columns that are named like head, relation and tail, or else the only three."""
    names = [*table.columns]
    if (places := three_places(names) if len(names) == 3 else named_places(names)) is None:
        raise UserError(
            f"{table.origin}: the columns are {listing(names)}. Give three, or name those that "
            "hold the facts 'head', 'relation' and 'tail'."
        )
    for name in (n for at, n in enumerate(names) if at not in places and n.lower() in _TRUTHS):
        if (false := matches(as_text(table.columns[name]), r"(?i)(0|-1)(\.0)?|false|no")).any():
            raise UserError(
                f"{table.where(int(false.argmax()))}: column {name!r} says that this fact is "
                "false. Delete such rows, or rename the column."
            )
    columns = [table.columns[names[at]] for at in places]
    return Table(table.origin, dict(zip(PARTS, columns, strict=True)), table.lines)


def delimited_columns(lines: Lines, header: bool | None, relations: Container[str]) -> Table:
    """Split the lines. Unless `header` says, there is one if it has the usual names.

    A first row with one of the `relations`, which are known from elsewhere, has no unusual ones.
    """
    noted = None if header is False else _commented_header(lines)
    lines = lines[0 if noted is None else noted[0] + 1 :]
    lines = lines.take(~matches(lines.text, _COMMENT))
    top = None if header is False else _header_line(lines)
    if top is not None and matches(lines.text[top : top + 2], _WIDE).any():
        return named_columns(load_table(Path(lines.origin), "facts"))
    lines.refuse(
        matches(lines.text, "[#%].*"),
        "may be a comment or a fact. Put a space after its first sign, or quotes round the name.",
    )
    if matches(lines.text, _BRACKETED).all():
        lines.refuse(np.array([True]), "is in brackets. Save plain rows, such as ann,likes,bob.")
    records = _split(lines := lines[top:])
    if noted and top is None:
        return _table(records, noted[1], skip=0)
    first, headed = records.cells[:3].fill_null("").to_pylist(), header or top is not None
    if headed:
        repeats = np.asarray(pc.equal(lines.text[1:], lines.text[0]))
        lines[1:].refuse(repeats, "repeats the header. Delete it.")
    fact = not headed and first[1] in relations
    if header is None and not fact and (_fits_in if headed else _stands_apart)(records):
        lines.refuse(np.array([True]), _ASK)
    return _table(records, three_places(first) if headed else [0, 1, 2], skip=int(headed))


def _commented_header(lines: Lines) -> tuple[int, list[int]] | None:
    """Return the row and the places of a header such as `# head tail relation`, as NumPy writes."""
    for at in range(int(matches(lines.text, "[#%].*").argmin())):
        cells = _cells(lines.text[at].as_py().lstrip("#% \t"))
        if len(cells) == 3 and (places := named_places(cells)):
            return at, places
    return None


def _header_line(lines: Lines) -> int | None:
    """Find the usual names of the columns, below any title but above every fact."""
    for at, line in enumerate(lines.text[:_TITLE_LINES].to_pylist()):
        if named_places(_cells(line)):
            return at
        if sum(map(bool, re.split("[\t,;|]", line))) > 2:
            break
    return None


def _cells(line: str) -> list[str]:
    return cells if len(cells := re.split("[\t,;|]", line)) > 1 else line.split()


def _split(lines: Lines) -> Records:
    if matches(lines.text, r".*[\s>]\.").all():  # As YAGO and Turtle end a fact.
        lines = replace(lines, text=pc.replace_substring_regex(lines.text, r"\s*\.$", ""))
    if matches(lines.text, ".*\t.*").mean() < 0.5:
        return split_lines(lines, 3, _separator(lines))
    fields = pc.split_pattern(lines.text, "\t")
    cells, rows = as_text(fields.flatten()), np.asarray(pc.list_parent_indices(fields))
    counts = np.bincount(rows[filled(cells)], minlength=len(lines))
    if (uneven := counts != 3).any():
        lines.refuse(uneven, f"has {counts[uneven][0]:,} field(s), not 3. Mend the line.")
    cells = cells.drop_null()
    # Between tabs, quotes belong to the name, unless a writer of CSV would have added them.
    quoted = matches(cells, '"([^"]|"")*"')
    if not quoted[1::3].all():
        quoted &= matches(cells, '"([#%].*|.*[",;].*)"')
    inner = pc.replace_substring(pc.utf8_slice_codeunits(cells, 1, -1), '""', '"')
    return Records(lines, pc.if_else(quoted, inner, cells), 3)


def _separator(lines: Lines) -> str | None:
    """Return the mark that every line has twice or, of several, the one round a plain relation."""
    text = unquoted(replace(lines, text=pc.utf8_rtrim(lines.text, ";|,")))
    counts = {mark: np.asarray(pc.count_substring(text, mark)) for mark in ";|,"}
    marks = [mark for mark, count in counts.items() if (count >= 2).all()]
    if len(marks) < 2:
        return "".join(mark for mark in marks if (counts[mark] == 2).all()) or None
    plain = [m for m in marks if matches(text, f".*[{m}][^;|,]*[{m}].*").all()]
    plain = [mark for mark in plain if (counts[mark] == 2).all()] or plain
    if len(plain) != 1:
        problem = f"may be split at {marks[0]!r} or at {marks[1]!r}. Put quotes round its names."
        lines.refuse(np.array([True]), problem)
    return plain[0]


def _fits_in(records: Records) -> bool:
    """Tell whether the first row's relation, and one of its ends, come again as such."""
    codes = distinct(records.cells)[1].reshape(-1, 3)
    return bool(codes[0, 1] in codes[1:, 1] and np.isin(codes[0, ::2], codes[1:, ::2]).any())


def _stands_apart(records: Records) -> bool:
    """Tell whether the first row could name columns, and shares too little with the rest."""
    first, codes = records.cells[:3].fill_null("").to_pylist(), distinct(records.cells)[1]
    worded = all(any(map(str.isalpha, cell)) for cell in first) or first == _NUMBERED
    once = (np.bincount(codes + 1)[codes + 1] == 1).reshape(-1, 3)
    # One of a header's names may be an entity's too, as `person` is in `ann,is_a,person`.
    odd = once[:, 1] & once[:, ::2].any(axis=1)
    if not (len(records) > 1 and worded and odd[0]):
        return False
    return bool(once[0].all() or hints_at_header(first) or odd.mean() < _RARE)


def _table(records: Records, places: list[int], skip: int) -> Table:
    columns = {
        part: unescape(records.column(at)[skip:]) for part, at in zip(PARTS, places, strict=True)
    }
    return Table(records.lines.origin, columns, records.lines.numbers[skip:])
