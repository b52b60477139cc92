"""A semantics whose truth values are literals, so that evaluating a formula builds its circuit."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ruleweave.logic.bindings import Index
from ruleweave.logic.semantics import Groups, Semantics

Literals: TypeAlias = NDArray[np.float64]
"""A variable's number, or minus that for its negation. NaN, for a blank, spreads as in an audit."""

TRUE = 1
"""The variable that always holds. Variable 0 is idle, as it has no negation."""
FIRST = 2
"""The first variable that says whether a cell has a class. The gates follow the last."""


class Gates(Semantics):
    """Collects gates of one kind: each holds if at least `need` of its inputs do.

    Attributes:
        sizes, needs, depths: For each variable, in parts. Only a gate has inputs or a depth.
        inputs: The literals of each gate in turn, in parts.
    """

    def __init__(self, indicators: int) -> None:
        super().__init__()
        self.count = FIRST + indicators
        self.sizes, self.needs = [np.zeros(self.count, np.int32)], [np.zeros(self.count, np.int32)]
        self.inputs = [np.zeros(0, np.int32)]
        self._starts, self._depths = [0], [0]

    @property
    def depths(self) -> NDArray[np.int32]:
        return np.repeat(np.array(self._depths, np.int32), [*map(len, self.sizes)])

    def negation(self, a: Literals) -> Literals:
        return -a

    def conjunction(self, a: Literals, b: Literals) -> Literals:
        groups = np.repeat(np.arange(len(a)), 2)
        return self.at_least(2, np.column_stack([a, b]).ravel(), groups, len(a))

    def exists(self, values: Literals, groups: Groups) -> Literals:
        return self.at_least(1, values, groups.ids, groups.count)

    def between(self, values: Literals, groups: Groups, least: int, most: int | None) -> Literals:
        enough = self.at_least(least, values, groups.ids, groups.count)
        if most is None:
            return enough
        return self.conjunction(enough, -self.at_least(most + 1, values, groups.ids, groups.count))

    def at_least(self, need: int, inputs: Literals, groups: Index, count: int) -> Literals:
        """Return a literal for each of `count` groups of inputs, with a gate only if needed."""
        blank = np.bincount(groups[np.isnan(inputs)], minlength=count) > 0
        needs = need - np.bincount(groups[inputs == TRUE], minlength=count)
        unsettled = np.abs(inputs) > TRUE
        inputs, groups = inputs[unsettled], groups[unsettled]
        sizes = np.bincount(groups, minlength=count)

        outputs = np.where(blank, np.nan, np.where(needs <= 0, TRUE, -TRUE))
        open_ = (needs > 0) & (needs <= sizes) & ~blank
        lone = (open_ & (sizes == 1))[groups]
        outputs[groups[lone]] = inputs[lone]
        if (new := open_ & (sizes > 1)).any():
            outputs[new] = self._add(needs[new], sizes[new], inputs[new[groups]])
        return outputs

    def _add(self, needs: Index, sizes: Index, inputs: Literals) -> Index:
        parts = np.searchsorted(self._starts, np.abs(inputs), "right") - 1
        self._depths.append(1 + int(np.take(self._depths, parts).max()))
        self._starts.append(self.count)
        self.needs.append(needs.astype(np.int32))
        self.sizes.append(sizes.astype(np.int32))
        self.inputs.append(inputs.astype(np.int32))
        self.count += len(needs)
        return np.arange(self.count - len(needs), self.count)
