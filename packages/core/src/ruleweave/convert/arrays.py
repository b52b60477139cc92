"""To and from the arrays of PyTorch Geometric, by their names there."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ruleweave.convert.attributes import as_features, dense
from ruleweave.convert.simple import simple_sets, weights
from ruleweave.errors import UserError
from ruleweave.graph.column import Column
from ruleweave.graph.graph import EdgeSet, Graph, NodeSet, Rows, Split
from ruleweave.io.columns import as_column

_MASKS = {"train_mask": Split.TRAIN, "val_mask": Split.VAL, "test_mask": Split.TEST}


def from_arrays(
    x: Any = None,
    edge_index: Any = None,
    *,
    edge_attr: Any = None,
    edge_weight: Any = None,
    y: Any = None,
    train_mask: Any = None,
    val_mask: Any = None,
    test_mask: Any = None,
    batch: Any = None,
    num_nodes: int | None = None,
) -> Graph:
    """Build the sets `node` and `edge` and, with `batch`, also `graph` and `part_of`.

    `y` becomes the column `label`: classes if it holds integers, of which a negative one is a
    blank. With `batch`, it and the masks belong to the graphs if it is as long as they are many.
    """
    index = np.zeros((2, 0), int) if edge_index is None else _integers(edge_index, "edge_index")
    if index.ndim != 2 or len(index) != 2:
        raise UserError(f"edge_index has the shape {index.shape}, not [2, edges]. Transpose it?")
    masks = dict(zip(_MASKS, (train_mask, val_mask, test_mask), strict=True))
    labelled = next((np.shape(v)[0] for v in (y, *masks.values()) if np.ndim(v)), None)
    if num_nodes is None:
        sizes = (np.shape(each)[0] for each in (x, batch, y, *masks.values()) if np.ndim(each))
        num_nodes = next(sizes, int(index.max(initial=-1)) + 1)
    nodes = {"node": NodeSet(np.arange(num_nodes), features=_matrix(x, num_nodes, "x"))}
    edges = {"edge": _edges(index, edge_attr, edge_weight)}
    home = "node"
    if batch is not None:
        wholes = _flat(_integers(batch, "batch"), num_nodes, "batch")
        if (count := wholes.max(initial=-1) + 1) > num_nodes:
            raise UserError(f"batch names graph {count - 1:,}. Number the graphs from 0, in turn.")
        nodes["graph"] = NodeSet(np.arange(count))
        edges["part_of"] = EdgeSet("node", "graph", np.arange(num_nodes), wholes, pool=True)
        home = "graph" if labelled == count else "node"
    size = len(nodes[home])
    columns = {} if y is None else {"label": _label(_flat(y, size, "y"))}
    graph = Graph(nodes, edges).update(home, columns=columns, split=_split(masks, size))
    if batch is not None and (wholes[index[0]] != wholes[index[1]]).any():
        raise UserError("an edge joins two graphs of `batch`. Offset each graph's edge_index.")
    return graph


def to_arrays(graph: Graph, edge_set: str | None = None, label: str = "label") -> dict[str, Any]:
    """Return the keyword arguments of `from_arrays`, less those for which the graph has nothing.

    `x` and `edge_attr` hold each set's inputs, unscaled, with classes one-hot. In `y`, classes
    that are all whole numbers from 0 stay so, others are numbered in order, and a blank is -1.
    """
    nodes, edges = simple_sets(graph, edge_set)
    arrays = {
        "x": _inputs(nodes, label),
        "edge_index": np.stack([edges.senders, edges.receivers]),
        "edge_attr": _inputs(edges, label, edges.weight),
        "edge_weight": weights(edges).astype(np.float32) if edges.weight else None,
        "num_nodes": len(nodes),
    }
    home = nodes
    pools = (each for each in graph.edges.values() if each.pool and each.source == edges.source)
    if (pool := next(pools, None)) is not None:
        if (np.bincount(pool.senders, minlength=len(nodes)) != 1).any():
            raise UserError(f"`batch` needs each {pool.source!r} in exactly one {pool.target!r}.")
        arrays["batch"] = pool.receivers[np.argsort(pool.senders)]
        wholes = graph.nodes[pool.target]
        home = wholes if label in wholes.columns or wholes.split is not None else nodes
    if label in home.columns:
        arrays["y"] = _y(home.columns[label].trusted())
    if home.split is not None:
        arrays |= {name: home.split == split for name, split in _MASKS.items()}
    return {name: array for name, array in arrays.items() if array is not None}


def _edges(index: NDArray[np.int64], edge_attr: Any, edge_weight: Any) -> EdgeSet:
    size = index.shape[1]
    edges = EdgeSet("node", "node", *index, features=_matrix(edge_attr, size, "edge_attr"))
    if edge_weight is None:
        return edges
    values = _flat(edge_weight, size, "edge_weight")
    if values.dtype.kind not in "biuf" or not np.isfinite(values).all():
        raise UserError("edge_weight must hold finite numbers.")
    return replace(edges, columns={"weight": Column("number", values)}, weight="weight")


def _integers(values: Any, name: str) -> NDArray[np.int64]:
    array = np.asarray(values)
    if array.size and array.dtype.kind not in "iu":
        raise UserError(f"{name} holds {array.dtype}. Convert it to integers.")
    return array.astype(np.int64)


def _flat(values: Any, size: int, name: str) -> NDArray[Any]:
    array = np.asarray(values)
    if array.shape not in ((size,), (size, 1)):
        raise UserError(f"{name} has the shape {array.shape}, not ({size},). Give one value each.")
    return array.flatten()


def _matrix(values: Any, size: int, name: str) -> Any:
    if values is None:
        return None
    matrix = values if sparse.issparse(values) else np.asarray(values)
    if matrix.shape[:1] != (size,):
        raise UserError(f"{name} has the shape {matrix.shape}. It needs {size:,} rows.")
    return as_features(matrix.reshape(size, 1) if matrix.ndim == 1 else matrix, size, name)


def _label(y: NDArray[Any]) -> Column:
    if y.dtype.kind in "iu":
        return Column("number", np.where(y < 0, np.nan, y)).as_kind("class", "y")
    return Column("number", y) if y.dtype.kind == "f" else as_column(y)


def _split(masks: dict[str, Any], size: int) -> NDArray[np.int8] | None:
    given = {name: _flat(mask, size, name) for name, mask in masks.items() if mask is not None}
    split = np.zeros(size, np.int8)
    for name, mask in given.items():
        if not np.isin(mask, (0, 1)).all():
            raise UserError(f"{name} must hold true or false for each row, not row numbers.")
        if split[mask == 1].any():
            raise UserError(f"{name} marks rows that another mask marks. Give each row one split.")
        split[mask == 1] = _MASKS[name]
    return split if given else None


def _inputs(rows: Rows, *roles: str | None) -> NDArray[np.float32] | None:
    blocks = [] if rows.features is None else [dense(rows.features)]
    default = () if blocks else rows.columns
    for name in default if rows.inputs is None else rows.inputs:
        if name not in (*roles, rows.time, *rows.train_only):
            column = rows.columns[name].trusted()
            values = column.values[:, None]
            is_class = column.kind == "class"
            blocks.append(values == np.arange(len(column.labels)) if is_class else values)
    return np.hstack(blocks).astype(np.float32) if blocks else None


def _y(column: Column) -> NDArray[Any]:
    if column.kind in ("number", "date"):
        return column.values.astype(np.float32)
    if all(map(str.isdecimal, column.labels)):
        column = column.as_kind("number", "y")
    return np.nan_to_num(column.values, nan=-1).astype(np.int64)
