"""How wrong a predicted path is. It takes both measures, as standing still keeps the energy."""

import numpy as np

from .integration import STEP, States, roll_out, runge_kutta
from .springs import Springs


def drift(springs: Springs, path: States) -> float:
    """Return the share of its true energy that a system has gained or lost in all, on average."""
    return float(np.abs(springs.gain(path[-1])).mean())


def position_error(springs: Springs, path: States, time: float) -> float:
    """Return a particle's mean distance from its true place, which finer steps find."""
    steps = round(time / STEP)
    truth = roll_out(runge_kutta(springs.motion, STEP / 5), springs.start, 5 * steps)
    return float(np.linalg.norm((path[steps] - truth[-1])[:, :2], axis=1).mean())
