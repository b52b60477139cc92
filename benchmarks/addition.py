"""How well are digits learned from their sums alone, and how fast beside LTNtorch?"""

import gzip
import re
import statistics
import sys
import time
from argparse import Namespace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import ruleweave as rw
from benchmarks import peers, tables

RULES = {
    1: "pair(X, Y) & digit(X, A) & digit(Y, B) -> A + B = total(X, Y).",
    2: "pair(M, N) & tens(M, W) & ones(M, X) & tens(N, Y) & ones(N, Z) -> "
    "10 * digit(W) + digit(X) + 10 * digit(Y) + digit(Z) = total(M, N).",
}
WAYS = (
    *(("weave", way) for way in ("run", "run+shifts")),
    *(("ltntorch", way) for way in ("predicate", "hoisted", "hoisted+compiled")),
)


class Images(NamedTuple):
    pixels: Any
    digits: Any

    def take(self, rows: Any) -> "Images":
        return Images(self.pixels[rows], self.digits[rows])


def mnist(folder: Path) -> tuple[Images, Images]:
    """Return 6,000 images to train on, of which 1,000 are of MNIST's test set, and its rest."""
    table = pd.read_csv(folder / "mnist_5k.csv.gz", header=None, dtype=np.uint8).to_numpy()
    pixels, digits = (
        np.frombuffer(gzip.decompress((folder / name).read_bytes()), np.uint8, offset=header)
        for name, header in (("t10k-images-idx3-ubyte.gz", 16), ("t10k-labels-idx1-ubyte.gz", 8))
    )
    every = Images(
        np.append(table[:, :-1], pixels).reshape(-1, 28, 28), np.append(table[:, -1], digits)
    )
    order = np.append(np.arange(5000), 5000 + np.random.default_rng(0).permutation(10_000))
    return every.take(order[:6000]), every.take(order[6000:])


def totals(digits: Any, length: int) -> Any:
    """Read the digits in order as pairs of numbers of some length, and add each pair."""
    return (np.reshape(digits, (-1, 2, length)).astype(int) @ 10 ** np.arange(length)[::-1]).sum(1)


def experiment(images: Images, length: int, seed: int) -> dict[str, Any]:
    """Pair the images anew for each seed. Their digits reach the experiment as totals alone."""
    images = images.take(np.random.default_rng(seed).permutation(len(images.digits)))
    numbers = np.arange(len(images.digits) // length)
    pairs = {"source": numbers[::2], "target": numbers[1::2]}
    pairs["total"] = totals(images.digits, length)
    nodes, own = {"image": _table(images)}, "image" if length == 1 else "number"
    edges = {"pair": {"path": pd.DataFrame(pairs), "from": own, "to": own}}
    if length == 2:
        nodes["number"] = {"path": pd.DataFrame({"id": numbers}), "id": "id"}
        for place, name in enumerate(("tens", "ones")):
            ends = pd.DataFrame({"source": numbers, "target": 2 * numbers + place})
            edges[name] = {"path": ends, "from": "number", "to": "image"}
    return {
        "data": {"nodes": nodes, "edges": {k: {**e, "messages": False} for k, e in edges.items()}},
        "predict": [{"name": "image.digit", "type": "class", "values": [*range(10)]}],
        "model": "cnn",
        "rules": [RULES[length]],
        "train": {"seed": seed},
    }


def scores(settings: dict[str, Any], test: Images, length: int) -> tuple[float, float, float]:
    """Return the share of sums that are right, that of digits, and the seconds of the run."""
    start = time.perf_counter()
    run = rw.run(settings)
    seconds = time.perf_counter() - start
    found = run.predict({"nodes": {"image": _table(test)}})["digit"].to_numpy(int)
    sums = np.mean(totals(found, length) == totals(test.digits, length))
    return sums, np.mean(found == test.digits), seconds


def main(arguments: Namespace) -> None:
    train, test = mnist(arguments.data / "mnist")
    columns = "Numbers", "Pairs", "Sums right, %", "Worst seed, %", "Digits right, %", "A run, s"
    tables.header("MNIST addition, from sums alone", *columns)
    for length, name in ((1, "one digit"), (2, "two digits")):
        if re.search(arguments.only, name):
            runs = (experiment(train, length, seed) for seed in range(arguments.seeds))
            sums, digits, seconds = zip(*(scores(each, test, length) for each in runs), strict=True)
            found = tables.percent(sums), f"{100 * min(sums):.1f}", tables.percent(digits)
            tables.row(name, f"{3000 // length:,}", *found, f"{statistics.median(seconds):.0f}")
    _speed(train, arguments)


def _speed(images: Images, arguments: Namespace) -> None:
    """Time the default network, and one half as wide. A dense layer has 8 units a filter."""
    columns = "Filters", "Library", "Way", "Epoch, s", "First epoch, s", "Peak, GB"
    tables.header("An epoch of 3,000 one-digit pairs, 30 to a step", *columns)
    with TemporaryDirectory() as scratch:
        pixels, digits = images.take(np.random.default_rng(0).permutation(len(images.digits)))
        pairs = np.arange(len(digits)).reshape(-1, 2).T
        arrays = {"features": pixels, "edges": pairs, "labels": digits, "rows": []}
        for filters, (library, way) in product((16, 8), WAYS):
            if re.search(arguments.only, f"epoch {filters} {library} {way}"):
                np.savez(path := Path(scratch, "mnist.npz"), **arrays, hidden=8 * filters)
                own = sys.executable if library == "weave" else peers.python_in(arguments.peers)
                found = peers.timed(own, f"{library}_addition", path, "cnn", way)
                figures = (f"{found[key]:.3g}" for key in ("step", "first", "peak"))
                tables.row(filters, library, way, *figures)


def _table(images: Images) -> dict[str, Any]:
    rows = pd.DataFrame({"id": range(len(images.digits))})
    return {"path": rows, "id": "id", "features": images.pixels}
