"""A set's `Encoding` in TensorFlow, and the features of several sets as one matrix."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import tensorflow as tf

from ruleweave.graph.encoding import Encoding, Scaling
from ruleweave_keras.exporting.cells import Table
from ruleweave_keras.tensors import Tensor


class Entries(NamedTuple):
    """A sparse block of columns."""

    rows: Tensor
    columns: Tensor
    values: Tensor
    width: int

    @classmethod
    def of(cls, block: Any) -> Self:
        if isinstance(block, cls):
            return block
        places = tf.where(block != 0)
        rows, columns = tf.unstack(tf.cast(places, tf.int32), 2, axis=1)
        return cls(rows, columns, tf.gather_nd(block, places), block.shape[1])


Blocks = list[Any]
"""Blocks of columns side by side, each a matrix or `Entries`. The first is a matrix."""


def encoded(table: Table, encoding: Encoding | None = None) -> Blocks:
    """Return the float32 features of a set, as `encode` gives them, but for its history."""
    encoding, blocks = encoding or table.schema.encoding, []
    if encoding.scaling:
        blocks.append(standard(table.block(encoding.numbers), encoding.scaling))
    for key, labels in encoding.classes.items():
        blocks.append(_indicators(table.classes(key, labels), len(labels)))
    if encoding.ids:
        blocks.append(_indicators(table.ids(encoding.ids), len(encoding.ids)))
    if encoding.matrix:
        blocks.insert(0, _matrix(table, encoding.matrix))
    gain = encoding.gain
    scaled = (
        b._replace(values=b.values * gain) if type(b) is Entries else b * gain for b in blocks
    )
    return [tf.zeros((table.count, 0)), *scaled]


def dense_diagonal(sets: Sequence[Blocks]) -> Tensor:
    """Lay sets along the diagonal of one matrix."""
    parts = [tf.concat([_dense(b, own[0]) for b in own], axis=1) for own in _marked(sets)]
    ends = np.cumsum([0, *(part.shape[1] for part in parts)])
    padded = (tf.pad(p, [(0, 0), (ends[n], ends[-1] - ends[n + 1])]) for n, p in enumerate(parts))
    return tf.concat([tf.zeros((0, ends[-1])), *padded], axis=0)


def sparse_diagonal(sets: Sequence[Blocks]) -> dict[str, Tensor]:
    """Do as `dense_diagonal`, but give the arrays of sparse `node_features`."""
    found, count, width = [], 0, 0
    for own in _marked(sets):
        for block in map(Entries.of, own):
            found.append((block.rows + count, block.columns + width, block.values))
            width += block.width
        count += tf.shape(own[0])[0]
    rows, columns, values = (tf.concat(each, axis=0) for each in zip(*found, strict=True))
    return {
        "rows": rows,
        "columns": columns,
        "values": values,
        "shape": tf.zeros((count, width, 0)),
    }


def _marked(sets: Sequence[Blocks]) -> Sequence[Blocks]:
    """Each of several sets has a last column of ones, which tells its rows apart."""
    return [[*own, tf.ones((tf.shape(own[0])[0], 1))] for own in sets] if len(sets) > 1 else sets


def _dense(block: Any, like: Tensor) -> Tensor:
    if not isinstance(block, Entries):
        return block
    zeros = tf.zeros((tf.shape(like)[0], block.width))
    return tf.tensor_scatter_nd_add(zeros, tf.stack(block[:2], axis=1), block.values)


def _indicators(places: Tensor, width: int) -> Entries:
    rows = tf.cast(tf.where(places >= 0)[:, 0], tf.int32)
    return Entries(rows, tf.gather(places, rows), tf.ones_like(rows, tf.float32), width)


def standard(cells: Tensor, scaling: Scaling) -> Tensor:
    """Scale float64 cells, and mark their blanks."""
    blank = tf.math.is_nan(cells)
    values = tf.cast((cells - np.array(scaling.center)) * np.array(scaling.scale), tf.float32)
    gaps = tf.gather(tf.cast(blank, tf.float32), np.array(scaling.gaps, np.int32), axis=1)
    return tf.concat([tf.where(blank, 0.0, values), gaps], axis=1)


def _matrix(table: Table, scaling: Scaling) -> Any:
    if scaling.method == "counts" and table.sparse:
        return _unit_rows(_entries(table, scaling.columns), table.count)
    shape = scaling.shape[:2] if scaling.shape[2:] == (1,) else scaling.shape or [scaling.columns]
    holds = "images" if scaling.shape else "the rows of the features file"
    given = _finite(table.rows("features", "float32", holds, *shape), table)
    if scaling.method == "counts":
        return _unit_rows(Entries.of(given), table.count)
    if scaling.method == "standard":
        return standard(tf.cast(given, tf.float64), scaling)
    pixels = (tf.reshape(given, (-1, len(scaling.scale))) - scaling.center) * scaling.scale
    return tf.reshape(pixels, (-1, scaling.columns))


def _entries(table: Table, width: int) -> Entries:
    """Take a matrix in coordinate form, in which entries at one place add up."""
    count = tf.cast(table.count, tf.int64)
    rows = table.take("feature_rows", "int64", "each entry's row, from 0")
    columns = table.take("feature_columns", "int64", f"each entry's column, from 0 to {width - 1}")
    values = _finite(table.take("feature_values", "float32", "each entry's value"), table)
    alike = (tf.size(rows) == tf.size(values)) & (tf.size(columns) == tf.size(values))
    rows, columns = table.checked((rows, columns), alike, "the features' entries differ in length")
    inside = (rows >= 0) & (rows < count) & (columns >= 0) & (columns < width)
    cells = table.checked(rows * width + columns, inside, "an entry lies outside the features")
    cells, places = tf.unique(cells)
    values = tf.math.unsorted_segment_sum(values, places, tf.size(cells))
    return Entries(
        tf.cast(cells // width, tf.int32), tf.cast(cells % width, tf.int32), values, width
    )


def _finite(values: Tensor, table: Table) -> Tensor:
    return table.checked(values, tf.math.is_finite(values), "a feature is NaN or infinite")


def _unit_rows(counts: Entries, rows: Tensor) -> Entries:
    values = tf.cast(counts.values, tf.float64)
    lengths = tf.gather(tf.math.unsorted_segment_sum(values**2, counts.rows, rows), counts.rows)
    values = tf.math.divide_no_nan(values, tf.sqrt(lengths))
    return counts._replace(values=tf.cast(values, tf.float32))
