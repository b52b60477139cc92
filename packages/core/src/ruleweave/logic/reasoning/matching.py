"""Giving values to variables: by matching terms with constants, and by the built-in goals."""

from collections.abc import Iterable, Iterator, Sequence
from math import ceil, floor

from ruleweave.logic import syntax as s
from ruleweave.logic.evaluate import COMPARISONS
from ruleweave.logic.reasoning.terms import Value, Values, known, number, value


def matching(
    terms: Sequence[s.Node], pattern: Iterable[Value | None], values: Values
) -> Values | None:
    """Extend `values` so that the terms equal the pattern's constants, if that can be done."""
    for term, wanted in zip(terms, pattern, strict=True):
        if wanted is not None and (found := known(term, values)) != wanted:
            if found is not None:
                return None
            assert isinstance(term, s.Variable)
            values = {**values, term.name: wanted}
    return values


def built_in(goal: s.Node, values: Values) -> Iterator[Values]:
    """Yield the values under which a comparison, `between` or `true` holds."""
    options: Iterable[Value]
    match goal:
        case s.Compare("=", left, right):
            term, other = (right, left) if known(right, values) is None else (left, right)
            options = [value(other, values)]
        case s.Call(_, (low, high, term)):
            options = range(ceil(number(low, values)), floor(number(high, values)) + 1)
            if (given := known(term, values)) is not None:
                options = [given] if isinstance(given, int) and given in options else []
        case _:
            if not isinstance(goal, s.Compare) or _compare(goal, values):
                yield values
            return
    matches = (matching([term], [option], values) for option in options)
    yield from (each for each in matches if each is not None)


def _compare(goal: s.Compare, values: Values) -> bool:
    read = value if goal.operator == "!=" else number
    return bool(COMPARISONS[goal.operator](read(goal.left, values), read(goal.right, values)))
