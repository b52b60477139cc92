"""Sampled training: is it as accurate, is it faster than PyG's, and how much memory does it take?

`NeighborLoader` needs pyg-lib, so give `--peers` a folder made from conda-forge:

    micromamba create -p DIR -c conda-forge python=3.11 pyg-lib=0.4.0 "pytorch=2.7.1=cpu_mkl*" pip
    DIR/bin/pip install torch_geometric==2.8.1 scipy
"""

import json
import re
import sys
from argparse import Namespace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import ruleweave as rw
from benchmarks import citations, communities, graphs, peers, tables
from benchmarks.costs import cost

NODES, EDGES = 2_000_000, 40_000_000
PYG_WAYS = ("list", "list+worker", "csr", "csr+worker")
BRIEF = ["train.epochs=1", "regularizer.strength=1"]
RUNS = {
    "csv, one epoch, one strength": ("csv", False, BRIEF),
    "csv, symmetric, one epoch, one strength": ("csv", True, BRIEF),
    "parquet, one epoch": ("parquet", False, BRIEF[:1]),
    "parquet, defaults": ("parquet", False, []),
}


def main(arguments: Namespace) -> None:
    with TemporaryDirectory() as scratch:
        _accuracy(arguments)
        _epochs(arguments, Path(scratch) / "graph.npz")
        _runs(arguments, Path(scratch))


def _accuracy(arguments: Namespace) -> None:
    tables.header("Test accuracy on Pubmed, %", "Layer", "Rules", "Whole", "Sampled")
    folder = arguments.data / "pubmed"
    for layer, rules in (("gcn", ()), ("sage", ()), ("gcn", (citations.SAME,))):
        if re.search(arguments.only, f"pubmed {layer} {(name := 'same' if rules else 'none')}"):
            settings = citations.experiment(folder, citations.nodes_of(folder), *rules)
            scores: dict[int | None, list[float]] = {None: [], 10: []}
            for seed, fanout in product(range(arguments.seeds), scores):
                run = rw.run(settings | {"model": layer, "train": {"seed": seed, "fanout": fanout}})
                scores[fanout].append(run.metrics["test"]["label"]["accuracy"])
            tables.row(layer, name, *map(tables.percent, scores.values()))


def _epochs(arguments: Namespace, path: Path) -> None:
    tables.header("A sampled epoch", "Layer", "Library", "Way", "Seconds", "Peak, GB")
    for layer in ("sage", "gat"):
        ways = [
            ("weave", "run"),
            *(("pyg", way) for way in PYG_WAYS[: 4 if layer == "sage" else 2]),
        ]
        for library, way in ways:
            if re.search(arguments.only, f"loader {layer} {library} {way}"):
                if not path.exists():
                    graphs.power_law(path, 200_000, 4_000_000)
                python = sys.executable if library == "weave" else _pyg_python(arguments.peers)
                found = peers.timed(python, f"{library}_sampled", path, layer, way)
                tables.row(layer, library, way, f"{found['step']:.2f}", f"{found['peak']:.2f}")


def _pyg_python(folder: Path) -> Path:
    if not any(folder.glob("lib/python*/site-packages/pyg_lib")):
        raise SystemExit(f"{folder} has no pyg-lib. The top of {__file__} says how to get it.")
    return peers.python_in(folder)


def _runs(arguments: Namespace, folder: Path) -> None:
    columns = "Case", "Command", "Seconds", "CPU seconds", "Peak, GB", "Accuracy without, with, %"
    tables.header(f"{NODES:,} nodes and {EDGES:,} edges", *columns)
    for name, (suffix, symmetric, changes) in RUNS.items():
        if not re.search(arguments.only, f"command {name}"):
            continue
        communities.generate(folder, NODES, EDGES, suffix)
        settings = communities.experiment(folder, suffix, symmetric)
        (path := folder / "large.yaml").write_text(json.dumps(settings, default=str))
        costs = _cost(
            "run", path, "--out", folder / "run", "--force", *(f"--set={c}" for c in changes)
        )
        metrics = rw.load(folder / "run").metrics
        scores = (each["test"]["label"]["accuracy"] for each in (metrics["without_rules"], metrics))
        tables.row(name, "run", *costs, ", ".join(f"{100 * score:.1f}" for score in scores))
        costs = _cost("predict", folder / "run", "--data", path, "--out", folder / "again.csv")
        tables.row(name, "predict", *costs, "")


def _cost(*words: object) -> list[str]:
    found = cost(*words)
    return [f"{found.seconds:.0f}", f"{found.cpu:.0f}", f"{found.gigabytes:.1f}"]
