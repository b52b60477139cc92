"""How short are the tours of `ruleweave solve tsp`, and what does each method give in equal time?

`--only` matches `optima`, `small`, `medium`, `large`, `usa13509`, `clusters`, and the names in
`METHODS`: `--only "attention|pointer"` runs the networks' rows alone.
"""

import csv
import json
import math
import os
import re
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import fast_tsp
import numpy as np

import ruleweave as rw
from benchmarks import tables
from ruleweave.io.problems.tours import read_tour
from ruleweave.problems import TSP, Search
from ruleweave_pointer.tours.constructions import curve
from ruleweave_pointer.tours.library import rounded_table
from ruleweave_pointer.tours.proof import shortest

Entry = dict[str, Any]
Method = Callable[[TSP, float], float]

SIZES = {"small": (1, 150), "medium": (151, 1000), "large": (1001, 2400)}
FIXED_EDGES = "linhp318"
"""Left out: its listed length is that of a path."""
FOREVER = Search(math.inf)


def main(arguments: Namespace) -> None:
    folder = arguments.data / "tsplib"
    with (folder / "optima.csv").open() as file:
        entries = [
            row | {"file": folder / row["file"], "cities": int(row["cities"])}
            for row in csv.DictReader(file)
            if row["name"] != FIXED_EDGES
        ]

    def wanted(*names: str) -> list[str]:
        return [name for name in names if re.search(arguments.only, name)]

    if wanted("optima"):
        _optima([each for each in entries if each["tour_file"]])
    if sizes := wanted(*SIZES):
        _by_size(sizes, entries)
    if wanted("usa13509"):
        _largest(entries[-1])
    if wanted("clusters"):
        _clusters()
    if methods := wanted(*METHODS):
        _equal_time(methods, entries)


def _optima(entries: list[Entry]) -> None:
    right = 0
    for entry in entries:
        problem = rw.problems.read("tsp", entry["file"])
        tour = read_tour(entry["file"].with_name(entry["tour_file"]), problem)
        right += problem.verify(tour) == int(entry["optimal_length"])
    print(f"\n{right} of {len(entries)} published tours have their listed length.")


def _command(entry: Entry, seconds: int, *words: str) -> Entry:
    """Run the command as on its first call, with nothing in numba's cache."""
    command = [sys.executable, "-m", "ruleweave", "solve", "tsp", entry["file"], "--json"]
    command += [f"--time={seconds}", *(words or ["--set=threads=1"])]
    with TemporaryDirectory() as cache:
        began, variables = time.monotonic(), os.environ | {"NUMBA_CACHE_DIR": cache}
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=variables) as process:
            result = json.load(process.stdout)
            usage = os.wait4(process.pid, 0)[2]
    gap = result["objective"] / int(entry["optimal_length"]) - 1
    if gap < 0 or (gap and result["status"] == "optimal"):
        raise SystemExit(f"{entry['name']}: {result['objective']} cannot be right")
    return entry | result | {"gap": gap, "wall": time.monotonic() - began, "kB": usage.ru_maxrss}


def _by_size(sizes: list[str], entries: list[Entry]) -> None:
    columns = "Files", "Mean gap", "Worst gap", "At the optimum", "Proved", "Mean s", "Longest s"
    tables.header("TSPLIB in 10 s", "Cities", *columns)
    for least, most in map(SIZES.get, sizes):
        with ThreadPoolExecutor(2) as pool:
            chosen = [each for each in entries if least <= each["cities"] <= most]
            runs = [*pool.map(partial(_command, seconds=10), chosen)]
        gaps, walls = (np.array([run[key] for run in runs]) for key in ("gap", "wall"))
        worst = f"{gaps.max():.3%}" + f" ({runs[gaps.argmax()]['name']})" * bool(gaps.any())
        counts = (gaps == 0).sum(), sum(run["status"] == "optimal" for run in runs)
        times = f"{walls.mean():.1f}", f"{walls.max():.1f}"
        tables.row(f"up to {most:,}", len(runs), f"{gaps.mean():.3%}", worst, *counts, *times)


def _largest(entry: Entry) -> None:
    tables.header(f"{entry['name']} in 60 s", "Asked for", "Found by", "Gap", "Seconds", "Peak MB")
    asked = {"the default": (), "`--method greedy --polish`": ("--method=greedy", "--polish")}
    with ThreadPoolExecutor(2) as pool:
        runs = pool.map(lambda words: _command(entry, 60, *words), asked.values())
    for name, run in zip(asked, runs, strict=True):
        figures = f"{run['gap']:.2%}", f"{run['wall']:.1f}", f"{run['kB'] // 1024:,}"
        tables.row(name, run["method"], *figures)


def _clusters() -> None:
    tables.header("2,000 cities in 20 clusters, 5 s", "Seed", "fast-tsp", "default", "Change")
    METHODS["greedy+polish"](TSP(np.random.default_rng(0).random((9, 2))), 60)
    for seed in range(100, 103):
        rng = np.random.default_rng(seed)
        problem = TSP(rng.random((20, 2)).repeat(100, axis=0) + rng.normal(0, 0.004, (2000, 2)))
        theirs, ours = (METHODS[name](problem, 5) for name in ("fast-tsp", "default"))
        tables.row(seed, f"{theirs:.4f}", f"{ours:.4f}", f"{ours / theirs - 1:+.2%}")


def _equal_time(methods: list[str], entries: list[Entry]) -> None:
    sets: dict[str, list[tuple[Any, float]]] = {}
    for cities in (20, 50):
        problems = map(TSP, np.random.default_rng(cities).random((10, cities, 2)))
        sets[f"TSP{cities}"] = [(p, p.verify(shortest(p, curve(p), FOREVER))) for p in problems]
    sets["TSPLIB up to 100"] = [
        (rw.problems.read("tsp", each["file"]), int(each["optimal_length"]))
        for each in entries
        if each["edge_weight_type"] == "EUC_2D" and each["cities"] <= 100
    ]
    tables.header("Mean gap with half a second allowed, and the time taken", "Method", *sets)
    for name in methods:
        tables.row(name, *(_cell(METHODS[name], cases) for cases in sets.values()))


def _cell(method: Method, cases: list[tuple[TSP, float]]) -> str:
    for problem in {len(problem): problem for problem, _ in cases}.values():
        method(problem, 1e-3)  # Imports and compiles for each size.
    METHODS["greedy+polish"](TSP(cases[0][0].plane()[:9]), 60)
    began = time.monotonic()
    gaps = [method(problem, 0.5) / optimum - 1 for problem, optimum in cases]
    return f"{abs(np.mean(gaps)):.2%} in {(time.monotonic() - began) / len(cases):.3f} s"


def _ours(problem: TSP, seconds: float, **terms: Any) -> float:
    return rw.solve("tsp", problem, time=seconds, **terms).objective or math.nan


def _fast_tsp(problem: TSP, seconds: float) -> float:
    """Its table is made for it, outside its time."""
    return problem.verify(fast_tsp.find_tour(rounded_table(problem, FOREVER), seconds))


METHODS: dict[str, Method] = {
    "nearest": partial(_ours, method="nearest"),
    "farthest": partial(_ours, method="farthest"),
    "greedy+polish": partial(_ours, method="greedy", polish=True),
    "fast-tsp": _fast_tsp,
    "default": partial(_ours, options={"threads": 1}),
    **{
        f"{name}{'+polish' * polish}": partial(_ours, method=name, polish=polish)
        for name in ("attention", "pointer")
        for polish in (False, True)
    },
}
