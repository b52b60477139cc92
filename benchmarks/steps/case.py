"""What the libraries share: the data, the model's sizes and the clock. It needs only SciPy."""

import json
import re
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

DROPOUT, HEADS, LEARNING_RATE, BATCH = 0.5, 8, 0.01, 64


@dataclass(frozen=True)
class Case:
    """Two layers with dropout between them, trained by Adam on the labels of `rows`.

    With `batch`, which says what graph each node is in, the labels are those of whole graphs.
    """

    layer: str
    way: str
    features: Any
    edges: Any
    labels: Any
    rows: Any
    batch: Any
    hidden: int

    @property
    def classes(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def dense(self) -> Any:
        return self.features.toarray() if sparse.issparse(self.features) else self.features


def measure(make: Callable[[Case], Callable[[], float]], seconds: float = 1.5) -> None:
    """Print the first step's time, the median of later ones, peak memory and the last loss.

    A step with a `repeats` attribute takes that many steps in a call, but one in its first call.
    """
    path, layer, way = Path(sys.argv[1]), *sys.argv[2:]
    arrays = dict(np.load(path))
    if "features" not in arrays:
        arrays["features"] = sparse.load_npz(path.with_suffix(".features.npz"))
    step = make(Case(layer, way, **{"batch": None, **arrays, "hidden": int(arrays["hidden"])}))
    times: list[float] = []
    while len(times) < 5 or sum(times[2:]) < seconds:
        start = time.perf_counter()
        loss = step()
        times.append(time.perf_counter() - start)
    later = statistics.median(times[2:]) / getattr(step, "repeats", 1)
    found = {"first": times[0], "step": later, "peak": peak(), "loss": loss}
    print(json.dumps(found))


def peak() -> float:
    """Return the most gigabytes that this process has held. getrusage counts its parent's too."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 2**20
