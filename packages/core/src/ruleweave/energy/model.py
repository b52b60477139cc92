"""The interface of an energy model."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray


class EnergyModel(Protocol):
    """A distribution over named binary variables: P(state) ∝ exp(−energy(state))."""

    @property
    def variables(self) -> Sequence[str]: ...

    def energy(self, states: NDArray[np.int8]) -> NDArray[np.float64]:
        """Map [states, variables] of 0 and 1 to [states], with any hidden units summed out.

        An impossible state has infinite energy.
        """
