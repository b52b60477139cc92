"""What the formats of one node set and one edge set do once their file is read."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ruleweave.convert.simple import simple_graph
from ruleweave.errors import UserError, listing, suggest
from ruleweave.graph.graph import EdgeSet, Graph, NodeSet
from ruleweave.io.formats.options import AttributedOptions, GraphFileOptions
from ruleweave.io.ids import find_rows
from ruleweave.io.options import NodeTable, TablesOptions
from ruleweave.io.tables import read_tables
from ruleweave.names import find_name


def assemble(nodes: NodeSet, edges: EdgeSet, options: GraphFileOptions, undirected: bool) -> Graph:
    if not len(nodes):
        raise UserError(f"{options.path}: the file has no nodes. Check it.")
    if isinstance(options, AttributedOptions):
        _check_names(options, [*nodes.columns, *edges.columns])
    if options.nodes is not None:
        nodes, edges = join_table(nodes, edges, options.nodes, options.path)
    symmetric = undirected or options.symmetric
    try:
        return simple_graph(nodes, edges, options.edge_set, options.weight, symmetric)
    except UserError as error:
        place = "" if str(error).startswith(str(options.path)) else f"{options.path}: "
        raise UserError(f"{place}{error}") from None


def _check_names(options: AttributedOptions, columns: list[str]) -> None:
    for option in ("types", "keep_na"):
        for name in getattr(options, option):
            if find_name(name, columns) is None:
                hint = suggest(name, columns)
                raise UserError(f"{options.path}: no column {name!r} for `{option}:`.{hint}")


def join_table(
    nodes: NodeSet, edges: EdgeSet, table: NodeTable, path: Path
) -> tuple[NodeSet, EdgeSet]:
    """Put the nodes in the table's order. Its further rows are nodes that have no edge."""
    tables = TablesOptions(nodes={edges.source: table})
    joined = read_tables(tables).nodes[edges.source]
    places = find_rows(pa.array(nodes.ids, pa.string()), joined)
    if absent := [*nodes.ids[places < 0]]:
        raise UserError(
            f"{path}: the table under `nodes:` has no row for {listing(absent, 3)}; its "
            f"ids are {listing(joined.ids, 3)}. Add a row for each node, blank if need be."
        )
    rows = np.full(len(joined), -1)
    rows[places] = np.arange(len(nodes))
    own = {name: column.take(rows).only(rows >= 0) for name, column in nodes.columns.items()}
    if joined.split is None and nodes.split is not None:
        joined = replace(joined, split=nodes.split[rows] * (rows >= 0))
    if joined.features is None and joined.inputs is None and nodes.features is not None:
        joined = replace(joined, features=nodes.features[rows] * (rows >= 0)[:, None])
    return (
        replace(joined, columns=own | dict(joined.columns)),
        replace(edges, senders=places[edges.senders], receivers=places[edges.receivers]),
    )
