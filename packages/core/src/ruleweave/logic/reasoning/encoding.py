"""Writing all that is uncertain in a question as independent Boolean variables."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import accumulate
from math import fsum, log

from ruleweave.logic.decisions import Decisions, Diagram
from ruleweave.logic.reasoning.question import Question

_NOTHING = 1e-14
"""What rounding may leave of probabilities that are meant to sum to 1."""


def left_over(choice: Mapping[str, float]) -> float:
    """Return the chance that none of a choice's atoms is taken."""
    left = 1 - fsum(choice.values())
    return left if left > _NOTHING * (len(choice) - 1) else 0.0


class Encoding:
    """The variables in a given order of keys, from the top of the diagram down.

    A key is the name of an atom, the position of a weighted statement, or a choice's first atom
    in a tuple.

    Attributes:
        odds: The log-odds of each variable. A statement's variable, which is to be made equal to
            it, has its weight.
        peak_odds: Those under which the best world is best, as a choice's variables count even
            where an earlier one has made them idle.
        statements: The variable of each weighted statement, by its position.
    """

    def __init__(self, question: Question, order: Iterable[Hashable]) -> None:
        self.odds: list[float] = []
        self.peak_odds: list[float] = []
        self.statements: dict[int, int] = {}
        self._free: dict[str, int] = {}
        self._chains: list[dict[str, int | bool]] = []
        free = set(question.variables)
        choices = {tuple(each)[:1]: each for each in question.choices}
        for key in order:
            if isinstance(key, int):
                weight = question.statements[key].weight
                assert isinstance(weight, float)
                self.statements[key] = self._add(weight, weight)
            elif isinstance(key, tuple):
                self._chains.append(self._chain(choices[key]))
            elif isinstance(key, str) and key in free:
                self._free[key] = self._add(0.0, 0.0)

    def atoms(self, decisions: Decisions, variables: Sequence[Diagram]) -> dict[str, Diagram]:
        """Return the truth of each atom that is not defined, given that of each variable."""
        found = {name: variables[level] for name, level in self._free.items()}
        for chain in self._chains:
            untaken = decisions.true
            for name, test in chain.items():
                sure = decisions.true if test else decisions.false
                taken = sure if isinstance(test, bool) else variables[test]
                found[name] = decisions.conjunction(untaken, taken)
                untaken = decisions.conjunction(untaken, decisions.negation(taken))
        return found

    def _chain(self, choice: Mapping[str, float]) -> dict[str, int | bool]:
        """Offer the atoms in turn. Each is taken by a variable, or for sure, or never."""
        later = [left_over(choice), *[*choice.values()][:0:-1]]
        sums, peaks = [*accumulate(later)], [*accumulate(later, max)]
        chain: dict[str, int | bool] = {}
        for name, chance in choice.items():
            rest, peak = sums.pop(), peaks.pop()
            if chance and rest:
                chain[name] = self._add(log(chance) - log(rest), log(chance) - log(peak))
            else:
                chain[name] = chance > 0
        return chain

    def _add(self, odds: float, peak_odds: float) -> int:
        self.odds.append(odds)
        self.peak_odds.append(peak_odds)
        return len(self.odds) - 1
