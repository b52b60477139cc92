"""What do checkpoints cost, and does a run that is killed twice end as an unbroken one?"""

import json
import re
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np

import ruleweave as rw
from benchmarks import citations, tables
from ruleweave.experiment.checkpoints import Checkpoints


def main(arguments: Namespace) -> None:
    cora = (arguments.data / "cora").resolve()
    small = citations.experiment(cora, citations.nodes_of(cora), citations.SAME)
    small["data"]["nodes"]["paper"]["path"] = cora / "nodes.csv"
    facts = np.random.default_rng(0).integers(0, (50_000, 10, 50_000), (100_000, 3))
    large = {
        "task": "link",
        "data": {"train": facts.astype(str).tolist(), "val": 0, "test": 0},
        "model": {"dimension": 256},
        "train": {"use": "embeddings", "epochs": 10},
    }
    if re.search(arguments.only, "cost"):
        columns = "Run", "Training, s", "Saves", "Most on disk, MB", "In checkpoints, ms", "Share"
        tables.header("The cost of checkpoints", *columns)
        for name, settings in {"Cora, a rule": small, "link, 50,000 entities": large}.items():
            tables.row(name, *_cost(settings))
    if re.search(arguments.only, "kills"):
        tables.header("Cora with a rule, under kill -9", "Kills", "Same predictions and metrics")
        tables.row(*_killed(small))


def _cost(settings: dict[str, Any]) -> tuple[object, ...]:
    """Time the checkpoints' own calls: two whole runs differ by far more through noise alone."""
    spent, trained, sizes = [], [], {}

    def keep(
        store: Checkpoints, record: Any, last: bool, real: Callable[..., None] = Checkpoints.keep
    ) -> None:
        start = time.perf_counter()
        real(store, record, last)
        spent.append(time.perf_counter() - start)
        trained.append(store.manifest.seconds)
        if store.saved:
            sizes[_held(store.folder)] = sum(path.stat().st_size for path in store.folder.iterdir())

    with TemporaryDirectory() as scratch, patch.object(Checkpoints, "keep", keep):
        rw.run(settings, Path(scratch) / "run")
    figures = f"{max(sizes.values(), default=0) / 1e6:.1f}", f"{1000 * sum(spent):.0f}"
    return f"{trained[-1]:.1f}", len(sizes), *figures, f"{sum(spent) / trained[-1]:.2%}"


def _killed(settings: dict[str, Any], most: int = 2) -> tuple[int, bool]:
    """Kill the command soon after each new checkpoint, and then let it finish."""
    with TemporaryDirectory() as scratch:
        (path := Path(scratch) / "e.yaml").write_text(json.dumps(settings, default=str))
        whole, out = rw.run(path, path.with_name("whole")).path, path.with_name("out")
        command = [sys.executable, "-m", "ruleweave", "run", path, "--out", out, "--resume"]
        kills, folder = 0, path.with_name("out.unfinished")
        while not out.exists():
            before = _held(folder)
            with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
                while process.poll() is None and (kills == most or _held(folder) <= before):
                    time.sleep(0.1)
                time.sleep(0.5)
                if process.poll():
                    raise SystemExit("the run failed")
                kills += process.poll() is None
                process.kill()
        names = "predictions.csv", "metrics.json"
        return kills, all((out / n).read_bytes() == (whole / n).read_bytes() for n in names)


def _held(folder: Path) -> float:
    """Return the seconds of training that a folder's checkpoints hold."""
    try:
        return float(json.loads((folder / "checkpoints.json").read_bytes())["seconds"])
    except FileNotFoundError:
        return 0.0
