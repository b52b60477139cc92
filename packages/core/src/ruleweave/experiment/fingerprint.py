"""Telling whether data is still what a run was trained on."""

import json
from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

import numpy as np
from scipy import sparse

from ruleweave.graph.graph import EdgeSet, Graph, NodeSet


def fingerprint(graph: Graph) -> str:
    """Return a hash of a graph's ids, edges, splits, cells and features."""
    digest = sha256()
    for _, data in _parts(graph):
        digest.update(data)
    return _text(digest)


def fingerprints(graph: Graph) -> dict[str, str]:
    """Return a hash for each of those parts, under a name for the user."""
    digests: dict[str, Any] = defaultdict(sha256)
    for name, data in _parts(graph):
        digests[name].update(data)
    return {name: _text(digest) for name, digest in digests.items()}


def _text(digest: Any) -> str:
    return f"sha256:{digest.hexdigest()[:32]}"


def _parts(graph: Graph) -> Iterator[tuple[str, Any]]:
    for name, rows in sorted(graph.sets.items()):
        for part, *values in _values(name, rows):
            for value in values:
                is_array = isinstance(value, np.ndarray)
                data = np.ascontiguousarray(value).data if is_array else json.dumps(value).encode()
                yield f"the {part} of {name!r}", data


def _values(name: str, rows: NodeSet | EdgeSet) -> Iterator[tuple[Any, ...]]:
    """Run folders store the hash of these values, so their order is fixed."""
    yield "list of rows", name, len(rows)
    yield "split", rows.split
    if isinstance(rows, EdgeSet):
        yield "list of rows", rows.senders, rows.receivers
        if rows.ids is not None:
            yield "list of rows", rows.ids.tolist()
    else:
        yield "list of rows", rows.ids.tolist()
        if rows.groups is not None:
            yield "grouping", rows.groups
    for key, column in sorted(rows.columns.items()):
        # Not every NaN has the same bits.
        yield f"column {key!r}", key, column.labels, np.where(column.blank, np.inf, column.values)
    if sparse.issparse(rows.features):
        matrix = sparse.csr_array(rows.features)
        places = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
        yield "feature matrix", matrix.data, *places
    else:
        yield "feature matrix", rows.features
