"""The symmetric travelling salesman problem."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import index
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ruleweave.errors import UserError, counted, suggest
from ruleweave.problems.distances import METRICS, Floats, geo_radians
from ruleweave.problems.planes import embedded, projected
from ruleweave.problems.solver import Problem, WrongAnswer

LARGEST = 1e150
"""A larger number's square would overflow."""


@dataclass(frozen=True, eq=False, repr=False)
class TSP(Problem):
    """Cities, to be visited once each by a shortest closed tour: `TSP(points)`.

    A tour is an array of the cities' positions, counted from 0, without the return to the first.

    Attributes:
        coordinates: [cities, 2] or [cities, 3]. For `EXPLICIT` they are only for show, or None.
        metric: `euclidean`; `haversine`, in kilometres, of latitude and longitude in degrees; or
            a TSPLIB name such as `EUC_2D` or `GEO`. With `weights`, it is `EXPLICIT`.
        weights: The symmetric [cities, cities] distances.
        ids: The user's names for the cities. By default they count from 0, unless `weights` is a
            DataFrame, whose index they then are.
        naming: A few words on where the ids came from.
        fixed: [edges, 2] positions of cities that every tour must visit one after the other.
    """

    kind: ClassVar[str] = "tsp"

    coordinates: Any = None
    metric: str = "euclidean"
    weights: Any = None
    ids: Sequence[int | str] = ()
    name: str = ""
    naming: str = ""
    fixed: Any = ()

    def __post_init__(self) -> None:
        fields = vars(self)
        ids = [each.item() if isinstance(each, np.generic) else each for each in self.ids]
        if self.weights is not None:
            if not ids and hasattr(self.weights, "axes"):
                ids = self.weights.axes[0].tolist()
            fields.update(weights=_weights(self.weights), metric="EXPLICIT")
        elif self.metric not in METRICS:
            raise UserError(f"no metric {self.metric!r}.{suggest(str(self.metric), METRICS)}")
        if self.weights is None or self.coordinates is not None:
            fields.update(coordinates=_coordinates(self.coordinates, self.metric))
        fields.update(ids=ids or range(len(self)))
        placed = self if self.coordinates is None else self.coordinates
        if not len(self) == len(placed) == len(self.ids) == len(set(self.ids)):
            raise UserError(f"each of the {len(self):,} cities needs its own id, and one place.")
        fields.update(fixed=_edges(self.fixed, len(self)))
        self.fixed_paths()

    def __len__(self) -> int:
        return len(self.coordinates if self.weights is None else self.weights)

    def __str__(self) -> str:
        metric = "great-circle km" if self.metric == "haversine" else self.metric
        if metric == "euclidean" and self.coordinates.shape[1] == 3:
            metric += " in 3D"
        count = "1 city" if len(self) == 1 else f"{len(self):,} cities"
        fixed = counted(len(self.fixed), "fixed edge") if len(self.fixed) else ""
        return ", ".join(filter(None, (self.name, count, metric, fixed, self.naming)))

    def distances(self, a: ArrayLike, b: ArrayLike) -> Floats:
        """Return the distances between cities, by positions that broadcast against each other."""
        a, b = np.asarray(a), np.asarray(b)
        if self.weights is not None:
            return np.asarray(self.weights[a, b])
        return np.where(a == b, 0.0, METRICS[self.metric](self.coordinates[a], self.coordinates[b]))

    def lengths(self, tours: ArrayLike) -> Floats:
        """Map tours [..., cities] to their lengths [...], without checking them."""
        return np.asarray(self.distances(tours, np.roll(tours, -1, axis=-1)).sum(axis=-1))

    def radians(self) -> Floats | None:
        """Return [cities, 2] latitudes and longitudes, if the cities are on the globe."""
        if self.metric == "GEO":
            return geo_radians(self.coordinates)
        return np.radians(self.coordinates) if self.metric == "haversine" else None

    def plane(self) -> Floats:
        """Return [cities, 2] points in a plane, for pictures and for networks, at any scale.

        They are the coordinates where those are flat, a map projection where they are on the
        globe, and otherwise points whose distances approximate the true ones.
        """
        if (radians := self.radians()) is not None:
            return projected(radians)
        if self.coordinates is not None and self.coordinates.shape[1] == 2:
            return np.asarray(self.coordinates)
        return embedded(self.distances, len(self))

    def fixed_paths(self) -> list[list[int]]:
        """Join the fixed edges into paths, or refuse them if no tour could have them all."""
        links: dict[int, list[int]] = {}
        for a, b in np.vstack([self.fixed, self.fixed[:, ::-1]]).tolist():
            links.setdefault(a, []).append(b)
            if len(links[a]) > 2:
                raise UserError(f"the city {self.ids[a]} has over two fixed edges. Delete one.")
        paths = []
        for start in sorted(links, key=lambda city: len(links[city])):
            path, closed, ahead = [], len(links.get(start, ())) == 2, [start]
            while ahead := [city for city in ahead if city in links]:
                path.append(ahead[0])
                ahead = links.pop(ahead[0])
            if closed and len(path) < len(self):
                raise UserError(
                    f"the fixed edges from the city {self.ids[start]} lead back to it, and leave "
                    "out other cities. Delete one."
                )
            paths.append(path)
        return [*filter(None, paths)]

    def is_tour(self, answer: ArrayLike) -> bool:
        """Tell whether an answer visits every city once."""
        tour: NDArray[Any] = np.atleast_1d(answer)
        return tour.dtype.kind in "iu" and np.array_equal(np.sort(tour), np.arange(len(self)))

    def lacking(self, tour: ArrayLike) -> NDArray[np.int64]:
        """Return the fixed edges that a tour does not use."""
        a, b = np.argsort(tour)[self.fixed.T]
        return np.asarray(self.fixed[~np.isin(abs(a - b), (1, len(self) - 1))])

    def verify(self, answer: ArrayLike) -> float:
        """Return a tour's length, or raise `WrongAnswer` if it is none or lacks a fixed edge."""
        if not self.is_tour(tour := np.atleast_1d(answer)):
            raise WrongAnswer("the tour does not visit every city once, by its position from 0.")
        for a, b in self.lacking(tour) if len(self.fixed) else ():
            raise WrongAnswer(f"the tour lacks the fixed edge from {self.ids[a]} to {self.ids[b]}.")
        return math.fsum(self.distances(tour, np.roll(tour, -1)).tolist())

    def solution(self, answer: ArrayLike) -> list[int | str]:
        """Name the cities, from the first, in the direction of its earlier neighbour."""
        first, *rest = np.roll(answer, -np.argmin(answer)).tolist()
        return [self.ids[city] for city in (first, *min(rest, rest[::-1]))]


def _edges(values: Any, cities: int) -> NDArray[np.int64]:
    try:
        pairs = np.array([(index(a), index(b)) for a, b in values], np.int64).reshape(-1, 2)
    except (TypeError, ValueError, OverflowError):
        pairs = np.zeros((1, 2), np.int64)
    if ((pairs < 0) | (pairs >= cities) | (pairs == pairs[:, ::-1])).any():
        raise UserError(f"each fixed edge must be two different positions from 0 to {cities - 1}.")
    return np.unique(np.sort(pairs), axis=0)


def _numbers(values: Any, what: str) -> Floats:
    try:
        real = () if np.iscomplexobj(values) else values
        numbers = np.array(real, np.float64)
        if np.ma.is_masked(values):
            numbers[values.mask] = np.nan
    except (TypeError, ValueError, OverflowError):
        numbers = np.empty(0)
    if numbers.ndim != 2 or not numbers.size:
        raise UserError(f"the {what} must be a table of numbers, with a row for each city.")
    return numbers


def _require(sound: NDArray[np.bool_], what: str, values: Floats, demand: str) -> None:
    if not sound.all():
        row, column = np.argwhere(~sound)[0]
        raise UserError(f"{what}[{row}, {column}] is {values[row, column]:g}, but {demand}.")


def _coordinates(values: Any, metric: str) -> Floats:
    points = _numbers(values, "coordinates")
    axes = (2, 3) if metric in ("euclidean", "EXPLICIT") else (3 if metric.endswith("3D") else 2,)
    if points.shape[1] not in axes:
        raise UserError(
            f"the coordinates have shape {points.shape}, but need a row for each city and "
            f"{' or '.join(map(str, axes))} columns. For distances, give TSP(weights=...)."
        )
    _require(np.abs(points) <= LARGEST, "coordinates", points, f"must be within ±{LARGEST:g}")
    if metric == "haversine":
        _require(np.abs(points[:, :1]) <= 90, "coordinates", points, "a latitude is within ±90")
    return points


def _weights(values: Any) -> Floats:
    table = _numbers(values, "weights")
    if len(table) != table.shape[1]:
        raise UserError(f"the weights have shape {table.shape}. Give a square table.")
    np.fill_diagonal(table, 0)
    _require((table >= 0) & (table <= LARGEST), "weights", table, f"must be from 0 to {LARGEST:g}")
    # Distances that were calculated may differ in their last digits.
    if not np.array_equal(table, table.T):
        even = np.isclose(table, table.T, rtol=1e-9, atol=0)
        _require(even, "weights", table, "the way back differs. Give symmetric distances")
    return np.minimum(table, table.T)
