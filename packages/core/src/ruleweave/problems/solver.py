"""What a `solver` component is given, and what it gives.

A solver is named `PROBLEM.METHOD`, such as `tsp.attention`, and its target is a generator:

    def solve(problem: TSP, search: Search, **options) -> Iterator[Found]:
        yield Found(first_tour)
        while search.remaining > 0:
            yield Found(another_tour)

Each answer is verified and the best is kept, so the time limit or Ctrl-C gives the best so far.
The limit is kept between answers: a solver watches `search.remaining` in its own long steps.
`PROBLEM.auto` is a problem's default, and `PROBLEM.polish` improves `search.start`.
"""

from dataclasses import dataclass, replace
from math import inf
from time import monotonic
from typing import Any, ClassVar, Literal, Protocol, Self

from ruleweave.errors import UserError

Status = Literal["optimal", "feasible", "infeasible", "unknown"]


class WrongAnswer(UserError):
    """An answer that does not solve its problem."""


class Problem(Protocol):
    """One instance. An *answer* to it counts from 0; a *solution* is in the user's own ids.

    Attributes:
        maximize: Whether a greater objective is better.
        decision: Whether every answer is as good as any other, so that the first ends the search.
    """

    kind: ClassVar[str]
    maximize: ClassVar[bool] = False
    decision: ClassVar[bool] = False

    def __str__(self) -> str:
        """Say in a few words what was read, so that a user can tell if it was misread."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self})"

    def verify(self, answer: Any) -> float:
        """Return the answer's objective, such as a length or a size, or raise `WrongAnswer`."""

    def solution(self, answer: Any) -> Any:
        """Return a verified answer in the user's own ids, as JSON can hold it."""


@dataclass(frozen=True, eq=False)
class Search:
    """The terms of one call of a solver.

    Attributes:
        deadline: When to stop, by `time.monotonic`. A solver is not resumed after it.
        seed: For every random choice.
        start: A verified answer to improve. Only `PROBLEM.polish` is given one.
        target: An objective that is good enough, if the user gave one. A solver may ignore it, or
            aim at it, and say `infeasible` once it has proved that no answer is as good.
    """

    deadline: float
    seed: int = 0
    start: Any = None
    target: float | None = None

    @property
    def remaining(self) -> float:
        """Seconds until the deadline, and 0 after it."""
        return max(0.0, self.deadline - monotonic())

    def part(self, share: float, most: float = inf) -> Self:
        """Return the search with only a share of the time that is left, and at `most` seconds."""
        return replace(self, deadline=monotonic() + min(share * self.remaining, most))


@dataclass(frozen=True, eq=False)
class Found:
    """An answer, such as a tour as an array of the cities' positions, counted from 0.

    Attributes:
        status: Only a complete method says `optimal`, or `infeasible` with None for the answer.
        method: What found it, if the solver has several ways. By default, the solver's name.
    """

    answer: Any
    status: Status = "feasible"
    method: str | None = None
