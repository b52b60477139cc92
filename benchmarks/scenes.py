"""Does a relation network answer relational questions that an MLP of its size cannot?"""

from argparse import Namespace
from collections.abc import Callable
from functools import cache, partial
from time import process_time

import keras
import numpy as np
from examples.scenes.learning import RATE, accuracies, train
from examples.scenes.network import RelationNetwork, with_questions
from examples.scenes.world import ANSWERS, KINDS, QUESTIONS, Scenes
from keras import layers, ops

from benchmarks import tables
from ruleweave_keras import Tensor

RELATIONAL = KINDS[3:]


class MLP(keras.Model):
    """Reads the question, and the objects in the order of their colours, so it need find none."""

    def __init__(self, depth: int, width: int) -> None:
        super().__init__()
        hidden = [layers.Dense(width, "relu") for _ in range(depth)]
        self.dense = keras.Sequential([*hidden, layers.Dense(len(ANSWERS))])

    def call(self, objects: Tensor) -> Tensor:
        places_and_shapes = ops.reshape(objects[..., :4], (objects.shape[0], 1, -1))
        return self.dense(with_questions(ops.repeat(places_and_shapes, len(QUESTIONS), axis=1)))


RIVALS = {
    f"MLP, {depth} layers of {width}, step size {rate}": (partial(MLP, depth, width), rate)
    for depth, width in ((2, 76), (4, 49))
    for rate in (0.003, 0.01)
}


@cache
def trained(make: Callable[[], keras.Model], rate: float, seed: int) -> tuple[keras.Model, float]:
    keras.utils.set_random_seed(seed)
    start, network = process_time(), make()
    train(network, rate=rate, seed=seed)
    return network, process_time() - start


def relational(shares: dict[str, float]) -> float:
    return float(np.mean([shares[kind] for kind in RELATIONAL]))


def main(arguments: Namespace) -> None:
    validation, test = (Scenes.random(2000, np.random.default_rng([2017, n])) for n in (1, 2))
    tables.header("Tuning the MLP", "Model", "Relational questions on validation scenes, %")
    scores = {}
    for name, rival in RIVALS.items():
        scores[name] = relational(accuracies(trained(*rival, 0)[0], validation))
        tables.row(name, f"{100 * scores[name]:.1f}")
    best = max(scores, key=scores.__getitem__)

    tables.header("New scenes, %", "Model", "Weights", "CPU seconds", *KINDS, "all relational")
    for name, case in {"Relation network": (RelationNetwork, RATE), best: RIVALS[best]}.items():
        runs = (trained(*case, seed) for seed in range(arguments.seeds))
        networks, seconds = zip(*runs, strict=True)
        shares = [accuracies(network, test) for network in networks]
        columns = [*([each[kind] for each in shares] for kind in KINDS), [*map(relational, shares)]]
        costs = f"{networks[0].count_params():,}", f"{np.median(seconds):.0f}"
        tables.row(name, *costs, *map(tables.percent, columns))
