"""Two workers on loopback, on one core each: their times, and what follows for more workers."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import communities, tables
from ruleweave.workers.cluster import Cluster
from ruleweave.workers.loopback import reserved_addresses

PROJECTED = (4, 8, 16)
NETWORK = 1.25e9
"""The bytes a second of a 10 Gbit/s link."""


def main(arguments: argparse.Namespace) -> None:
    with TemporaryDirectory() as folder:
        communities.generate(Path(folder), nodes=80_000, edges=800_000)
        _times(_pair(arguments.data, folder))


def _times(found: dict[str, Any]) -> None:
    tables.header("All-reduce between two workers", "Bytes", "ms", "MB/s")
    for size, seconds in found["sums"]:
        tables.row(f"{size:,}", f"{1e3 * seconds:.2f}", f"{size / seconds / 1e6:.3g}")
    columns = "One worker, ms", "Two workers, ms", "Exchanged, kB", "Exchange, ms", "Speed-up"
    tables.header("A step, in which each worker takes one batch", "Job", *columns)
    for name, job in found["jobs"].items():
        times = (f"{1e3 * job[key]:.1f}" for key in ("alone", "shared"))
        sent = f"{(job['dense'] + job['rows']) / 1e3:,.0f}", f"{1e3 * job['exchange']:.1f}"
        tables.row(name, *times, *sent, f"{2 * job['alone'] / job['shared']:.2f}")
    tables.header("PROJECTED speed-up, not measured", "Job", *(f"{n} workers" for n in PROJECTED))
    for name, job in found["jobs"].items():
        latency = found["sums"][0][1]
        tables.row(name, *(f"{_projected(job, count, latency):.1f}" for count in PROJECTED))


def _projected(job: dict[str, float], count: int, latency: float) -> float:
    """A ring of N takes N − 1 times the hops of a pair, and 2 (N − 1) / N times its bytes.

    The rows of a table's gradient also grow with N. A byte costs what it did on loopback, and its
    time on the wire besides. The rest of a step stays as it was measured with two.
    """
    waiting = min(job["calls"] * latency, job["exchange"])
    a_byte = (job["exchange"] - waiting) / (job["dense"] + job["rows"]) + 1 / NETWORK
    sent = 2 * (count - 1) / count * (job["dense"] + job["rows"] * count / 2)
    step = job["shared"] - job["exchange"] + (count - 1) * waiting + sent * a_byte
    return count * job["alone"] / step


def _pair(*words: object) -> Any:
    """Run `steps/weave_workers.py` on two workers, and return what the chief prints."""
    command = [sys.executable, "-m", "benchmarks.steps.weave_workers", *map(str, words)]
    with reserved_addresses(2) as addresses:
        configs = ({"TF_CONFIG": Cluster(addresses, index).config()} for index in (0, 1))
        workers = [
            subprocess.Popen(command, env=os.environ | config, stdout=subprocess.PIPE)
            for config in configs
        ]
        chiefs, _ = (each.communicate()[0] for each in workers)
    return json.loads(chiefs)
