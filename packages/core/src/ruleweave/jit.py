"""Compiling with numba."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any
from zlib import crc32


def jit(**options: Any) -> Callable[[Any], Any]:
    """Return `numba.njit` for functions that allocate nothing, with a cache if one can be written.

    They count no references to arrays, which would take most of their time. The cache holds until
    any file in the function's folder changes, so a function may call those of its neighbours.
    """
    from numba import njit

    plain = partial(njit, error_model="numpy", _nrt=False, **options)

    def decorate(function: Any) -> Any:
        # Numba names its cache after the function, and looks for changes in that one file alone.
        function.__qualname__ += f"_{_checksum(Path(function.__code__.co_filename).parent):x}"
        try:
            return plain(function, cache=True)
        except RuntimeError:  # No folder can be written, so each process compiles anew.
            return plain(function)

    return decorate


@cache
def _checksum(folder: Path) -> int:
    return crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))
