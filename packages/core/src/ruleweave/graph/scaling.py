"""Bringing a block of numbers to one scale, be they word counts, measurements or pixels."""

from collections.abc import Callable
from math import prod

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from ruleweave.graph.encoding import Scaling
from ruleweave.graph.graph import Matrix
from ruleweave.graph.mapping import pieces

_LEAST_WORDS = 50
_DENSEST_COUNTS = 0.2


def fit_scaling(block: Matrix, measured: bool = False) -> Scaling:
    """Choose and fit a scaling. Counts are many columns, never negative and mostly zero.

    A block that is known to hold some `measured` column is never taken for counts.
    """
    if block.ndim > 2:
        return _fit_pixels(block)
    rows, width = block.shape
    parts = [block.data] if sparse.issparse(block) else pieces(block)
    thin = sum(map(np.count_nonzero, parts)) <= _DENSEST_COUNTS * rows * width
    wordy = width >= _LEAST_WORDS and thin and not measured
    if wordy and (sparse.issparse(block) or not _any_negative(block)):
        return Scaling(method="counts", columns=width)
    block = block.toarray() if sparse.issparse(block) else block
    known = sum(np.isfinite(part).sum(axis=0) for part in pieces(block))
    center = _sums(block, lambda cells: cells) / np.maximum(known, 1)
    spread = np.sqrt(_sums(block, lambda cells: (cells - center) ** 2) / np.maximum(known, 1))
    gaps = np.flatnonzero(known < rows)
    return Scaling(
        method="standard",
        columns=width,
        scale=_scale(center, spread),
        center=center.tolist(),
        gaps=(*gaps.tolist(),),
    )


def image_shape(block: Matrix) -> tuple[int, ...]:
    """Return the height, width and channels of a block's rows, or nothing if they are flat."""
    return (*block.shape[1:], 1)[:3] if block.ndim > 2 else ()


def scaled(block: Matrix, scaling: Scaling) -> Matrix:
    if scaling.method == "pixels":
        pixels = _dense(block, np.float32).reshape(-1, len(scaling.scale))
        center, scale = np.array([scaling.center, scaling.scale], np.float32)
        return ((pixels - center) * scale).reshape(-1, scaling.columns)
    if scaling.method == "counts":
        counts = sparse.csr_array(block, dtype=np.float64, copy=True)
        counts.data = np.nan_to_num(counts.data)
        length = np.sqrt(counts.power(2).sum(axis=1))
        return (sparse.diags_array(1 / np.where(length > 0, length, 1)) @ counts).astype(np.float32)
    cells = _dense(block)
    values = (cells - scaling.center) * scaling.scale
    values = values if np.isfinite(values).all() else np.nan_to_num(values)
    return np.hstack([values, np.isnan(cells[:, scaling.gaps])], dtype=np.float32)


def _any_negative(block: Matrix) -> bool:
    return any((part < 0).any() for part in pieces(block))


def _sums(block: Matrix, term: Callable[[Matrix], Matrix]) -> Matrix:
    """Add up a term over each column's finite cells."""
    parts = map(_dense, pieces(block))
    return sum(term(cells).sum(axis=0, where=np.isfinite(cells)) for cells in parts)


def _fit_pixels(images: Matrix) -> Scaling:
    shape = image_shape(images)
    pixels = images.reshape(-1, shape[-1])
    center, spread = pixels.mean(axis=0, dtype=np.float64), pixels.std(axis=0, dtype=np.float64)
    return Scaling(
        method="pixels",
        columns=prod(shape),
        scale=_scale(center, spread),
        center=center.tolist(),
        shape=shape,
    )


def _scale(center: Matrix, spread: Matrix) -> tuple[float, ...]:
    """Return 1 / spread, or 0 for what does not vary."""
    varies = spread > 1e-12 * np.abs(center)
    return tuple(np.divide(1, spread, out=np.zeros(len(spread)), where=varies).tolist())


def _dense(block: Matrix, dtype: DTypeLike = np.float64) -> Matrix:
    return np.asarray(block.toarray() if sparse.issparse(block) else block, dtype)
