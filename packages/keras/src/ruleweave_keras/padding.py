"""Bringing batches of small graphs to one size, so that XLA compiles their step once.

Every array grows at its end. Spare edges join the last node, itself spare, which belongs to the
last whole, also spare; spare labels count for nothing. No real output changes.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import keras
import numpy as np

_MOST_WASTE = 1.5
_OF_NODES = {"senders", "receivers", "loops", "whole_nodes", "parts", "nodes", "rows"}


def padded(batches: Sequence[Mapping[str, Any]]) -> list[Any] | None:
    """Return the batches at one size, or `None` if theirs differ too much for that to pay."""
    sizes = np.array([[len(array) for array in keras.tree.flatten(each)] for each in batches])
    if len(batches) * sizes.max(axis=0).sum() > _MOST_WASTE * sizes.sum():
        return None
    graphs = [batch["inputs"]["graph"] for batch in batches]
    node, whole = (max(len(graph[key]) for graph in graphs) for key in ("node_set", "whole_nodes"))

    def grown(path: tuple[Any, ...], *arrays: Any) -> list[Any]:
        name = path[-1] if path[0] == "inputs" else ""
        if name in ("relations", "negative", "tiled") or name.startswith(("in_", "out_")):
            widest = max(array.shape[1:] for array in arrays)
            return [np.zeros((0, *widest), arrays[0].dtype)] * len(arrays)
        size = max(map(len, arrays)) + 1
        spare = node if name in _OF_NODES else whole if name == "wholes" else 0
        return [
            np.concatenate([each, np.full((size - len(each), *each.shape[1:]), spare, each.dtype)])
            for each in arrays
        ]

    paths = [path for path, _ in keras.tree.flatten_with_path(batches[0])]
    columns = map(grown, paths, *map(keras.tree.flatten, batches))
    return [keras.tree.pack_sequence_as(batches[0], row) for row in zip(*columns, strict=True)]
