"""Finding out, in a new process, whether loading something imports a deep learning library."""

import os
import subprocess
import sys
import traceback
from functools import cache
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pkgutil import resolve_name
from typing import Any

_HEAVY = ("keras", "tensorflow", "jax", "torch")
_FOUND = 3


@cache
def heavy_import(target: str) -> str | None:
    """Say which lines import one, when `target` is imported and asked for any components."""
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__, target],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
    )
    if done.returncode not in (0, _FOUND):
        raise AssertionError(f"{target} does not import in a new process:\n{done.stderr}")
    return done.stdout if done.returncode else None


class _Tripwire(MetaPathFinder, Loader):
    """Ends the process at such an import, so the answer is quick and needs no Keras installed."""

    def find_spec(self, fullname: str, *_: Any, **__: Any) -> ModuleSpec | None:
        return ModuleSpec(fullname, self) if fullname in _HEAVY else None

    def exec_module(self, module: Any) -> None:
        frames = [
            frame
            for frame in traceback.extract_stack()
            if frame.filename != __file__
            and not any(part in frame.filename for part in ("<frozen", "importlib", "pkgutil"))
        ]
        print(f"{module.__name__}, through:\n{''.join(traceback.format_list(frames))}", flush=True)
        os._exit(_FOUND)


if __name__ == "__main__":
    sys.meta_path.insert(0, _Tripwire())
    list(getattr(resolve_name(sys.argv[1]), "ruleweave_components", tuple)())
