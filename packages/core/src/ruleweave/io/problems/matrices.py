"""Adjacency matrices, and how to tell a small one from a few edges."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruleweave.errors import UserError
from ruleweave.problems.simple import SimpleGraph

_SEPARATORS, _DECIMAL_COMMAS = bytes.maketrans(b",", b" "), bytes.maketrans(b",;", b". ")


def is_adjacency(square: NDArray[Any], names: Sequence[Any] = ()) -> bool:
    """Know a matrix by what no list of edges is like: all 0 or 1, or with no loops."""
    if square.dtype.kind not in "biuf" or square.shape != (len(square),) * 2 or "source" in names:
        return False
    if len(square) != 2 and np.isin(square, (0, 1)).all():
        return True
    return not square.diagonal().any() and (len(square) > 3 or np.array_equal(square, square.T))


def read_matrix(text: bytes, weighted: bool, names: Sequence[str] = ()) -> SimpleGraph | None:
    """Read rows of numbers, if they are an adjacency matrix. `names` are those of its columns."""
    text = text.translate(_DECIMAL_COMMAS if b";" in text else _SEPARATORS, b'"').strip()
    if len(text.partition(b"\n")[0].split()) ** 2 < max(9, text.count(b"\n")):
        return None
    try:
        square = np.array([row for line in text.split(b"\n") if (row := line.split())], float)
    except ValueError:
        return None
    ids = names if len(names) == len(square) else ()  # Other words are a title.
    return from_matrix(square, weighted, ids) if is_adjacency(square, names) else None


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
