"""Problems on a graph. An answer has an entry for each vertex."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ruleweave.errors import UserError
from ruleweave.problems.answers import flags, numbers
from ruleweave.problems.simple import SimpleGraph
from ruleweave.problems.solver import Problem, WrongAnswer
from ruleweave.problems.weights import HEAVIEST, total


@dataclass(frozen=True, eq=False, repr=False)
class GraphProblem(Problem):
    """What the problems on a graph share. Unless one says otherwise, it chooses vertices."""

    graph: SimpleGraph

    def __post_init__(self) -> None:
        if not isinstance(self.graph, SimpleGraph):
            raise UserError(f"give a SimpleGraph, or call problems.read({self.kind!r}, ...).")

    def __str__(self) -> str:
        return str(self.graph)

    def solution(self, answer: ArrayLike) -> Any:
        return [self.graph.ids[vertex] for vertex in np.flatnonzero(answer).tolist()]

    def _chosen(self, answer: ArrayLike) -> tuple[int, NDArray[np.int8]]:
        """Count the chosen vertices, and the chosen ends of each edge."""
        chosen = flags(answer, self.graph.nodes, "vertex").view(np.int8)
        first, second = chosen[self.graph.edges.T]
        return int(chosen.sum()), first + second

    def _forbid(self, wrong: NDArray[np.bool_], fault: str) -> None:
        if wrong.any():
            first, second = (self.graph.ids[end] for end in self.graph.edges[wrong.argmax()])
            raise WrongAnswer(f"the edge from {first} to {second} {fault}.")


class Coloring(GraphProblem):
    """The fewest colours, with neighbours in different ones. An answer's count from 0."""

    kind: ClassVar[str] = "color"

    def verify(self, answer: ArrayLike) -> float:
        colors = numbers(answer, self.graph.nodes, "vertex", 0, HEAVIEST)
        self._forbid(np.equal(*colors[self.graph.edges.T]), "has one colour at both ends")
        return len(np.unique(colors))

    def solution(self, answer: ArrayLike) -> Any:
        """Map each vertex to its colour, counted from 1."""
        colors = np.unique(answer, return_inverse=True)[1] + 1
        return dict(zip(self.graph.ids, colors.tolist(), strict=True))


class MaxCut(GraphProblem):
    """The greatest weight of edges between the chosen vertices and the rest."""

    kind: ClassVar[str] = "maxcut"
    maximize: ClassVar[bool] = True

    def __str__(self) -> str:
        return f"{self.graph}, {'weighted' if (self.graph.weights != 1).any() else 'unweighted'}"

    def verify(self, answer: ArrayLike) -> float:
        return total(self.graph.weights[self._chosen(answer)[1] == 1])


class IndependentSet(GraphProblem):
    """The most vertices of which no two are neighbours."""

    kind: ClassVar[str] = "mis"
    maximize: ClassVar[bool] = True

    def verify(self, answer: ArrayLike) -> float:
        size, ends = self._chosen(answer)
        self._forbid(ends == 2, "lies within the set")
        return size


class VertexCover(GraphProblem):
    """The fewest vertices that include an end of every edge."""

    kind: ClassVar[str] = "mvc"

    def verify(self, answer: ArrayLike) -> float:
        size, ends = self._chosen(answer)
        self._forbid(ends == 0, "is not covered")
        return size


class Clique(GraphProblem):
    """The most vertices of which every two are neighbours."""

    kind: ClassVar[str] = "clique"
    maximize: ClassVar[bool] = True

    def verify(self, answer: ArrayLike) -> float:
        size, ends = self._chosen(answer)
        if missing := size * (size - 1) // 2 - int((ends == 2).sum()):
            raise WrongAnswer(f"the set lacks {missing:,} of the edges that a clique has.")
        return size
