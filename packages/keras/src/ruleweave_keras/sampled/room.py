"""Bringing samples to a few sizes, so that XLA compiles their step once or twice."""

from collections import defaultdict
from collections.abc import Callable
from math import ceil, log
from typing import Any

import numpy as np
from numpy.typing import NDArray

Room = Callable[[str, int], int]
"""Maps the name of an axis, and how many rows it has, to how many it is padded to."""

_TRIALS, _MARGIN, _SPREADS, _GROWTH = 10, 1.03, 4, 1.4


def exact(name: str, size: int) -> int:
    return size


def doubling(name: str, size: int) -> int:
    return 1 << max(size - 1, 0).bit_length()


def measured(make: Callable[[int, Room], Any]) -> Room:
    """Return room that nearly every batch fits, given a way to make the n-th of a few on trial."""
    seen: dict[str, list[int]] = defaultdict(list)

    def record(name: str, size: int) -> int:
        seen[name].append(size)
        return size

    for number in range(_TRIALS):
        make(number, record)
    usual = {n: _MARGIN * np.mean(own) + _SPREADS * np.std(own) + 1 for n, own in seen.items()}

    def room(name: str, size: int) -> int:
        return ceil(float(usual[name]) * _GROWTH ** ceil(log(max(size / usual[name], 1), _GROWTH)))

    return room


def grown(values: NDArray[Any], size: int, spare: int = 0) -> NDArray[Any]:
    """Add rows of `spare` up to a size."""
    found = np.full((size, *values.shape[1:]), spare, values.dtype)
    found[: len(values)] = values
    return found
