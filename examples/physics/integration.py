"""Following a motion through time. The true laws and both networks share this integrator."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

States: TypeAlias = Any
"""An array or a tensor of [particles, 4]: the position q, and then the momentum p."""
Motion: TypeAlias = Callable[[States], States]
"""Gives the rate at which states change."""
Advance: TypeAlias = Callable[[States], States]
"""Gives the states one step later."""
STEP = 0.05


def runge_kutta(motion: Motion, step: float = STEP) -> Advance:
    """The classical method of order 4. It is not symplectic, so it does not protect the energy."""

    def advance(states: States) -> States:
        first = motion(states)
        second = motion(states + step / 2 * first)
        third = motion(states + step / 2 * second)
        fourth = motion(states + step * third)
        return states + step / 6 * (first + 2 * second + 2 * third + fourth)

    return advance


def roll_out(advance: Advance, start: States, steps: int) -> States:
    """Return [steps + 1, particles, 4]."""
    path = [start]
    for _ in range(steps):
        path.append(advance(path[-1]))
    return np.stack(path)
