"""How far does a classifier of small Hamiltonian graphs carry, beside their degrees?"""

from argparse import Namespace
from itertools import product
from pathlib import Path

import networkx as nx
import numpy as np
from examples.hamiltonian import learning
from examples.hamiltonian.degrees import by_degrees
from examples.hamiltonian.families import FAMILIES
from examples.hamiltonian.learning import collection, sample, train, verdicts
from matplotlib.figure import Figure
from sklearn.model_selection import cross_val_score

import ruleweave as rw
from benchmarks import tables

SIZES, TESTED = (20, 40, 60, 100), 200
LINES = {
    "Network": ("o-", "#1f6fb2"),
    "Degrees, trees": ("s--", "#d1731f"),
    "Degrees, linear": ("^--", "#8a5a9e"),
    "Degrees, refitted": ("x-.", "#3a9a5c"),
    "Majority": (":", "#777777"),
}
PLOT = Path(__file__).parents[1] / "docs/images/hamiltonian.png"

Scores = dict[tuple[str, int], dict[str, float]]


def main(arguments: Namespace) -> None:
    random = np.random.default_rng(1)
    graphs, labels = sample(learning.TAUGHT, learning.SMALL, learning.COUNT, random)
    data = collection(graphs, labels)
    runs = [train(data, seed=seed) for seed in range(arguments.seeds)]
    trees, linear = (by_degrees(linear).fit(graphs, labels) for linear in (False, True))

    scores: Scores = {}
    columns = "Family", "Vertices", "Hamiltonian", *LINES
    tables.header(f"Hamiltonian or not: % right of {TESTED} new graphs", *columns)
    for family, size in product(FAMILIES, SIZES):
        new, truth = sample([family], [size], TESTED, random)
        data, share = collection(new), truth.mean()
        right = [np.mean(verdicts(run, data) == truth) for run in runs]
        refitted = cross_val_score(by_degrees(linear=True), new, truth).mean()
        others = trees.score(new, truth), linear.score(new, truth), refitted, max(share, 1 - share)
        scores[family.__name__, size] = dict(zip(LINES, (np.mean(right), *others), strict=True))
        cells = (f"{100 * each:.1f}" for each in others)
        tables.row(family.__name__, size, f"{share:.0%}", tables.percent(right), *cells)
    _plot(scores)

    columns = "Graph", "Least degree", "Networks that say yes", "Degrees, trees", "Degrees, linear"
    tables.header("TSPLIB's graphs, all Hamiltonian", *columns)
    for path in sorted((arguments.data / "hcp").glob("*.hcp")):
        graph = nx.Graph(rw.problems.read("mis", path).graph.edges.tolist())
        data, least = collection([graph]), min(degree for _, degree in graph.degree)
        yes = sum(verdicts(run, data)[0] for run in runs)
        cells = ("yes" if model.predict([graph])[0] else "no" for model in (trees, linear))
        tables.row(path.stem, least, f"{yes} of {len(runs)}", *cells)


def _plot(scores: Scores) -> None:
    figure = Figure((9, 3), layout="constrained")
    for family, axes in zip(FAMILIES, figure.subplots(1, len(FAMILIES), sharey=True), strict=True):
        for name, (line, colour) in LINES.items():
            right = [100 * scores[family.__name__, size][name] for size in SIZES]
            axes.plot(SIZES, right, line, color=colour, markersize=4, label=name)
        title = family.__name__ + ("" if family in learning.TAUGHT else " (unseen)")
        axes.set(title=title, xlabel="Vertices", xticks=SIZES)
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("New graphs right, %")
    figure.legend(handles=figure.axes[0].lines, loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(PLOT, dpi=100)
