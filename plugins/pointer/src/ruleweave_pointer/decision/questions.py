"""Asking the decision network about instances, from Python."""

from collections.abc import Iterable

import numpy as np
from keras import ops
from numpy.typing import ArrayLike, NDArray

from ruleweave import UserError
from ruleweave.problems.tsp import TSP
from ruleweave_pointer.decision.neighbours import distance_table, neighbour_graph
from ruleweave_pointer.decision.network import DecisionGNN

Floats = NDArray[np.float64]


class TourOracle:
    """Guesses the cost of the shortest tours of some instances, and finds no tour.

    Args:
        instances: Each a `TSP`, or points [cities, 2].
        network: By default the shipped one.
        most: The most cities in an instance. Time and memory grow with their square.

    Attributes:
        lower: For each instance, a cost that no tour is under.
        upper: The cost of some tour.
    """

    def __init__(
        self,
        instances: Iterable[TSP | ArrayLike],
        network: DecisionGNN | None = None,
        most: int = 2500,
    ) -> None:
        if isinstance(instances, TSP) or getattr(instances, "ndim", 3) != 3:
            raise UserError("give a list of instances, even for one: TourOracle([points]).")
        matrices = [_matrix(each, most) for each in instances]
        if not matrices:
            raise UserError("give a list of one or more instances.")
        graph = neighbour_graph(matrices)
        self.lower, self.upper = graph.pop("lower"), graph.pop("upper")
        self._graph = {key: ops.convert_to_tensor(value) for key, value in graph.items()}
        self.network = network or DecisionGNN.pretrained()

    def guess(self, costs: ArrayLike) -> Floats:
        """Return the network's own belief [instances] that a tour costs no more than `costs`."""
        shares = self._checked(costs) / np.where(self.upper > 0, self.upper, 1)
        logits, _ = self.network(self._graph, np.clip(shares, 0.1, 10).astype(np.float32))
        return np.asarray(ops.convert_to_numpy(ops.sigmoid(logits)), np.float64)

    def probability(self, costs: ArrayLike) -> Floats:
        """Return `guess`, but 0 under `lower` and 1 from `upper` on, where the answer is known."""
        given = self._checked(costs)
        return np.select([given >= self.upper, given < self.lower], [1, 0], self.guess(given))

    def estimate(self, halvings: int = 11) -> Floats:
        """Return the costs [instances] at which the answer turns to "yes", by bisection."""
        low, high = self.lower, self.upper
        for _ in range(halvings):
            middle = (low + high) / 2
            yes = self.guess(middle) > 0.5
            low, high = np.where(yes, low, middle), np.where(yes, middle, high)
        return np.asarray((low + high) / 2)

    def _checked(self, costs: ArrayLike) -> Floats:
        wrong = UserError(f"give one cost, or one for each of the {len(self.upper)} instances.")
        try:
            given = np.broadcast_to(np.asarray(costs, np.float64), self.upper.shape)
        except (TypeError, ValueError):
            raise wrong from None
        if np.isnan(given).any():
            raise wrong
        return given


def _matrix(instance: TSP | ArrayLike, most: int) -> Floats:
    problem = instance if isinstance(instance, TSP) else TSP(instance)
    if len(problem) > most:
        raise UserError(f"{len(problem):,} cities are more than the oracle's `most`, {most:,}.")
    if len(problem.fixed):
        raise UserError("the oracle takes no fixed edges. Leave them out, or call `solve`.")
    return distance_table(problem)
