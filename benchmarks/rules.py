"""Do rules help by default, and do false ones do no harm?"""

import re
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ruleweave as rw
from benchmarks import citations, tables
from benchmarks.citations import DIFFER, SAME
from ruleweave.experiment.demo import write_demo


def main(arguments: Namespace) -> None:
    with TemporaryDirectory() as scratch:
        title = f"Test results in %, default settings, seeds 0 to {arguments.seeds - 1}"
        tables.header(title, "Case", "Metric", "Without the rule", "With it")
        for name, (metric, make) in _cases(arguments.data, Path(scratch)).items():
            if re.search(arguments.only, name):
                seeds = range(arguments.seeds)
                runs = [rw.run(make(s), overrides=[f"train.seed={s}"]).metrics for s in seeds]
                before = [_test(run["without_rules"], metric) for run in runs]
                after = [_test(run, metric) for run in runs]
                tables.row(name, metric, tables.percent(before), tables.percent(after))
        if re.search(arguments.only, "Demo"):
            start = time.perf_counter()
            command = [sys.executable, "-m", "ruleweave", "demo", f"{scratch}/timed"]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            print(f"\n`ruleweave demo` takes {time.perf_counter() - start:.1f} s.")


def _cases(data: Path, scratch: Path) -> dict[str, tuple[str, Callable[[int], Any]]]:
    def graph(name: str, rule: str, labels: int | None, seed: int) -> dict[str, Any]:
        nodes = citations.nodes_of(data / name)
        nodes = citations.few_labels(nodes, labels, seed) if labels else nodes
        return citations.experiment(data / name, nodes, rule)

    def rare(validation: bool, seed: int) -> dict[str, Any]:
        nodes = citations.rare_target(citations.nodes_of(data / "cora"))
        if not validation:
            training = nodes.groupby("label").sample(frac=0.2, random_state=seed).index
            nodes["split"] = nodes.index.isin(training)
            nodes["split"] = nodes["split"].map({True: "train", False: "test"})
        return citations.experiment(data / "cora", nodes, "cites(X, Y) & label(X) -> label(Y).")

    accuracy = {
        "Demo, 2 random labels a class": lambda seed: write_demo(scratch / str(seed), seed),
        "Citeseer, public split": partial(graph, "citeseer", SAME, None),
        "Cora, public split": partial(graph, "cora", SAME, None),
        "Citeseer, 2 random labels a class": partial(graph, "citeseer", SAME, 2),
        "Cora, 2 random labels a class": partial(graph, "cora", SAME, 2),
        "False rule: Cora, public split": partial(graph, "cora", DIFFER, None),
        "False rule: Cora, 2 random labels a class": partial(graph, "cora", DIFFER, 2),
    }
    precision = {
        "2% positives: Cora, random split": partial(rare, True),
        "2% positives: Cora, no validation rows": partial(rare, False),
    }
    return {name: ("accuracy", make) for name, make in accuracy.items()} | {
        name: ("average_precision", make) for name, make in precision.items()
    }


def _test(metrics: dict[str, Any], metric: str) -> float:
    (target,) = metrics["test"].values()
    return target[metric]
