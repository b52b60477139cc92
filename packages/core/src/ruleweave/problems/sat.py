"""Satisfiability, and its weighted partial form."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ruleweave.errors import UserError, counted
from ruleweave.problems.answers import flags
from ruleweave.problems.clauses import Clauses
from ruleweave.problems.solver import Problem, WrongAnswer
from ruleweave.problems.weights import as_weights, total


@dataclass(frozen=True, eq=False, repr=False)
class _Formula(Problem):
    clauses: Clauses

    def __post_init__(self) -> None:
        if not isinstance(self.clauses, Clauses):
            vars(self).update(clauses=Clauses.of(self.clauses))

    def __str__(self) -> str:
        variables, clauses = self.clauses.variables, len(self.clauses)
        return f"{counted(variables, 'variable')}, {counted(clauses, 'clause')}"

    def solution(self, answer: ArrayLike) -> Any:
        numbers = np.arange(1, self.clauses.variables + 1)
        return np.where(np.asarray(answer, bool), numbers, -numbers).tolist()

    def _violated(self, answer: ArrayLike, hard: Any) -> Any:
        violated = ~self.clauses.satisfied(flags(answer, self.clauses.variables, "variable"))
        if (broken := violated & hard).any():
            raise WrongAnswer(f"the assignment breaks clause {broken.argmax() + 1:,}.")
        return violated


@dataclass(frozen=True, eq=False, repr=False)
class SAT(_Formula):
    """Clauses that must all hold: `SAT([[1, -2], [2]])`. An answer is a Boolean a variable."""

    kind: ClassVar[str] = "sat"
    decision: ClassVar[bool] = True

    def verify(self, answer: ArrayLike) -> float:
        self._violated(answer, hard=True)
        return 0


@dataclass(frozen=True, eq=False, repr=False)
class MaxSAT(_Formula):
    """Hard clauses must hold, and the weight of the violated soft ones is to be least.

    Attributes:
        weights: [clauses], none negative; int64 if all are whole. By default 1. A hard clause's
            is set to 0.
        hard: A Boolean for each clause. By default none is.
    """

    kind: ClassVar[str] = "maxsat"

    weights: Any = None
    hard: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        count = len(self.clauses)
        hard = np.zeros(count, bool) if self.hard is None else np.array(self.hard)
        if hard.shape != (count,) or not np.isin(hard, (0, 1)).all():
            raise UserError(f"`hard` needs True or False for each of the {count:,} clauses.")
        weights = as_weights(self.weights, count, "clauses")
        weights[hard := hard.astype(bool)] = 0
        if (weights < 0).any():
            raise UserError(f"clause {weights.argmin() + 1:,} has a negative weight.")
        vars(self).update(weights=weights, hard=hard)

    def __str__(self) -> str:
        return f"{super().__str__()}, {self.hard.sum():,} of them hard"

    def verify(self, answer: ArrayLike) -> float:
        return total(self.weights[self._violated(answer, self.hard)])
