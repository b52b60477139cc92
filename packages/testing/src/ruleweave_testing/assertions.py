"""Assertions that say what was found, for arrays too."""

from typing import Any

import numpy as np


def require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise AssertionError(otherwise)


def require_finite(values: Any, what: str) -> None:
    places = np.argwhere(~np.isfinite(values := np.atleast_1d(values)))
    if len(places):
        raise AssertionError(f"{what} is {values[tuple(places[0])]} at {places[0].tolist()}.")


def require_close(found: Any, wanted: Any, what: str, tolerance: float = 1e-4) -> None:
    """Compare to within `tolerance` of the largest wanted value, or of 1. NaN equals nothing."""
    found, wanted = np.asarray(found, np.float64), np.asarray(wanted, np.float64)
    require(found.shape == wanted.shape, f"{what} has shape {found.shape}, not {wanted.shape}.")
    found, wanted = np.atleast_1d(found, wanted)
    scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=1.0)
    if len(places := np.argwhere(~np.isclose(found, wanted, rtol=0, atol=tolerance * scale))):
        first = tuple(places[0])
        where = f", at {places[0].tolist()} ({len(places)} of {found.size} values differ)"
        raise AssertionError(
            f"{what} is {found[first]:.6g}, not {wanted[first]:.6g}{where * (found.size > 1)}."
        )
