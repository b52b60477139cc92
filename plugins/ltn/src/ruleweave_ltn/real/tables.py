"""Tensors whose first axes belong to variables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, Self

from keras import ops

from ruleweave_keras import Tensor, gather

Axes = Sequence[int]
Size = Any
"""An integer, or a scalar tensor where the size is not known until the step runs."""


@dataclass(frozen=True)
class Table:
    """A value for each combination of individuals: `values` is [*axes, *features]."""

    axes: tuple[int, ...]
    values: Tensor

    @property
    def sizes(self) -> tuple[Size, ...]:
        return tuple(ops.shape(self.values)[: len(self.axes)])

    @property
    def features(self) -> tuple[Size, ...]:
        return tuple(ops.shape(self.values)[len(self.axes) :])

    def along(self, axes: Axes, features: int = 0) -> Tensor:
        """Return the values on `axes` and at least so many feature axes, ready to broadcast."""
        order = [self.axes.index(axis) for axis in axes if axis in self.axes]
        values, own = self.values, len(self.values.shape) - len(self.axes)
        if order != sorted(order):
            values = ops.transpose(values, [*order, *range(len(order), len(values.shape))])
        places = [slice(None) if axis in self.axes else None for axis in axes]
        places += [None] * (features - own)
        return values[tuple(places)] if None in places else values

    def rows(self) -> Tensor:
        """Return [combinations, *features]."""
        return ops.reshape(self.values, (prod(self.sizes), *self.features))

    def at(self, positions: Sequence[Tensor]) -> Tensor:
        """Return the values at some positions on each axis, which broadcast against each other."""
        flat = 0
        for position, size in zip(positions, self.sizes, strict=True):
            flat = flat * size + position
        return gather(self.rows(), flat)

    def anywhere(self, axes: Axes) -> Self:
        """Tell, for each combination on `axes`, whether a 0/1 table has a 1 along the others."""
        others = [place for place, axis in enumerate(self.axes) if axis not in axes]
        values = ops.minimum(ops.sum(self.values, axis=others), 1.0) if others else self.values
        return type(self)(tuple(axis for axis in self.axes if axis in axes), values)


def aligned(tables: Sequence[Table]) -> tuple[tuple[int, ...], list[Tensor]]:
    """Return all the axes of some tables, and the values of each, ready to broadcast."""
    axes = tuple(dict.fromkeys(axis for table in tables for axis in table.axes))
    features = max(len(table.features) for table in tables)
    return axes, [table.along(axes, features) for table in tables]


def everywhere(masks: Sequence[Table]) -> Table:
    """Return the conjunction of 0/1 tables."""
    axes, values = aligned(masks)
    return Table(axes, prod(values))


def unravel(rows: Tensor, sizes: Mapping[int, Size]) -> dict[int, Tensor]:
    """Return the position on each axis of some rows, where the last axis varies fastest."""
    positions = {}
    for axis, size in reversed([*sizes.items()]):
        # An empty axis has no rows, but its size is divided by all the same.
        divisor = ops.maximum(size, 1)
        rows, positions[axis] = rows // divisor, rows % divisor
    return positions
