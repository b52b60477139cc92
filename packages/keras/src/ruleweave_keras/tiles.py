"""A sparse matrix laid out so that multiplying by it needs almost no scatter.

Each row's entries are cut into tiles of one size, the last padded. A tile's sum is a few gathers,
which a compiler fuses and spreads over cores. The first tile of each row comes first, in row
order, and only the further tiles of long rows are scattered.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

FEWEST = 4096
"""A matrix with fewer entries gets no tiles: compiling for them would cost more than they save."""
_SIZES = (2, 4, 8, 16)
_TILE_COST = 6
"""What a further tile costs beyond its slots, in slots."""


def both_ways(
    rows: NDArray[Any], columns: NDArray[Any], shape: tuple[int, int]
) -> dict[str, NDArray[np.int32]]:
    """Return the tiles of a matrix under `in_`, and those of its transpose under `out_`.

    Each has the `entries` and `columns` of its slots, flat, and the `owners` of further tiles.
    The empty array `tiled` says by its length how many entries they hold.
    """
    if len(rows) < FEWEST:
        rows, columns, shape = rows[:0], columns[:0], (0, 0)
    rows, columns = rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False)
    found: dict[str, NDArray[np.int32]] = {"tiled": np.zeros((len(rows), 0), np.int32)}
    for way, own, other, count in ("in", rows, columns, shape[0]), ("out", columns, rows, shape[1]):
        entries, found[f"{way}_owners"] = _tiles(own, count)
        # Padding reads a column that its tile reads anyway, which is then in the cache.
        read = np.append(other, np.int32(0))[np.where(entries < len(own), entries, entries[0])]
        found[f"{way}_entries"], found[f"{way}_columns"] = entries.ravel(), read.ravel()
    return found


def inward(
    lengths: NDArray[Any], loops: NDArray[Any], columns: NDArray[np.int32], size: int
) -> dict[str, NDArray[np.int32]]:
    """Return the `in_` tiles alone, of a matrix whose rows come in order with at most `size` each.

    The last entries, as many as there are rows, begin with one more for each row in `loops`.
    """
    starts, slots = np.cumsum(lengths) - lengths, np.arange(size)[:, None]
    entries = np.full((size + 1, len(lengths)), len(columns), np.int32)
    np.add(starts, slots, out=entries[:-1], where=slots < lengths, casting="unsafe")
    entries[-1, loops] = len(columns) - len(lengths) + np.arange(len(loops))
    return {
        "tiled": np.zeros((len(columns), 0), np.int32),
        "in_entries": entries.ravel(),
        "in_columns": columns.take(entries.ravel(), mode="clip"),
        "in_owners": np.zeros(0, np.int32),
    }


def _tiles(rows: NDArray[Any], count: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Return the entry in each slot, [size, tiles], and the rows that own further tiles.

    Padding has the entry past the last.
    """
    lengths = np.bincount(rows, minlength=count)
    ends = np.cumsum(lengths)

    def further(size: int) -> NDArray[np.int64]:
        return np.maximum(lengths - 1, 0) // size

    size = min(_SIZES, key=lambda size: count * size + further(size).sum() * (size + _TILE_COST))
    extra = further(size)
    owners = np.repeat(np.arange(count), extra)
    turns = 1 + np.arange(len(owners)) - (np.cumsum(extra) - extra)[owners]
    row, turn = np.append(np.arange(count), owners), np.append(np.zeros(count, int), turns)
    starts = ((ends - lengths)[row] + size * turn).astype(np.int32)
    places = starts + np.arange(size, dtype=np.int32)[:, None]
    order = np.append(np.argsort(rows, kind="stable"), len(rows)).astype(np.int32)
    return order[np.where(places < ends[row], places, len(rows))], owners.astype(np.int32)
