"""Do 1,000 predictions on data of varied size retrace or grow, and what does each cost?"""

import gc
import re
import resource
import runpy
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import ruleweave as rw
from benchmarks import tables

STORED = Path(__file__).parent.parent / "tests/stored"
TIMED = 60
Random = np.random.Generator


class Case(NamedTuple):
    """A stored run, or the same experiment with another `model`, and its sizes of request."""

    folder: str
    low: int
    high: int
    calls: int = 1000
    model: str | None = None

    def run(self) -> Any:
        place = STORED / "format-1" / self.folder
        if self.model is None:
            return rw.load(place / "run")
        return rw.run(place / "data/experiment.yaml", overrides=[f"model={self.model}", "rules="])

    def requests(self, run: Any, count: int) -> Iterator[Any]:
        random = np.random.default_rng(0)
        link = self.folder == "link"
        make = partial(_triples, run) if link else partial(_data, _makers()[self.folder][0])
        return (make(random, size) for size in random.integers(self.low, self.high + 1, count))


CASES = {
    "GCN with a hard rule": Case("graph", 4, 300),
    "MPNN on molecules": Case("wholes", 1, 100),
    "MLP on a table": Case("table", 1, 300),
    "CNN on images": Case("images", 1, 300),
    "RBM on a table": Case("rbm", 1, 300),
    "`task: link`": Case("link", 1, 300),
    "GAT of width 256": Case("graph", 25_000, 30_000, 100, "{name: gat, hidden: 256}"),
}


def main(arguments: Namespace) -> None:
    """`--only` is matched against `growth: CASE` and `time: CASE`."""
    suites = {
        "growth": (_growth, "Calls", "New traces", "Growth, MB"),
        "time": (_times, "DataFrames, ms", "A `Graph`, ms", "Export, ms"),
    }
    for title, (measure, *columns) in suites.items():
        tables.header(f"Serving: {title}", "Run", "Rows", *columns)
        for name, case in CASES.items():
            if re.search(arguments.only, f"{title}: {name}"):
                tables.row(name, f"{case.low:,} to {case.high:,}", *measure(case))


def _growth(case: Case) -> list[str]:
    """Compare the process after a tenth of the calls, and after all."""
    run, marks = case.run(), []
    for call, request in enumerate(case.requests(run, case.calls), 1):
        run.predict(request)
        if call in (case.calls // 10, case.calls):
            marks.append(_held())
    traces, growth = np.subtract(marks[1], marks[0])
    return [f"{case.calls:,}", f"{traces:.0f}", f"{growth:.1f}"]


def _times(case: Case) -> list[str]:
    """Return medians, which the first few calls do not sway."""
    run = case.run()
    requests = [*case.requests(run, min(TIMED, case.calls // 8))]
    graphs = [] if case.folder == "link" else [*map(rw.read, requests)]
    times = [[_timed(partial(run.predict, each)) for each in own] for own in (requests, graphs)]
    times.append(_exported(run, requests))
    return [f"{1000 * np.median(each):.1f}" if each else "" for each in times]


def _makers() -> dict[str, Any]:
    return runpy.run_path(str(STORED / "make.py"))["TABLES"]


def _data(make: Callable[..., Any], random: Random, size: int) -> dict[str, Any]:
    """Return a `data:` block of DataFrames and arrays."""
    frames, *sets = make(random, size)
    nodes, edges = ({name: {**own[name], "path": frames[name]} for name in own} for own in sets)
    if "pixels" in frames:
        nodes["picture"]["features"] = frames["pixels"]
    return {"nodes": nodes, "edges": edges}


def _triples(run: Any, random: Random, size: int) -> pd.DataFrame:
    places = "head", "relation", "tail"
    return pd.DataFrame({place: random.choice(run.facts[place], size) for place in places})


def _exported(run: Any, samples: list[Any]) -> list[float]:
    """Time the exported model on the same raw data, from arrays to arrays."""
    import tensorflow as tf

    with TemporaryDirectory() as folder:
        signature = run.export(folder, network_only=True).signatures[0]
        model = tf.saved_model.load(folder)

    def serve(arrays: dict[str, Any]) -> Any:
        given = {name: tf.constant(values) for name, values in arrays.items()}
        return [each.numpy() for each in model.signatures["serving_default"](**given).values()]

    return [_timed(partial(serve, _arrays(run, each, signature))) for each in samples]


def _arrays(run: Any, data: Any, signature: Any) -> dict[str, Any]:
    if isinstance(data, pd.DataFrame):
        return {name: cells.tolist() for name, cells in data.items()}
    return run.request(data, signature)


def _timed(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _held() -> tuple[int, float]:
    """Return the number of TensorFlow graphs in the process, and its resident megabytes."""
    import tensorflow as tf

    gc.collect()
    # Pages of files are left out, as the system drops them when it likes.
    _, resident, of_files, *_ = map(int, Path("/proc/self/statm").read_text().split())
    graphs = sum(issubclass(type(each), tf.Graph) for each in gc.get_objects())
    return graphs, (resident - of_files) * resource.getpagesize() / 1e6
