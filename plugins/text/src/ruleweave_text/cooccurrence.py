"""Which words occur together more often than chance would have it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

_WINDOWS_AT_ONCE = 100_000
_LEAST_PMI = 1e-6  # Less is rounding.


def positive_pmi(documents: Sequence[Sequence[int]], words: int, window: int) -> sparse.csr_array:
    """Return max(0, log p(i, j) / (p(i) p(j))) for each two different words, as [words, words].

    p is the share of sliding windows that hold the words (Yao et al., 2019). A document that is
    shorter than `window` is one window.
    """
    tokens = np.concatenate([np.array(each, np.int32) for each in documents])
    starts, ends = _windows(np.array([*map(len, documents)]), window)
    together = sparse.csr_array((words, words))
    for first in range(0, len(starts), _WINDOWS_AT_ONCE):
        some = slice(first, first + _WINDOWS_AT_ONCE)
        places = starts[some, None] + np.arange(window)
        inside = places < ends[some, None]
        entries = np.ones(inside.sum(), bool), (inside.nonzero()[0], tokens[places[inside]])
        holds = sparse.csr_array(entries, shape=(len(places), words)).astype(np.float32)
        together += holds.T @ holds
    alone, pairs = together.diagonal(), together.tocoo()
    pmi = np.log(pairs.data * len(starts) / (alone[pairs.row] * alone[pairs.col]))
    kept = (pmi >= _LEAST_PMI) & (pairs.row != pairs.col)
    return sparse.csr_array((pmi[kept], (pairs.row[kept], pairs.col[kept])), together.shape)


def strongest(matrix: sparse.csr_array, count: int | None) -> sparse.coo_array:
    """Keep the `count` largest entries of each row. Of equal ones, the first columns stay."""
    matrix = matrix.sorted_indices()
    kept = [
        start + np.argsort(-matrix.data[start:end], kind="stable")[:count]
        for start, end in zip(matrix.indptr, matrix.indptr[1:], strict=False)
    ]
    entries, places = matrix.tocoo(), np.concatenate(kept)
    ends = entries.row[places], entries.col[places]
    return sparse.coo_array((entries.data[places], ends), matrix.shape)


def _windows(lengths: NDArray[np.int64], size: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return where each window starts among all tokens, and where its document ends."""
    ends = np.repeat(np.cumsum(lengths), lengths)
    places = np.arange(len(ends))
    starts = (places + size <= ends) | (places == ends - np.repeat(lengths, lengths))
    return places[starts], ends[starts]
