"""`python -m ruleweave_pointer.routing.training FOLDER` trains the shipped network anew."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import click
import keras
import numpy as np

from ruleweave import resumable
from ruleweave_pointer.layers.attention import DotPointer
from ruleweave_pointer.layers.decoder import Decoder
from ruleweave_pointer.policy.batches import Batch
from ruleweave_pointer.policy.objectives import Imitation, Reinforce
from ruleweave_pointer.policy.training import trainer
from ruleweave_pointer.routing.instances import mixed_cities, turned
from ruleweave_pointer.routing.model import CityEncoder, TourPolicy, tour_lengths
from ruleweave_pointer.tours.labels import shortest_tours

MUON = partial(keras.optimizers.Muon, weight_decay=0.05, adam_beta_2=0.99, global_clipnorm=1.0)


@dataclass(frozen=True)
class Stage:
    """Each step takes one of `sizes` at random, and so many instances that they have `cities`."""

    sizes: tuple[int, ...]
    cities: int
    epochs: int
    steps: int
    learning_rate: float

    def shape(self, rng: np.random.Generator) -> tuple[int, int]:
        size = int(rng.choice(self.sizes))
        return self.cities // size, size


IMITATION = Stage((20, 50, 50, 100, 100, 200), 1600, 24, 500, 5e-3)
REINFORCEMENT = Stage((20, 50, 100, 100), 800, 32, 250, 4e-4)
LABELLED = 600_000
"""How many cities are in the labelled instances of each size."""


def untrained() -> TourPolicy:
    policy = TourPolicy(CityEncoder(), Decoder(DotPointer(None), hidden=128))
    policy.build({"items": (1, 20, 2)})
    return policy


def train(
    folder: Path,
    imitation: Stage = IMITATION,
    reinforcement: Stage = REINFORCEMENT,
    labelled: int = LABELLED,
) -> TourPolicy:
    """Imitate local search, and then follow the tours' lengths. Carry on from the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    keras.utils.set_random_seed(0)
    policy = untrained()

    @cache
    def pool(size: int) -> Mapping[str, np.ndarray]:
        points = mixed_cities(np.random.default_rng(size), labelled // size, size)
        return {"points": points, "tours": shortest_tours(points, kicks=size // 2)}

    def examples(rng: np.random.Generator) -> Batch:
        """Each tour is taught once in each direction, from a random city."""
        count, size = imitation.shape(rng)
        points, tours = pool(size).values()
        chosen = rng.integers(len(points), size=count)
        firsts = rng.integers(size, size=(count, 2, 1))
        steps = (firsts + np.outer([1, -1], np.arange(size))) % size
        labels = np.take_along_axis(tours[chosen, None], steps, 2)
        return {"items": _spun(points[chosen], rng), "labels": labels}

    def instances(rng: np.random.Generator) -> Batch:
        return {"items": _spun(mixed_cities(rng, *reinforcement.shape(rng)), rng)}

    for name, stage, objective, draw in (
        ("imitation", imitation, Imitation(policy, starts=True), examples),
        (
            "reinforcement",
            reinforcement,
            Reinforce(policy, tour_lengths, 8, starts=True),
            instances,
        ),
    ):
        rate = stage.learning_rate
        run = trainer(
            objective, draw, stage.epochs, stage.steps, learning_rate=rate, optimizer=MUON
        )
        with resumable(folder / name):
            run.train(title=name)
    policy.save(folder / "attention.keras")
    return policy


def _spun(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return turned(points, 2 * np.pi * rng.random(len(points)), rng.random(len(points)) < 0.5)


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Train the attention model into FOLDER/attention.keras. Run it again to resume."""
    train(folder)


if __name__ == "__main__":
    command()
