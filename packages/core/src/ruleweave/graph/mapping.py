"""Matrices that stay in files, and going through a large one piece by piece."""

import mmap
from collections.abc import Iterable, Iterator
from math import prod
from tempfile import TemporaryFile, gettempdir
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruleweave.errors import UserError

LEAST_MAPPED = 2**25
"""A dense matrix of this many values, or more, is memory-mapped."""
_PIECE = 2**21


def spans(rows: int, width: int) -> Iterator[slice]:
    """Cut some rows into runs of a few million values. There is always one."""
    step = max(_PIECE // max(width, 1), 1)
    return (slice(start, start + step) for start in range(0, max(rows, 1), step))


def pieces(matrix: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Yield runs of a dense matrix's rows, and then let go of those that a file holds."""
    for span in spans(len(matrix), prod(matrix.shape[1:])):
        yield matrix[span]
    release(matrix)


def release(matrix: Any) -> None:
    """Hand back the pages of a read-only mapping, which would count as this process's memory."""
    while isinstance(matrix, np.ndarray) and not matrix.flags.writeable:
        matrix = matrix.base
    if isinstance(matrix, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        matrix.madvise(mmap.MADV_DONTNEED)


def stacked(parts: Iterable[NDArray[Any]], shape: tuple[int, ...]) -> NDArray[np.float32]:
    """Join runs of rows as float32. A large result is mapped from a file that has no name."""
    if prod(shape) < LEAST_MAPPED:
        return np.concatenate([*parts], dtype=np.float32)
    try:
        with TemporaryFile() as file:
            # Written, not assigned through the mapping, so that a full disk is an error.
            for part in parts:
                file.write(np.ascontiguousarray(part, np.float32).data)
            file.flush()
            return np.asarray(np.memmap(file, np.float32, "r", shape=shape))
    except OSError as error:
        raise UserError(
            f"cannot keep {4 * prod(shape):,} bytes of features in {gettempdir()} "
            f"({error.strerror}). Set TMPDIR to a folder with room for them."
        ) from None
