"""The TU format (Morris et al., 2020): many small graphs, as one file for each of their parts."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ruleweave.errors import UserError
from ruleweave.graph.column import Column
from ruleweave.graph.graph import EdgeSet, Graph, NodeSet
from ruleweave.io.formats.folders import find_files
from ruleweave.io.formats.options import TUOptions
from ruleweave.io.formats.records import Records, read_records


def read_tu(options: TUOptions) -> Graph:
    """Read the node sets `node` and `graph`, and the edge sets `edge` and `part_of`."""
    files = find_files(options.path, ("_A.txt", "_graph_indicator.txt"))
    indicator = read_records(files["_graph_indicator.txt"], 1)
    nodes = len(indicator)
    wholes = _rows(indicator, nodes, "graph")[:, 0]
    graphs = int(wholes.max()) + 1
    pairs = read_records(files["_A.txt"], 2)
    senders, receivers = _rows(pairs, nodes, "node").T
    pairs.lines.refuse(
        wholes[senders] != wholes[receivers],
        f"joins two graphs. Mend it, or {indicator.lines.origin}.",
    )
    return Graph(
        {
            "node": NodeSet(np.arange(nodes) + 1, columns=_columns(files, "node", nodes)),
            "graph": NodeSet(np.arange(graphs) + 1, columns=_columns(files, "graph", graphs)),
        },
        {
            "edge": EdgeSet(
                "node", "node", senders, receivers, columns=_columns(files, "edge", len(pairs))
            ),
            "part_of": EdgeSet("node", "graph", np.arange(nodes), wholes, pool=True),
        },
    )


def _rows(records: Records, most: int, part: str) -> NDArray[np.int64]:
    ids = records.numbers()
    records.lines.refuse(
        np.asarray(((ids < 1) | (ids > most) | (ids % 1 > 0)).any(axis=1)),
        f"names no {part}. They count from 1, and the graph indicator has {most:,} nodes.",
    )
    return ids.astype(np.int64) - 1


def _columns(files: dict[str, Path], part: str, size: int) -> dict[str, Column]:
    columns = {}
    names = {"labels": "label" if part == "graph" else "kind", "attributes": "attribute"}
    for content, name in names.items():
        if (path := files.get(f"_{part}_{content}.txt")) is None:
            continue
        matrix = read_records(path).numbers(blanks=True)
        if len(matrix) != size:
            raise UserError(
                f"{path}: {len(matrix):,} lines for {size:,} {part}s. Give one line for each."
            )
        # Some regression sets keep their targets in the file of labels.
        is_class = content == "labels" and not (matrix % 1 > 0).any()
        for at, values in enumerate(matrix.T, 1):
            key = name if matrix.shape[1] == 1 else f"{name}_{at}"
            columns[key] = Column("number", values).as_kind("class" if is_class else "number", key)
    return columns
