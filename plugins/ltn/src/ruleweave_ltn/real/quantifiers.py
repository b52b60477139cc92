"""Laying a table out as the groups of rows that a `Semantics` quantifies over."""

from collections.abc import Iterator

from keras import ops

from ruleweave.logic import Groups
from ruleweave_keras import Tensor
from ruleweave_ltn.real.tables import Size

_ROUNDS = 31
"""Enough to halve any int32 size to one."""


def selected(count: Size, size: Size, mask: Tensor | None) -> Groups:
    """Return `count` groups of `size` rows, and a last one for the rows that are not in `mask`."""
    ids = ops.arange(count * size) // ops.maximum(size, 1)
    return Groups(ids if mask is None else ops.where(mask[:, 0] > 0, ids, count), count + 1)


def paired(count: Size, size: Size) -> Groups:
    """Return `count` groups of `size` rows, with the pairings that counting needs."""
    return Groups(selected(count, size, None).ids, count, [*_knockout(count, size)])


def _knockout(count: Size, size: Size) -> Iterator[Tensor]:
    """Like `pair_up`, for groups of one size, which may be unknown until the step runs."""
    known = isinstance(size, int)
    for _ in range(max(size - 1, 1).bit_length() if known else _ROUNDS):
        half = (max if known else ops.maximum)((size + 1) // 2, 1)
        places = ops.arange(2 * half)
        rows = ops.where(places < size, ops.arange(count)[:, None] * size + places, count * size)
        yield ops.reshape(rows, (count * half, 2))
        size = half
