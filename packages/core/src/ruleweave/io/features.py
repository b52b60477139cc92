"""Feature matrices and images, from memory or from NumPy's and SciPy's files."""

import math
import zipfile
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from ruleweave.errors import UserError, listing
from ruleweave.files import opening
from ruleweave.graph.column import frozen
from ruleweave.graph.graph import Matrix
from ruleweave.graph.mapping import LEAST_MAPPED, pieces, stacked
from ruleweave.io.table import Table

_BEST_DEFLATE_RATIO = 1032
_MOST_COLOURS = 4
_MOST_EMPTY_COLUMNS = 2**24
_DAMAGE = (ValueError, KeyError, TypeError, RuntimeError, TokenError, zipfile.BadZipFile)


def read_features(source: Any, table: Table, shape: tuple[int, ...] | None = None) -> Matrix:
    """Return one row of finite float32 numbers for each row of a table, in CSR form if sparse.

    A row may be an image, [height, width] or [height, width, channels]. `shape` makes it one.
    A large dense matrix is memory-mapped.
    """
    if isinstance(source, Path):
        origin, matrix = str(source), _load(source)
    else:
        origin = f"the features of {table.origin}"
        matrix = source if sparse.issparse(source) else np.asarray(source)
    _check_axes(matrix.shape, origin)
    if matrix.dtype.kind not in "biuf":
        raise UserError(f"{origin}: the values are {matrix.dtype}. Convert them to real numbers.")
    if matrix.shape[0] != len(table):
        raise UserError(
            f"{origin}: {matrix.shape[0]:,} rows of features, but {table.origin} has "
            f"{len(table):,} rows. Give one for each, in the same order."
        )
    matrix = _as_float32(_as_images(matrix, shape, origin) if shape else matrix)
    if len(wrong := _non_finite_rows(matrix)):
        raise UserError(
            f"{origin}: row {wrong[0]} (for {table.where(wrong[0])}) has a value that is NaN, "
            "infinite or beyond float32. Replace it with a number."
        )
    return matrix


def _check_axes(shape: tuple[int, ...], origin: str) -> None:
    if not 2 <= len(shape) <= 4 or not all(shape[1:]):
        raise UserError(
            f"{origin}: the shape is {shape}. Reshape it to [rows, features] or, for images, "
            "[rows, height, width] or [rows, height, width, channels]."
        )
    if len(shape) == 4 and shape[1] <= _MOST_COLOURS < shape[2] == shape[3]:
        raise UserError(
            f"{origin}: the shape is {shape}, which looks like images with their channels first. "
            "Put them last, with numpy.moveaxis(images, 1, -1)."
        )


def _as_images(matrix: Matrix, shape: tuple[int, ...], origin: str) -> Matrix:
    if (size := math.prod(matrix.shape[1:])) != math.prod(shape):
        raise UserError(
            f"{origin}: a row has {size:,} values, but `shape: {[*shape]}` needs "
            f"{math.prod(shape):,}. Give the height, the width and any channels."
        )
    return (matrix.toarray() if sparse.issparse(matrix) else matrix).reshape(-1, *shape)


@np.errstate(over="ignore")  # An overflow is reported with its row.
def _as_float32(matrix: Matrix) -> Matrix:
    if not sparse.issparse(matrix):
        if not (isinstance(matrix, np.memmap) and matrix.dtype == np.float32):
            matrix = stacked(pieces(matrix), matrix.shape)
        return frozen(matrix, np.float32)
    matrix = sparse.csr_array(matrix, dtype=np.float32, copy=True)
    matrix.sum_duplicates()
    return matrix


def _non_finite_rows(matrix: Matrix) -> Any:
    if sparse.issparse(matrix):
        return matrix.indptr.searchsorted(np.flatnonzero(~np.isfinite(matrix.data)), "right") - 1
    finite = [np.isfinite(part).all(axis=(*range(1, part.ndim),)) for part in pieces(matrix)]
    return np.flatnonzero(~np.concatenate(finite))


def _load(path: Path) -> Matrix:
    if path.suffix.lower() not in (".npy", ".npz"):
        raise UserError(
            f"{path}: a features file is .npy or .npz. To name columns, write a list: "
            f"`features: [{path.name}]`."
        )
    with opening(path):
        try:
            if path.suffix.lower() == ".npz":
                return _load_archive(path)
            with path.open("rb") as file:
                size = _checked_size(file, path.stat().st_size, path)
            return np.load(path, "r" if size >= LEAST_MAPPED else None, allow_pickle=False)
        except UserError:
            raise
        except _DAMAGE as error:
            raise UserError(
                f"{path}: not a sound {path.suffix} file ({error}). Save it again with "
                "numpy.save or scipy.sparse.save_npz."
            ) from None


def _load_archive(path: Path) -> Matrix:
    with zipfile.ZipFile(path) as archive:
        most = path.stat().st_size * _BEST_DEFLATE_RATIO
        for member in archive.infolist():
            with archive.open(member) as file:
                _checked_size(file, min(member.file_size, most), path)
    with np.load(path, allow_pickle=False) as arrays:
        if len(arrays) == 1:
            return arrays[arrays.files[0]]
        if "format" not in arrays:
            raise UserError(
                f"{path}: holds {len(arrays)} arrays ({listing(arrays)}). Save the features alone."
            )
    matrix = sparse.load_npz(path)
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)  # SciPy's loops trust the indices that they are given.
    if matrix.shape[-1] > matrix.nnz + _MOST_EMPTY_COLUMNS:
        raise UserError(
            f"{path}: the header declares {matrix.shape[-1]:,} columns for only {matrix.nnz:,} "
            "values. Save it without its empty columns."
        )
    return matrix


def _checked_size(file: IO[bytes], size: int, path: Path) -> int:
    """Count the values. Refuse pickles, and a shape that is larger than the file."""
    is_first_version = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise UserError(f"{path}: holds pickled objects, which are never loaded. Save numbers.")
    if (declared := math.prod(shape) * dtype.itemsize) > size:
        raise UserError(
            f"{path}: the header declares the shape {shape}, or {declared:,} bytes, but the file "
            f"holds at most {size:,}. It is damaged or cut short: save it again."
        )
    return math.prod(shape)
