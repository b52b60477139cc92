"""The truth of a formula for every combination of the classes that it reads."""

from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruleweave.logic import syntax as s
from ruleweave.logic.bindings import Bindings, Index
from ruleweave.logic.joins import holds, outer_rows
from ruleweave.logic.source import Span
from ruleweave.logic.typed import Ranging, learned_cells
from ruleweave.logic.world import World

_CHUNK = 2**20


class Tables(NamedTuple):
    """Truth tables over a formula's `learned_cells`.

    Attributes:
        truths: The distinct tables, as [tables, classes of the first cell, of the second, ...].
        which: The table of each row.
        blank: The rows that read a blank cell.
    """

    truths: NDArray[np.bool_]
    which: Index
    blank: NDArray[np.bool_]


def tabulate(formula: s.Node, world: World, table: Bindings, place: Span) -> Tables:
    """Try all classes in the place of each predicted cell, once for each distinct context."""
    cells = learned_cells(formula)
    axes = [Ranging(f"#{n}", cell.set, cell.column, classes=True) for n, cell in enumerate(cells)]
    formula = s.substitute(formula, dict(zip(cells, axes, strict=True)))
    contexts, places = outer_rows(formula, table)
    domains = [world.domain(axis) for axis in axes]
    shape = tuple(map(len, domains))
    check_limit(states := prod(shape), "states", "combinations of classes at once", world, place)
    check_limit(states * len(contexts), "values", "combinations of classes in all", world, place)

    grids = [grid.ravel() for grid in np.meshgrid(*domains, indexing="ij")]
    truths, blank = np.zeros((len(contexts), states), bool), np.zeros(len(contexts), bool)
    for start in range(0, len(contexts), step := max(_CHUNK // states, 1)):
        rows = np.arange(start, min(start + step, len(contexts)))
        cases = contexts.take(np.repeat(rows, states)).binding(
            {axis: np.tile(grid, len(rows)) for axis, grid in zip(axes, grids, strict=True)}
        )
        found = holds(formula, world, cases).reshape(len(rows), states)
        # A blank cell spoils every case. One case alone, as a division by zero, is just false.
        truths[rows], blank[rows] = found == 1, np.isnan(found).all(axis=1)
    distinct, which = distinct_tables(truths.reshape(-1, *shape))
    return Tables(distinct, which[places], blank[places])


def distinct_tables(truths: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], Index]:
    """Return the distinct tables along the first axis, and where each of ours went."""
    packed: NDArray[Any] = np.packbits(truths.reshape(-1, prod(truths.shape[1:])), axis=1)
    keys = np.ascontiguousarray(packed).view(f"V{packed.shape[1]}")[:, 0]
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return truths[first], which


def check_limit(size: int, limit: str, what: str, world: World, place: Span) -> None:
    if size > (most := getattr(world.limits, limit)):
        raise place.error(
            f"to guarantee this rule takes {size:,} {what}, and the limit is {most:,}. "
            f"Split or narrow it, give it a weight in place of [hard], or raise `limits.{limit}`."
        )
