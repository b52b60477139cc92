"""Edge lists, as SNAP, networkx and spreadsheets write them: one edge on each line."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from ruleweave.convert.attributes import table_contents
from ruleweave.errors import UserError
from ruleweave.graph.column import Column
from ruleweave.graph.graph import EdgeSet, Graph, NodeSet
from ruleweave.io.columns import Reading, read_column
from ruleweave.io.formats.assembly import assemble
from ruleweave.io.formats.dictionaries import has_dictionaries, split_dictionaries
from ruleweave.io.formats.lines import Lines, read_lines
from ruleweave.io.formats.options import EdgeListOptions
from ruleweave.io.formats.records import Records, find_separator, split_lines
from ruleweave.io.ids import mentioned
from ruleweave.io.loading import load_table
from ruleweave.io.table import Table, by_name
from ruleweave.io.text import Cells, matches
from ruleweave.names import find_name

_SOURCE = r"(source|src|from)[ _]?(node|id)*"
_TARGET = r"(target|dst|dest|to)[ _]?(node|id)*"
_USUAL = rf"(?i)\W*({_SOURCE}\W+{_TARGET}|{_TARGET}\W+{_SOURCE})(\W.*)?"
_CERTAIN = r"(?i)(.*\W)?(source\W(.*\W)?target|target\W(.*\W)?source)(\W.*)?"
_TERMINAL = r"(.*[\s,;|])?(source|target)([\s,;|].*)?"
_NUMBERED = r'"?\d+\W+\d+(\W.*)?'
_VALUED = r'.*\}|([^\s,;|]+[\s,;|]+){2,}[-+."]*\d.*'
_ASK = "may be a header, a title or an edge. Delete it, or say `header: true` or `header: false`."
_SAMPLE_LINES = 1000
_TITLE_LINES = 20


def read_edgelist(options: EdgeListOptions) -> Graph:
    """Read the edges, and as nodes the ids that they mention."""
    sample = read_lines(options.path, _SAMPLE_LINES)
    header = _has_header(sample) if options.header is None else options.header
    table = _table(options, sample, header)
    keys = _keys(table)
    ids, ends = mentioned(replace(table, columns={key: table.columns[key] for key in keys}))
    if options.header is None and not header:
        _refuse_lone_start(sample[:1], ids, ends)
    others = {key: cells for key, cells in table.columns.items() if key not in keys}
    reading = Reading.of(options, where=table.where, commas=table.commas)
    weights = {}
    if options.weight and (name := find_name(options.weight, others)):
        weights[name] = _weights(others.pop(name), replace(reading, name=name))
    contents = table_contents(replace(table, columns=others), reading, options.types)
    contents["columns"] = weights | contents["columns"]
    edges = EdgeSet(options.node_set, options.node_set, *ends, **contents)
    return assemble(NodeSet(ids), edges, options, undirected=False)


def _table(options: EdgeListOptions, sample: Lines, header: bool) -> Table:
    if not header and has_dictionaries(sample):
        lines, columns = split_dictionaries(read_lines(options.path), options.weight)
        table = split_lines(lines, 2).table(source=0, target=1)
        return replace(table, columns=columns | table.columns)
    separator = find_separator(sample)
    if header and separator != " ":
        return load_table(options.path, options.edge_set, ("source", "target"))
    lines = read_lines(options.path)
    if header:
        top = min(np.flatnonzero(matches(lines.text[:_TITLE_LINES], _CERTAIN)), default=0)
        records = split_lines(lines[top:])
        names = records.cells[: records.width].fill_null("").to_pylist()
        records = replace(records, lines=records.lines[1:], cells=records.cells[records.width :])
    else:
        records = split_lines(lines)
        names = _unnamed(records, options.columns)
    _refuse_hashes(records)
    columns = by_name(names, [records.column(at) for at in range(len(names))], lines.origin)
    return Table(lines.origin, columns, records.lines.numbers, separator == ";")


def _has_header(lines: Lines) -> bool:
    """Know the usual names, and refuse to guess at other words above numbered nodes."""
    if matches(lines.text[:1], _USUAL).any():
        return True
    if (certain := matches(lines.text[:_TITLE_LINES], _CERTAIN)).any():
        # A flow network may have nodes of these names.
        if matches(lines.text[: certain.argmax()], _TERMINAL).any():
            lines.refuse(certain, _ASK)
        return True
    worded = ~matches(lines.text, _NUMBERED)
    if len(lines) > 1 and not worded[1:].any():
        lines.refuse(worded, _ASK)
    return False


def _refuse_lone_start(first: Lines, ids: NDArray[Any], ends: NDArray[np.int64]) -> None:
    """Doubt two words that touch no other edge, unless no edges meet or ids are like a and b."""
    degrees = np.bincount(ends.ravel())
    if degrees[ends[:, 0]].max() == 1 < degrees.max() and max(map(len, ids)) > 2:
        first.refuse(matches(first.text, r".*\pL.*") & ~matches(first.text, _VALUED), _ASK)


def _unnamed(records: Records, further: tuple[str, ...]) -> list[str]:
    names = ["source", "target", *(further or ["weight"] * (records.width == 3))]
    records.lines.refuse(
        np.array([records.width != len(names)]),
        f"has {records.width} field(s). Give a source and a target, and name any others, as in "
        "`columns: [weight, time]`.",
    )
    return names


def _refuse_hashes(records: Records) -> None:
    """Where a target is a hashtag, the lines that were skipped as comments may have been edges."""
    if records.width > 1 and pc.any(pc.starts_with(records.cells, "#")).as_py():
        records.lines.refuse(
            matches(records.column(1), "#.*") & ~matches(records.lines.text, '.*"#.*'),
            "has an id that starts like a comment. Put quotes round every such id.",
        )


def _keys(table: Table) -> list[str]:
    if len(names := [*table.columns]) < 2:
        raise UserError(f"{table.origin}: each edge needs a line with its source and its target.")
    return end_columns(names)


def end_columns(names: list[str]) -> list[str]:
    """Return the columns that are named like a source and a target, or else the first two."""
    for pair in (("source", "target"), (_SOURCE, _TARGET)):
        found = [[name for name in names if re.fullmatch(end, name, re.I)] for end in pair]
        if all(found):
            return [first for first, *_ in found]
    return names[:2]


def _weights(cells: Cells, reading: Reading) -> Column:
    way_out = "If the column is no weight, set `weight: null`."
    column = read_column(cells, replace(reading, kind="number", way_out=way_out))
    if column.blank.any():
        place = reading.where(int(column.blank.argmax()))
        raise UserError(f"{place}: {reading.name!r} is blank. Give a number. {way_out}")
    return column
