"""A graph as the inputs of an export."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ruleweave.experiment.exporting import Port, Signature
from ruleweave.graph.graph import Graph

_ENTRIES = {"feature_rows": "row", "feature_columns": "col", "feature_values": "data"}


def request(graph: Graph, signature: Signature) -> dict[str, NDArray[Any]]:
    """Return an array for each input of a signature, by name."""
    return {
        port.name: np.asarray(_values(graph, port), port.dtype.replace("string", "object"))
        for port in signature.inputs
    }


def _values(graph: Graph, port: Port) -> Any:
    rows: Any = graph.sets[port.set]
    listed = slice(getattr(rows, "listed", None))  # The export adds a symmetric set's reverses.
    match port.part:
        case "column":
            return _cells(graph, port, *port.columns)[listed]
        case "numbers":
            return np.column_stack([_cells(graph, port, key) for key in port.columns])[listed]
        case "number_names":
            return port.columns
        case "id":
            return rows.ids
        case "count":
            return len(rows)
        case "senders" | "receivers":
            return getattr(rows, port.part)[listed]
        case "features":
            matrix = rows.features[listed]
            matrix = matrix.toarray() if sparse.issparse(matrix) else matrix
            return matrix.reshape(len(matrix), *port.shape[1:])
    return getattr(sparse.coo_array(rows.features[listed]), _ENTRIES[port.part])


def _cells(graph: Graph, port: Port, key: str) -> NDArray[Any]:
    column = graph.column(port.set, key)
    return column.spelled() if port.dtype == "string" else column.as_kind("number", key).values
