"""`python -m ruleweave_pointer.tasks.training TASK FOLDER` trains a shipped network anew."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click
import keras
import numpy as np

from ruleweave import resumable
from ruleweave_pointer.layers.decoder import Decoder
from ruleweave_pointer.layers.encoders import AttentionEncoder
from ruleweave_pointer.policy.batches import Batch
from ruleweave_pointer.policy.objectives import Imitation
from ruleweave_pointer.policy.training import trainer
from ruleweave_pointer.routing.instances import mixed_cities
from ruleweave_pointer.routing.model import CityEncoder
from ruleweave_pointer.routing.training import MUON
from ruleweave_pointer.tasks.delaunay import DelaunayNetwork
from ruleweave_pointer.tasks.hull import HullNetwork
from ruleweave_pointer.tasks.planar import PlanarNetwork
from ruleweave_pointer.tasks.pointer import RivalPointer
from ruleweave_pointer.tasks.tour import TourNetwork


@dataclass(frozen=True)
class Stage:
    """A step takes one of `batches`: its instances, and their fewest and most points."""

    batches: tuple[tuple[int, int, int], ...]
    epochs: int
    steps: int = 1000
    learning_rate: float = 6e-3
    weight_decay: float = 0.05

    def draw(self, network: PlanarNetwork, rng: np.random.Generator) -> Batch:
        count, fewest, most = rng.choice(self.batches).tolist()
        sizes = rng.integers(fewest, most + 1, count)
        return network.examples([mixed_cities(rng, 1, size)[0] for size in sizes], most)


RECIPES: dict[str, tuple[Callable[[], PlanarNetwork], list[Stage]]] = {
    "hull": (
        lambda: HullNetwork(AttentionEncoder(32, 1, 2), Decoder(RivalPointer(32), 0, 1, 32)),
        [Stage(((32, 3, 16), (20, 17, 64), (20, 17, 64)), 9, weight_decay=0.02)],
    ),
    "delaunay": (
        lambda: DelaunayNetwork(CityEncoder(40, 2, 4), Decoder(RivalPointer(48), 0, 3, 64)),
        [Stage(((24, 4, 10), (8, 11, 20), (2, 25, 40)), 14)],
    ),
    "tour": (
        lambda: TourNetwork(CityEncoder(48, 3, 4), Decoder(RivalPointer(32), 0, 1, 96)),
        [
            Stage(((24, 4, 20), (24, 18, 20), (8, 21, 50), (2, 51, 100)), 11),
            Stage(((40, 4, 20), *[(40, 17, 20)] * 3, (8, 21, 50), (2, 51, 100)), 13, 1000, 2.5e-3),
        ],
    ),
}


def train(untrained: Callable[[], PlanarNetwork], stages: Sequence[Stage], path: Path) -> None:
    """Imitate the true answers of new instances at every step, and save the last weights."""
    path.parent.mkdir(parents=True, exist_ok=True)
    keras.utils.set_random_seed(0)
    network = untrained()
    for number, stage in enumerate(stages):
        run = trainer(
            Imitation(network),
            partial(stage.draw, network),
            stage.epochs,
            stage.steps,
            learning_rate=stage.learning_rate,
            seed=number,
            optimizer=partial(MUON, weight_decay=stage.weight_decay),
        )
        with resumable(path.with_suffix(f".{number}")):
            run.train(title=f"stage {number}")
    network.save(path)


@click.command()
@click.argument("task", type=click.Choice([*RECIPES]))
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def command(task: str, folder: Path) -> None:
    """Train a network into FOLDER/TASK.keras. Run it again to resume."""
    train(*RECIPES[task], folder / f"{task}.keras")


if __name__ == "__main__":
    command()
