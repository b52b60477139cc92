"""How much better than bags of tokens does a graph network find a misused variable?"""

import gc
import re
import time
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import numpy as np
from examples.programs.function import Fault, Function
from examples.programs.learning import STEPS, found_shares, suspects, train
from examples.programs.library import library
from scipy.special import logit
from sklearn.metrics import roc_auc_score

from benchmarks import bags, tables

ALARM = 0.8
PENALTIES, LEAVES = (0.03, 0.1, 0.3, 1, 3), (2, 3, 5, 7, 15)
COLUMNS = (
    "Model",
    "Validation: found",
    "Test: found",
    "Repaired",
    "Faulty or not, AUC",
    "CPU seconds",
)


def main(arguments: Namespace) -> None:
    parts = library()
    gc.freeze()  # Or every collection would visit every syntax tree.
    val, test = (planted(parts[name], 3, seed=1000) for name in ("val", "test"))
    sizes = ", ".join(f"{name} {len(functions):,}" for name, functions in parts.items())
    tables.header(f"One planted fault a function, in % (functions: {sizes})", *COLUMNS)
    chance = (np.mean([1 / len(each.choices) for each, _ in faults]) for faults in (val, test))
    tables.row("Chance", *map(_percent, chance), "", "50.0", "")
    if re.search(arguments.only, "bags"):
        _baselines(parts["train"], val, test, parts["test"])
    seeds = [seed for seed in range(arguments.seeds) if re.search(arguments.only, f"seed {seed}")]
    if alarms := [_network(parts["train"], val, test, parts["test"], seed) for seed in seeds]:
        faulty, sound = np.mean(alarms, axis=0)
        print(f"\nAbove {ALARM}: {faulty:.1%} of faulty functions, and {sound:.1%} of sound ones.")


def planted(functions: Sequence[Function], times: int, seed: int) -> list[Fault]:
    random = np.random.default_rng(seed)
    return [each.planted(random) for each in functions for _ in range(times)]


def _network(
    functions: list[Function], val: list[Fault], test: list[Fault], sound: list[Function], seed: int
) -> list[float]:
    """Print one seed's row. Return the shares of faulty and sound functions that raise an alarm."""
    start = time.process_time()
    finder = train(functions, STEPS, seed)
    seconds = time.process_time() - start
    highest = [
        np.array([ranked[0].score for ranked in suspects(finder, cases)])
        for cases in ([each for each, _ in test], sound)
    ]
    shares = found_shares(finder, val)[0], *found_shares(finder, test), _auc(*highest)
    tables.row(f"GGNN, seed {seed}", *map(_percent, shares), f"{seconds:.0f}")
    return [np.mean(scores > logit(ALARM)) for scores in highest]


def _baselines(
    functions: list[Function], val: list[Fault], test: list[Fault], sound: list[Function]
) -> None:
    """Choose the linear model's penalty, and then the size of the trees, on validation."""
    start, cut = time.process_time(), len(functions) * 3 // 4
    first, second = planted(functions[:cut], 4, seed=0), planted(functions[cut:], 8, seed=0)
    cases = first, second, val, test, [(each, {}) for each in sound]
    first, second, val, test, sound = map(bags.Reads.of, cases)
    linears = (bags.linear_model(first, c) for c in PENALTIES)
    linear = max(linears, key=lambda model: val.found(model.decision_function(val.bags)))
    forests = (bags.boosted_trees(second, linear, leaves) for leaves in LEAVES)
    trees = max(forests, key=lambda model: val.found(model.decision_function(val.beside(linear))))
    scorers: dict[str, Any] = {
        f"Bags of tokens, linear (C = {linear.C})": lambda r: linear.decision_function(r.bags),
        f"The same, then boosted trees ({trees.max_leaf_nodes} leaves)": lambda r: (
            trees.decision_function(r.beside(linear))
        ),
    }
    seconds = f"{time.process_time() - start:.0f}"
    for name, score in scorers.items():
        found = (_percent(reads.found(score(reads))) for reads in (val, test))
        highest = (np.maximum.reduceat(score(reads), reads.starts) for reads in (test, sound))
        tables.row(name, *found, "", _percent(_auc(*highest)), seconds)


def _auc(faulty: Any, sound: Any) -> float:
    return roc_auc_score([True] * len(faulty) + [False] * len(sound), [*faulty, *sound])


def _percent(share: float) -> str:
    return f"{100 * share:.1f}"
