"""How much better than bags of tokens does a graph network find a misused variable?"""

import gc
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
    alarms = []
    for seed in range(arguments.seeds):
        start = time.process_time()
        finder = train(parts["train"], STEPS, seed)
        seconds = time.process_time() - start
        faulty, sound = (
            [ranked[0].score for ranked in suspects(finder, functions)]
            for functions in ([each for each, _ in test], parts["test"])
        )
        shares = found_shares(finder, val)[0], *found_shares(finder, test), _auc(faulty, sound)
        tables.row(f"GGNN, seed {seed}", *map(_percent, shares), f"{seconds:.0f}")
        alarms.append([np.mean(np.array(scores) > logit(ALARM)) for scores in (faulty, sound)])
    _baselines(parts["train"], val, test, parts["test"])
    faulty, sound = np.mean(alarms, axis=0)
    print(f"\nAbove {ALARM}: {faulty:.1%} of faulty functions, and {sound:.1%} of sound ones.")


def planted(functions: Sequence[Function], times: int, seed: int) -> list[Fault]:
    random = np.random.default_rng(seed)
    return [each.planted(random) for each in functions for _ in range(times)]


def _baselines(
    functions: list[Function], val: list[Fault], test: list[Fault], sound: list[Function]
) -> None:
    """Choose the linear model's penalty, and then the size of the trees, on validation."""
    start, cut = time.process_time(), len(functions) * 3 // 4
    first, second = planted(functions[:cut], 4, seed=0), planted(functions[cut:], 8, seed=0)
    cases = first, second, val, test, [(each, {}) for each in sound]
    first, second, val, test, sound = map(bags.Reads.of, cases)
    linears = (bags.linear_model(first, c) for c in (0.003, 0.01, 0.03, 0.1))
    linear = max(linears, key=lambda model: val.found(model.decision_function(val.bags)))
    forests = (bags.boosted_trees(second, linear, leaves) for leaves in (7, 15, 63))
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
