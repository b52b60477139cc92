"""Loops that numba compiles, unless the facts are so few that Python would be done before it."""

from collections.abc import Callable
from time import process_time
from typing import Any

import numpy as np
from numba.extending import register_jitable

from ruleweave.jit import jit
from ruleweave_kg.mining.links import Links

_WALKS = 100_000
"""The most walks of three steps in facts that Python takes on."""
_SECONDS = 1.0
"""The time in Python after which a loop is compiled all the same."""

inner = register_jitable(error_model="numpy", _nrt=False)
"""Marks a function that kernels call. It is compiled with them, and otherwise plain Python."""


class Kernel:
    """Call it with the links that the loop is about, and then with the loop's own arguments."""

    def __init__(self, loop: Callable[..., Any]) -> None:
        self._loop, self._compiled, self._spent = loop, jit()(loop), 0.0

    def __call__(self, links: Links, *arguments: Any) -> Any:
        if links.walks > _WALKS or self._spent > _SECONDS:
            return self._compiled(*arguments)
        began = process_time()
        with np.errstate(over="ignore"):  # Fingerprints are meant to wrap round.
            found = self._loop(*arguments)
        self._spent += process_time() - began
        return found
