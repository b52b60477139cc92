"""Bringing a block of numbers to one scale, whether they are word counts or measurements."""

import numpy as np
from scipy import sparse

from ruleweave.graph.encoding import Scaling
from ruleweave.graph.graph import Matrix

_LEAST_WORDS = 50
_DENSEST_COUNTS = 0.2


def fit_scaling(block: Matrix) -> Scaling:
    """Choose and fit a scaling. Counts are many columns, never negative and mostly zero."""
    rows, width = block.shape
    values = block.data if sparse.issparse(block) else block
    thin = np.count_nonzero(values) <= _DENSEST_COUNTS * rows * width
    if width >= _LEAST_WORDS and thin and (sparse.issparse(block) or not (values < 0).any()):
        return Scaling(method="counts", columns=width)
    cells = np.ma.masked_invalid(_dense(block))
    center, spread = cells.mean(axis=0).filled(0), cells.std(axis=0).filled(0)
    varies = spread > 1e-12 * np.abs(center)
    scale = np.divide(1, spread, out=np.zeros(width), where=varies)
    gaps = np.flatnonzero(np.ma.getmaskarray(cells).any(axis=0))
    return Scaling(
        method="standard",
        columns=width,
        scale=scale.tolist(),
        center=center.tolist(),
        gaps=(*gaps.tolist(),),
    )


def scaled(block: Matrix, scaling: Scaling) -> Matrix:
    if scaling.method == "counts":
        counts = sparse.csr_array(block, dtype=np.float64, copy=True)
        counts.data = np.nan_to_num(counts.data)
        length = np.sqrt(counts.power(2).sum(axis=1))
        return (sparse.diags_array(1 / np.where(length > 0, length, 1)) @ counts).astype(np.float32)
    cells = _dense(block)
    values = np.nan_to_num((cells - scaling.center) * scaling.scale)
    return np.hstack([values, np.isnan(cells[:, scaling.gaps])], dtype=np.float32)


def _dense(block: Matrix) -> Matrix:
    return np.asarray(block.toarray() if sparse.issparse(block) else block, np.float64)
