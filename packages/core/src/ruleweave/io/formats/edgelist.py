"""Edge lists as SNAP publishes them: a source and a target on each line."""

from dataclasses import replace

import numpy as np

from ruleweave.convert.attributes import typed_columns
from ruleweave.convert.frames import mentioned
from ruleweave.errors import UserError
from ruleweave.graph.graph import EdgeSet, Graph, NodeSet
from ruleweave.io.formats.assembly import assemble, reading
from ruleweave.io.formats.lines import Lines, read_lines
from ruleweave.io.formats.options import EdgeListOptions
from ruleweave.io.formats.records import find_separator, split_lines
from ruleweave.io.loading import load_table
from ruleweave.io.table import Table, by_name
from ruleweave.io.tables import _rows
from ruleweave.io.text import matches
from ruleweave.names import find_name

_USUAL = r"(?i)\W*(source|src|from)[ _]?(node|id)*\W+(target|dst|dest|to)[ _]?(node|id)*(\W.*)?"
_CERTAIN = r"(?i)(.*\W)?(source\W(.*\W)?target|target\W(.*\W)?source)(\W.*)?"
_NUMBERED = r'"?\d+\W+\d+(\W.*)?'
_TITLE_LINES = 20


def read_edgelist(options: EdgeListOptions) -> Graph:
    """Read the edges, and as nodes the ids that they mention."""
    table = _table(read_lines(options.path), options)
    if len(names := [*table.columns]) < 2:
        raise UserError(f"{table.origin}: each edge needs a line with its source and its target.")
    keys = [key for end in ("source", "target") if (key := find_name(end, names))]
    keys = keys if len(keys) == 2 else names[:2]
    ends = replace(table, columns={key: table.columns[key] for key in keys})
    others = replace(table, columns={key: table.columns[key] for key in names if key not in keys})
    types = dict(options.types)
    if options.weight and (weight := find_name(options.weight, others.columns)):
        types[weight] = "number"
    cells = replace(reading(options), where=table.where, commas=table.commas)
    name, nodes = options.node_set, NodeSet(np.array(mentioned(ends), object))
    senders, receivers = (_rows(ends, end, name, nodes) for end in ends.columns)
    edges = EdgeSet(name, name, senders, receivers, columns=typed_columns(others, cells, types))
    return assemble(nodes, edges, options, undirected=False)


def _table(lines: Lines, options: EdgeListOptions) -> Table:
    header = _has_header(lines) if options.header is None else options.header
    if header and find_separator(lines) != " ":
        return load_table(options.path, options.edge_set, ("source", "target"))
    if header and (found := matches(lines.text[:_TITLE_LINES], _CERTAIN)).any():
        lines = lines[found.argmax() :]
    records = split_lines(lines)
    if header and len(records):
        names = records.cells[: records.width].fill_null("").to_pylist()
        records = replace(records, lines=lines[1:], cells=records.cells[records.width :])
    else:
        names = ["source", "target", *(options.columns or ["weight"] * (records.width == 3))]
        lines.refuse(
            np.full(len(lines), records.width != len(names)),
            f"has {records.width} field(s). Give a source and a target, and name any others, as "
            "in `columns: [weight, time]`.",
        )
    columns = by_name(names, [records.column(at) for at in range(len(names))], lines.origin)
    return Table(lines.origin, columns, records.lines.numbers, find_separator(lines) == ";")


def _has_header(lines: Lines) -> bool:
    """Know the usual names, and refuse to guess at other words above numbered nodes."""
    if matches(lines.text[:1], _USUAL).any() or matches(lines.text[:_TITLE_LINES], _CERTAIN).any():
        return True
    worded = ~matches(lines.text, _NUMBERED)
    if len(lines) > 1 and not worded[1:].any():
        lines.refuse(worded, "may be a header or an edge. Say `header: true` or `header: false`.")
    return False
