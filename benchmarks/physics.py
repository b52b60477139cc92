"""Does a Hamiltonian network keep the true energy better than the same network without one?"""

from argparse import Namespace
from collections.abc import Callable
from functools import cache, partial
from time import process_time

import keras
import numpy as np
from examples.physics.errors import drift, position_error
from examples.physics.integration import States, roll_out, runge_kutta
from examples.physics.learning import RATE, SIZE, predict, train
from examples.physics.networks import Hamiltonian, Plain
from examples.physics.springs import Springs

from benchmarks import tables

STEPS, PARTICLES, SIZES = 4000, 96, (SIZE, 96)
RATES = 0.003, 0.01, 0.03
TIMES = 1, 10
"""When positions are compared. Much later, chaos has parted all paths."""


def systems(size: int, *seed: int) -> Springs:
    return Springs.random(PARTICLES // size, size, np.random.default_rng([2019, *seed]))


@cache
def trained(kind: type[keras.Model], rate: float, seed: int) -> tuple[keras.Model, float]:
    start = process_time()
    return train(kind, rate=rate, seed=seed), process_time() - start


def best_rate(kind: type[keras.Model]) -> float:
    """Choose by the drift on validation systems."""
    springs = systems(SIZE, 1)
    paths = {rate: predict(trained(kind, rate, 0)[0], springs, STEPS) for rate in RATES}
    return min(RATES, key=lambda rate: np.nan_to_num(drift(springs, paths[rate]), nan=np.inf))


def errors(follow: Callable[[Springs, int], States], size: int, seed: int) -> list[float]:
    """Return the median and the worst system's drift, and the position errors, on new systems."""
    springs = systems(size, 2, size, seed)
    path = follow(springs, STEPS)
    drifts = np.abs(springs.gain(path[-1]))
    return [np.median(drifts), drifts.max(), *(position_error(springs, path, t) for t in TIMES)]


def true_laws(springs: Springs, steps: int) -> States:
    return roll_out(runge_kutta(springs.motion), springs.start, steps)


def main(arguments: Namespace) -> None:
    seeds = range(arguments.seeds)
    models = {"The true laws": [true_laws for _ in seeds]}
    tables.header("Training", "Model", "Weights", "Step size", "CPU seconds")
    for kind, rate in (Plain, best_rate(Plain)), (Hamiltonian, RATE):
        name = kind.__name__
        networks, seconds = zip(*(trained(kind, rate, seed) for seed in seeds), strict=True)
        tables.row(name, f"{networks[0].count_params():,}", rate, f"{np.median(seconds):.0f}")
        models[name] = [partial(predict, network) for network in networks]

    columns = (f"Position error at time {time}" for time in TIMES)
    tables.header("New systems", "Particles", "Model", "Median drift, %", "Worst, %", *columns)
    for size in SIZES:
        for name, follows in models.items():
            medians, worst, *apart = np.transpose([errors(follows[n], size, n) for n in seeds])
            drifts = tables.percent(medians), f"{100 * worst.max():,.1f}"
            tables.row(size, name, *drifts, *(f"{e.mean():.3f}" for e in apart))
