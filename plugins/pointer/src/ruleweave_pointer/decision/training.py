"""`python -m ruleweave_pointer.decision.training FOLDER` trains the shipped network anew."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click
import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from ruleweave import resumable
from ruleweave.problems.tsp import TSP
from ruleweave_keras import Stream, Tensor, Trainer, TrainOptions
from ruleweave_pointer.decision.neighbours import Arrays, distance_table, neighbour_graph
from ruleweave_pointer.decision.network import SOFTNESS, DecisionGNN
from ruleweave_pointer.routing.instances import mixed_cities
from ruleweave_pointer.routing.training import MUON
from ruleweave_pointer.tours.labels import shortest_tours

SIZES = 4, 6, 9, 13, 17, 20, 22, 25, 28, 31, 34, 37, 40, 60
"""The cities of each instance in a batch, so that all batches have one shape."""


def scatter(rng: np.random.Generator, size: int) -> NDArray[np.float64]:
    """Return `mixed_cities`, and one time in ten flatten them as far as a line."""
    flatness = rng.random() ** 2 if rng.random() < 0.1 else 1
    return np.asarray(mixed_cities(rng, 1, size)[0] * [1, flatness])


def labelled(instances: Sequence[NDArray[np.float64]]) -> Arrays:
    """Return a `neighbour_graph` with each `optimum`, and the edges that its tour has `used`."""
    graph = neighbour_graph([distance_table(TSP(each)) for each in instances])
    tours = [shortest_tours(each[None], len(each))[0] for each in instances]
    lengths = [TSP(each).lengths(tour) for each, tour in zip(instances, tours, strict=True)]
    successors = np.concatenate([np.roll(tour, -1)[np.argsort(tour)] for tour in tours])
    successors += np.searchsorted(graph["instance"], graph["instance"])
    near, own = graph["neighbours"], np.arange(len(successors))[:, None]
    used = (near == successors[:, None]) | (successors[near] == own)
    optimum = np.array(lengths) / graph.pop("upper")
    del graph["lower"]
    return graph | {"optimum": optimum.astype(np.float32), "used": used.astype(np.float32)}


def asked(pool: Sequence[Arrays], rng: np.random.Generator) -> Arrays:
    """Draw a batch, with costs that are mostly within a few percent of the optimum."""
    batch = pool[int(rng.integers(len(pool)))]
    count = len(batch["optimum"])
    deviations = rng.normal(0, np.where(rng.random(count) < 0.15, 0.2, 0.025))
    return batch | {"costs": (batch["optimum"] * np.exp(deviations)).astype(np.float32)}


def losses(network: DecisionGNN, batch: Arrays) -> dict[str, Tensor]:
    """The label of a close call is softened, which says how close it is."""
    logits, edges = network(batch, batch["costs"])
    answers = ops.sigmoid((1 - batch["optimum"] / batch["costs"]) / SOFTNESS)
    return {
        "answers": ops.mean(ops.binary_crossentropy(answers, logits, from_logits=True)),
        "edges": 10 * ops.mean(ops.binary_crossentropy(batch["used"], edges, from_logits=True)),
    }


def decision_trainer(
    network: DecisionGNN, batches: int, epochs: int, steps: int = 1000, sizes: Sequence[int] = SIZES
) -> Trainer:
    """Label so many batches of generated instances, and return a trainer that draws from them."""
    rng = np.random.default_rng(0)
    pool = [labelled([scatter(rng, size) for size in sizes]) for _ in range(batches)]
    options = TrainOptions(epochs=epochs, patience=None, learning_rate=4e-3, schedule="cosine")
    stream = Stream(partial(asked, pool), steps)
    optimizer = partial(MUON, weight_decay=0.05)
    return Trainer([network], partial(losses, network), stream, options, optimizer)


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Train the network into FOLDER/decision.keras. Run it again to resume."""
    folder.mkdir(parents=True, exist_ok=True)
    keras.utils.set_random_seed(0)
    run = decision_trainer(network := DecisionGNN(), batches=2000, epochs=16)
    with resumable(folder / "decision"):
        run.train()
    network.save(folder / "decision.keras")


if __name__ == "__main__":
    command()
