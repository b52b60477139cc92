"""Sudoku of any size."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isqrt
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ruleweave.errors import UserError, counted
from ruleweave.problems.answers import numbers
from ruleweave.problems.solver import Problem, WrongAnswer

LONGEST_SIDE = 64


@dataclass(frozen=True, eq=False, repr=False)
class Sudoku(Problem):
    """A grid to fill, so that each row, column and box has each digit once.

    An answer is the full grid of digits from 1 to `side`, as [side, side] or flat.

    Attributes:
        givens: int32 [side, side], with 0 for a blank. Givens that clash make it infeasible.
        box: A box's height and width. By default it is as square as can be, and never tall.
        symbols: How the user writes the digits. By default, as numbers.
    """

    kind: ClassVar[str] = "sudoku"
    decision: ClassVar[bool] = True

    givens: Any
    box: tuple[int, int] = (0, 0)
    symbols: Sequence[str] = ()

    def __post_init__(self) -> None:
        givens = np.asarray(self.givens)
        side = isqrt(givens.size)
        if givens.shape not in ((side, side), (side * side,)) or not 0 < side <= LONGEST_SIDE:
            raise UserError(
                f"the puzzle has shape {givens.shape}. Give a square grid, such as 9 by 9, "
                f"with at most {LONGEST_SIDE} rows."
            )
        if givens.dtype.kind not in "iuf" or not np.isin(givens, range(side + 1)).all():
            raise UserError(f"each cell is a number from 1 to {side}, or 0 for a blank.")
        height = max(each for each in range(1, isqrt(side) + 1) if side % each == 0)
        box = self.box if any(self.box) else (height, side // height)
        symbols = tuple(self.symbols or map(str, range(1, side + 1)))
        if min(box) < 1 or not box[0] * box[1] == len(set(symbols)) == len(symbols) == side:
            raise UserError(f"a grid of side {side} needs {side} symbols, and {side} cells a box.")
        givens = givens.reshape(side, side).astype(np.int32)
        vars(self).update(givens=givens, box=box, symbols=symbols)

    def __str__(self) -> str:
        return f"{self.side} by {self.side}, {counted((self.givens > 0).sum(), 'given')}"

    @property
    def side(self) -> int:
        return len(self.givens)

    @cached_property
    def units(self) -> NDArray[np.int64]:
        """[3 side, side]: the cells, counted row by row, of each row, column and box."""
        height, width = self.box
        cells = np.arange(self.side**2).reshape(self.side, self.side)
        boxes = cells.reshape(width, height, height, width).swapaxes(1, 2)
        return np.concatenate([cells, cells.T, boxes.reshape(cells.shape)])

    @cached_property
    def groups(self) -> NDArray[np.int64]:
        """[4 side², side]: the sets of candidates of which an answer takes exactly one each.

        Candidate `side * cell + digit - 1` puts a digit in a cell. The cells' groups come first,
        and then those of each digit in each unit.
        """
        cells = np.arange(self.side**3).reshape(-1, self.side)
        return np.vstack([cells, cells[self.units].swapaxes(1, 2).reshape(-1, self.side)])

    def verify(self, answer: ArrayLike) -> float:
        digits = numbers(np.ravel(answer), self.side**2, "cell", 1, self.side)
        givens = self.givens.ravel()
        if ((givens > 0) & (digits != givens)).any():
            raise WrongAnswer("the grid changes a given.")
        if (np.sort(digits[self.units]) != np.arange(1, self.side + 1)).any():
            raise WrongAnswer("the grid repeats a digit in a row, a column or a box.")
        return 0

    def solution(self, answer: ArrayLike) -> Any:
        """Write the grid row by row on one line, with spaces if any symbol is long."""
        gap = " " if max(map(len, self.symbols)) > 1 else ""
        return gap.join(self.symbols[digit - 1] for digit in np.ravel(answer).tolist())
