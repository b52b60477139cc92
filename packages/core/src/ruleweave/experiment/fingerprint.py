"""Telling whether data is still what a run was trained on."""

import json
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

import numpy as np
from scipy import sparse

from ruleweave.graph.graph import Graph, NodeSet


def fingerprint(graph: Graph) -> str:
    """Return a hash of a graph's ids, edges, splits, cells and features."""
    digest = sha256()
    for part in _parts(graph):
        is_array = isinstance(part, np.ndarray)
        digest.update(np.ascontiguousarray(part).data if is_array else json.dumps(part).encode())
    return f"sha256:{digest.hexdigest()[:32]}"


def _parts(graph: Graph) -> Iterator[Any]:
    for name, rows in sorted(graph.sets.items()):
        yield from (name, len(rows), rows.split)
        yield from (
            [rows.ids.tolist()] if isinstance(rows, NodeSet) else (rows.senders, rows.receivers)
        )
        for key, column in sorted(rows.columns.items()):
            # Not every NaN has the same bits.
            yield from (key, column.labels, np.where(column.blank, np.inf, column.values))
        if sparse.issparse(rows.features):
            matrix = sparse.csr_array(rows.features)
            yield from (
                matrix.data,
                matrix.indices.astype(np.int64),
                matrix.indptr.astype(np.int64),
            )
        else:
            yield rows.features
