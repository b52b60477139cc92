"""Sort-of-CLEVR (Santoro et al., 2017) as lists of objects: six a scene, one of each colour."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import NDArray

COLOURS = "red", "green", "blue", "orange", "gray", "gold"
KINDS = "shape", "left", "top", "nearest", "farthest", "count"
"""What can be asked about the object of a colour. The last three are relational."""
ANSWERS = "square", "circle", "no", "yes", "1", "2", "3", "4", "5", "6"
QUESTIONS = np.array(
    [[*colour, *kind] for colour, kind in product(np.eye(len(COLOURS)), np.eye(len(KINDS)))],
    np.float32,
)
"""Every question, as a one-hot colour and a one-hot kind."""
SIDE, GAP = 4.0, 0.6
"""The width of a scene, and the least distance between two objects in it."""


@dataclass(frozen=True)
class Scenes:
    """`places` [scenes, colours, 2] around the origin, and `shapes`: 0 for a square, 1 a circle."""

    places: NDArray[np.float64]
    shapes: NDArray[np.int64]

    @classmethod
    def random(cls, count: int, rng: np.random.Generator) -> Self:
        places, crowded = np.empty((count, len(COLOURS), 2)), np.arange(count)
        while len(crowded):
            places[crowded] = rng.uniform(-SIDE / 2, SIDE / 2, places[crowded].shape)
            crowded = crowded[(distances(places[crowded]) < GAP).any(axis=(1, 2))]
        return cls(places, rng.integers(2, size=places.shape[:2]))

    def objects(self) -> NDArray[np.float32]:
        """Return all that a network sees of a scene: each object's place, shape and colour."""
        colours = np.tile(np.eye(len(COLOURS)), (len(self.shapes), 1, 1))
        return np.concatenate([self.places, np.eye(2)[self.shapes], colours], -1, dtype=np.float32)

    def answers(self) -> NDArray[np.int64]:
        """Return positions in `ANSWERS`, as [scenes, questions]."""
        apart, (x, y) = distances(self.places), np.moveaxis(self.places, -1, 0)
        nearest = np.take_along_axis(self.shapes, np.nanargmin(apart, axis=2), axis=1)
        farthest = np.take_along_axis(self.shapes, np.nanargmax(apart, axis=2), axis=1)
        alike = (self.shapes[:, :, None] == self.shapes[:, None]).sum(axis=2)
        no, one = ANSWERS.index("no"), ANSWERS.index("1")
        by_kind = self.shapes, no + (x < 0), no + (y > 0), nearest, farthest, one + alike - 1
        return np.stack(by_kind, axis=-1).reshape(-1, len(QUESTIONS))


def distances(places: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return [scenes, colours, colours], with NaN from an object to itself."""
    apart = np.linalg.norm(places[:, :, None] - places[:, None], axis=-1)
    return np.where(np.eye(len(COLOURS)), np.nan, apart)
