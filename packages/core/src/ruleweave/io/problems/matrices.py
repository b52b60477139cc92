"""Adjacency matrices, and how to tell a small one from a few edges."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruleweave.errors import UserError
from ruleweave.problems.simple import SimpleGraph

_SEPARATORS, _DECIMAL_COMMAS = bytes.maketrans(b",;", b"  "), bytes.maketrans(b",;", b". ")
_OTHERWISE_PARTED = re.compile(rb";|\d[ \t]+[-\d]")


def is_adjacency(square: NDArray[Any], names: Sequence[Any] = ()) -> bool:
    """Know a matrix by what no list of edges is like: all 0 or 1, or with no loops."""
    if square.dtype.kind not in "biuf" or square.shape != (len(square),) * 2 or _of_edges(names):
        return False
    if len(square) != 2 and np.isin(square, (0, 1)).all():
        return True
    return not square.diagonal().any() and (len(square) > 3 or np.array_equal(square, square.T))


def read_matrix(text: bytes, weighted: bool, names: Sequence[str] = ()) -> SimpleGraph | None:
    """Read rows of numbers, if they are an adjacency matrix. `names` are those of its columns."""
    decimal = b"," in text and _OTHERWISE_PARTED.search(text[:10_000])
    text = text.translate(_DECIMAL_COMMAS if decimal else _SEPARATORS, b'"').strip()
    if (width := len(text.partition(b"\n")[0].split())) ** 2 < max(4, text.count(b"\n")):
        return None
    try:
        square = np.array([row for line in text.split(b"\n") if (row := line.split())], float)
    except ValueError:
        return None
    if not _of_edges(names) and len(square) >= len(names) and _is_cut(square):
        raise UserError(
            f"{len(square):,} rows of {width:,} numbers look like a matrix that has lost a column "
            "or a row. Make it square, or put 'source target' above a list of edges."
        )
    ids = names if len(names) == len(square) else ()  # Other words are a title.
    return from_matrix(square, weighted, ids) if width > 2 and is_adjacency(square, names) else None


def _of_edges(names: Sequence[Any]) -> bool:
    words = {str(name).lower() for name in names}
    return any(map(words.issuperset, (("source", "target"), ("src", "dst"), ("from", "to"))))


def _is_cut(table: NDArray[Any]) -> bool:
    """Know a matrix that is not square: all 0 or 1, or with a diagonal of 0 but for one line."""
    tall = table if len(table) > table.shape[1] else table.T
    (length, width), binary = tall.shape, np.isin(table, (0, 1)).all()
    if binary and length > width:
        # Two rows may well be one edge of weight 1, both ways.
        return len(table) > 2 or not table[:, -1].all()
    return length - 1 == width > 2 and any(
        not (tall.diagonal()[:lost].any() or tall.diagonal(-1)[lost:].any())
        for lost in range(length)
    )


def from_matrix(matrix: Any, weighted: bool, ids: Any = ()) -> SimpleGraph:
    """Take each entry that is not 0 for an edge."""
    from scipy import sparse

    if matrix.ndim != 2 or len(set(matrix.shape)) > 1 or matrix.dtype.kind not in "biuf":
        raise UserError(f"the matrix has shape {matrix.shape}. Give a square one, of numbers.")
    entries = sparse.csr_array(matrix, copy=True)
    entries.sum_duplicates()
    entries.eliminate_zeros()
    if not np.isfinite(entries.data).all():
        raise UserError("the matrix has a blank or infinite entry. Write 0 where there is no edge.")
    weights = entries.data if weighted and (entries.data != 1).any() else None
    return SimpleGraph(matrix.shape[0], np.column_stack(entries.nonzero()), weights, ids)
