"""A fast path for rules about the classes of two rows, such as "linked papers share a topic".

The truth of such a grounding is aᵀ T b, for two predictions and one table. So T multiplies each row
once, and not each grounding; and groundings of the same two rows are worked out once and counted.
If T is symmetric, those include an edge and its reverse.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from keras import ops
from numpy.typing import NDArray

from ruleweave.logic import Circuit
from ruleweave.logic.circuit import Cases, Known, Predicted
from ruleweave_keras import Tensor, gather

FEWEST = 4096
"""Fewer groundings stay in the circuit: folded, small batches of one size would differ in size."""


@dataclass(frozen=True)
class Pairs:
    """The leaves of a circuit of that form. Its own arrays' names start with `key`."""

    key: str
    first: Predicted
    second: Predicted
    table: Known

    @classmethod
    def of(cls, circuit: Circuit) -> Self | None:
        match circuit.scope.body:
            case Cases(first, Cases(second, Known(per_row=False, axes=(_, _)) as table)):
                return cls(circuit.key, first, second, table)
        return None

    def fold(self, arrays: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        """Move groundings from the circuit's arrays to distinct pairs. Return what changes."""
        ends = np.stack([arrays[self.first.key], arrays[self.second.key]])
        staying, changed = np.full(ends.shape[1], ends.shape[1] < FEWEST), {}
        # The circuit has diagrams for the groundings that read one cell twice.
        if (owners := arrays.get(f"{self.key}_owners")) is not None:
            staying[owners] = True
            changed[f"{self.key}_owners"] = np.cumsum(staying, dtype=np.int32)[owners] - 1
        moving = ends[:, ~staying].astype(np.int64)
        table = arrays[self.table.key].reshape(self.first.target.width, -1)
        if self.first.target == self.second.target and np.array_equal(table, table.T):
            moving = np.sort(moving, axis=0)
        pairs, counts = np.unique(moving[0] << 32 | moving[1], return_counts=True)
        return changed | {
            self.first.key: ends[0, staying],
            self.second.key: ends[1, staying],
            f"{self.key}_firsts": (pairs >> 32).astype(np.int32),
            f"{self.key}_seconds": (pairs & 0xFFFFFFFF).astype(np.int32),
            f"{self.key}_counts": counts.astype(np.float32),
        }

    def joined(
        self,
        truths: Tensor,
        predictions: Mapping[str, Tensor],
        arrays: Mapping[str, Tensor],
        seen: Callable[[Predicted, Tensor], Tensor],
    ) -> tuple[Tensor, Tensor]:
        """Return the circuit's truths and then the pairs', and how many groundings each is."""
        first, second = (predictions[leaf.target.key] for leaf in (self.first, self.second))
        table = ops.reshape(arrays[self.table.key], (first.shape[1], second.shape[1]))
        ends = arrays[f"{self.key}_firsts"], arrays[f"{self.key}_seconds"]
        if table.shape == (2, 2):  # The guard then looks at each grounding's own predictions.
            a = ops.matmul(seen(self.first, gather(first, ends[0])), table)
            b = seen(self.second, gather(second, ends[1]))
        else:
            a = gather(_padded(ops.matmul(first, table)), ends[0])
            b = gather(_padded(second), ends[1])
        counts = ops.concatenate([ops.ones_like(truths), arrays[f"{self.key}_counts"]])
        return ops.concatenate([truths, ops.sum(a * b, axis=1)]), counts


def _padded(rows: Tensor) -> Tensor:
    """Rows that fill whole vector registers are gathered and scattered faster."""
    return ops.pad(rows, [(0, 0), (0, -rows.shape[1] % 4)]) if rows.shape[1] > 2 else rows
