"""Does a rule about wholes and their parts help to tell digits from non-digits, and why?"""

from argparse import Namespace
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
from examples.partof.images import Wholes, read_digits, split
from examples.partof.learning import batches, fit
from examples.partof.logic import LABELS, PART_WHOLE, PARTS_AGREE, belief, inputs, network
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score

from benchmarks import tables
from ruleweave_ltn import RealLogic

COUNTS = 30, 100, 300
WITHOUT, WITH, ASKED = "Labels alone", "With the rule", "Labels alone, then the rule as a query"
RULES = {
    WITHOUT: "",
    WITH: PART_WHOLE,
    "The rule on labelled images only": f"verdict(X) >= 0 -> (digit(X) <-> {PARTS_AGREE}).",
    "Confidence in place of the rule": "digit(X) | ~digit(X). exists D: piece(P, D).",
}
PLOT = Path(__file__).parents[1] / "docs/images/partof.png"

Scores = dict[tuple[str, int], list[float]]


def main(arguments: Namespace) -> None:
    images, digits = read_digits(arguments.data / "mnist")
    side = images.shape[1]
    models = {name: network(side, LABELS + rules, 0) for name, rules in RULES.items()}
    right: Scores = defaultdict(list)
    areas: Scores = defaultdict(list)
    for seed, count in product(range(arguments.seeds), COUNTS):
        val, test, train = split(images, digits, seed)
        data, beliefs = batches(train, count, seed), {}
        for name, logic in models.items():
            _restart(logic, network(side, LABELS, seed))
            fit(logic, data, val)
            beliefs[name] = belief(logic, test)
        beliefs[ASKED] = _agreement(models[WITHOUT], test)
        for name, found in beliefs.items():
            right[name, count].append(np.mean((found > 0.5) == test.is_digit))
            areas[name, count].append(roc_auc_score(test.is_digit, found))
    for title, scores in ("% right", right), ("ROC-AUC, %", areas):
        tables.header(f"Digit or not: {title}, by labelled images", "Training", *map(str, COUNTS))
        for name in (*RULES, ASKED):
            tables.row(name, *(tables.percent(scores[name, count]) for count in COUNTS))
        gains = [np.subtract(scores[WITH, count], scores[WITHOUT, count]) for count in COUNTS]
        tables.row("The rule's gain, seed by seed", *map(tables.percent, gains))
        tables.row("Seeds that gain", *(f"{sum(each > 0)} of {len(each)}" for each in gains))
    _plot(right)


def _restart(logic: RealLogic, fresh: RealLogic) -> None:
    """Make a model as good as new, but for its traced step, which costs as much as a training."""
    if logic.optimizer.built:
        fresh.optimizer.build(fresh.trainable_variables)
    old, new = ([*model.variables, *model.optimizer.variables] for model in (logic, fresh))
    for variable, start in zip(old, new, strict=True):
        variable.assign(start)


def _agreement(logic: RealLogic, wholes: Wholes) -> np.ndarray:
    """Ask of a few wholes at a time, since a query pairs every part with every whole."""
    groups = np.array_split(np.arange(len(wholes.images)), 15)
    few = (inputs(Wholes(wholes.images[rows], wholes.pieces[rows])) for rows in groups)
    return np.concatenate([logic.query(PARTS_AGREE, each) for each in few])


def _plot(right: Scores) -> None:
    wholes = split(*read_digits(None), seed=0)[0]
    figure = Figure((9, 3.2), layout="constrained")
    panels = figure.subplot_mosaic([["Digits", "curve"], ["Non-digits", "curve"]])
    for title, rows in ("Digits", wholes.is_digit), ("Non-digits", ~wholes.is_digit):
        panels[title].imshow(np.hstack(wholes.images[rows][:6]), cmap="gray_r")
        panels[title].axhline((wholes.images.shape[1] - 1) / 2, color="#d1731f", lw=0.8)
        panels[title].set_title(title)
        panels[title].set_axis_off()
    axes = panels["curve"]
    styles = {WITH: ("o-", "#1f6fb2"), ASKED: ("^:", "#d1731f"), WITHOUT: ("s--", "#777777")}
    for name, (line, colour) in styles.items():
        shares = 100 * np.array([right[name, count] for count in COUNTS])
        mean, spread = shares.mean(axis=1), shares.std(axis=1)
        axes.semilogx(COUNTS, mean, line, color=colour, markersize=4, label=name)
        axes.fill_between(COUNTS, mean - spread, mean + spread, color=colour, alpha=0.15, lw=0)
    axes.set(xlabel="Labelled images of MNIST", ylabel="New images right, %", ylim=(45, 95))
    axes.set_xticks(COUNTS, map(str, COUNTS))
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(PLOT, dpi=100)
