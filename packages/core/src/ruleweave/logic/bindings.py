"""Tables of values for variables, and the relations that they are joined with."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ruleweave.logic.syntax import Node

Index = NDArray[np.int64]

UNKNOWN = -1
"""Stands for a node that a blank cell would have picked, or for an edge that does not exist."""


@dataclass(frozen=True)
class Bindings:
    """Rows of values for variables, and of row numbers for the edges whose columns are read.

    Attributes:
        origin: The row of the enclosing table that each row extends, in ascending order.
        blank: Rows that satisfy their guards only if a blank cell turns out to.
        share: The share of all such rows that these are, which is less than 1 for a sample.
    """

    values: Mapping[Node, NDArray[Any]]
    origin: Index
    blank: NDArray[np.bool_]
    share: float = 1.0

    @classmethod
    def start(cls, values: Mapping[Node, NDArray[Any]], rows: int) -> Self:
        return cls(values, np.arange(rows), np.zeros(rows, bool))

    def __len__(self) -> int:
        return len(self.origin)

    def take(self, rows: Index) -> Self:
        values = {key: column[rows] for key, column in self.values.items()}
        return type(self)(values, self.origin[rows], self.blank[rows], self.share)

    def sampled_from(self, rows: int) -> int | None:
        """Estimate how many rows some of these stand for, if they are a sample."""
        return round(rows / self.share) if self.share < 1 else None

    def where(self, truth: NDArray[np.float64]) -> Self:
        """Drop the rows where a guard is false, and mark those where it reads a blank."""
        table = self.doubting(np.isnan(truth))
        return table if truth.all() else table.take(np.flatnonzero(truth))

    def unbound(self, node: Node) -> list[Node]:
        return [variable for variable in node.free_variables if variable not in self.values]

    def touches(self, node: Node) -> bool:
        return any(variable in self.values for variable in node.free_variables)

    def binding(self, values: Mapping[Node, NDArray[Any]]) -> Self:
        return replace(self, values={**self.values, **values})

    def doubting(self, blank: NDArray[np.bool_]) -> Self:
        return replace(self, blank=self.blank | blank)

    def distinct(self, keys: Iterable[Node]) -> tuple[Self, Index]:
        """Return the distinct rows over `keys` as a new table, and where each of ours went."""
        kept = {key: self.values[key] for key in keys}
        first, places = distinct_rows([*kept.values()], len(self))
        return self.start({key: column[first] for key, column in kept.items()}, len(first)), places


@dataclass(frozen=True)
class Matches:
    """For each row of a table, a run of `order`: `counts` entries from `starts`."""

    order: Index
    starts: Index
    counts: Index

    @classmethod
    def every(cls, entries: int, rows: int) -> Self:
        """Match each row with all the entries. Until it is taken, this needs no room for rows."""
        return cls(np.arange(entries), np.broadcast_to(0, rows), np.broadcast_to(entries, rows))

    def pairs(self) -> tuple[Index, Index]:
        """Return each row beside each of its matches."""
        rows = np.repeat(np.arange(len(self.counts)), self.counts)
        shift = self.starts - (np.cumsum(self.counts) - self.counts)
        return rows, self.order[np.arange(len(rows)) + shift[rows]]

    def sample(self, size: int, random: np.random.Generator) -> "Matches":
        """Draw `size` of all the pairs uniformly, without listing the others."""
        ends = np.cumsum(self.counts)
        drawn = np.sort(random.choice(ends[-1], size, replace=False, shuffle=False))
        rows = np.searchsorted(ends, drawn, "right")
        found = self.order[drawn + (self.starts + self.counts - ends)[rows]]
        counts = np.bincount(rows, minlength=len(ends))
        return Matches(found, np.cumsum(counts) - counts, counts)


@dataclass(frozen=True, eq=False)
class Relation:
    """Tuples of nodes, a column for each argument. `blank` marks those that are only possible."""

    columns: tuple[Index, ...]
    sizes: tuple[int, ...]
    blank: NDArray[np.bool_]
    _indexes: dict[tuple[int, ...], tuple[Index, Index]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.blank)

    def take(self, rows: NDArray[Any]) -> "Relation":
        return Relation(tuple(each[rows] for each in self.columns), self.sizes, self.blank[rows])

    def distinct(self) -> "Relation":
        """Return each tuple once, in sorted order."""
        if len(self.columns) != 2 or self.blank.any():
            return self.take(distinct_rows(self.columns, len(self))[0])
        # Edges come by the million, and sorting them in place is far cheaper than indexing them.
        keys = self._keys(dict(enumerate(self.columns)), len(self))
        keys.sort()
        if (repeated := keys[1:] == keys[:-1]).any():
            keys = keys[np.append(True, ~repeated)]
        columns = np.divmod(keys, self.sizes[1] + 1, out=(np.empty_like(keys), keys))
        for column in columns:
            column += UNKNOWN
        return Relation(columns, self.sizes, np.zeros(len(keys), bool))

    def matching(self, known: Mapping[int, Index], rows: int) -> Matches:
        """Find, for each of `rows` rows, the tuples with the `known` nodes at those positions."""
        if not (positions := tuple(known)):
            return Matches.every(len(self), rows)
        if positions not in self._indexes:
            keys = self._keys({each: self.columns[each] for each in positions}, len(self))
            order = np.argsort(keys, kind="stable")
            self._indexes[positions] = order, keys[order]
        order, keys = self._indexes[positions]
        return between(order, keys, wanted := self._keys(known, rows), wanted)

    def _keys(self, columns: Mapping[int, Index], rows: int) -> Index:
        keys = np.zeros(rows, np.int64)
        for position, column in columns.items():
            keys *= self.sizes[position] + 1
            keys += column
            keys -= UNKNOWN
        return keys


def between(order: Index, keys: NDArray[Any], low: NDArray[Any], high: NDArray[Any]) -> Matches:
    """Match each pair of bounds with the entries of `order` whose sorted `keys` lie within."""
    starts = np.searchsorted(keys, low, "left")
    return Matches(order, starts, np.searchsorted(keys, high, "right") - starts)


def distinct_rows(columns: Sequence[NDArray[Any]], rows: int) -> tuple[Index, Index]:
    """Return one row of each distinct tuple, in sorted order, and each row's place among them."""
    keys = np.zeros(rows, np.int64)
    for column in columns:
        whole = column.dtype.kind == "i"
        codes = column - UNKNOWN if whole else np.unique(column, return_inverse=True)[1]
        radix = int(codes.max(initial=0)) + 1
        if int(keys.max(initial=0)) * radix >= 2**62:
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys * radix + codes
    _, first, places = np.unique(keys, return_index=True, return_inverse=True)
    return first, places
