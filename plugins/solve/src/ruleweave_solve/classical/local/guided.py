"""Annealing from the network's answer, which is the one use that the default has for it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ruleweave.errors import UserError
from ruleweave.problems import MaxSAT, Search
from ruleweave_solve.classical.local import clauses
from ruleweave_solve.classical.local.walk import Ints
from ruleweave_solve.neural.solver import alone


def anneal(problem: MaxSAT, search: Search) -> Iterator[Ints]:
    """Give the network half of the time, unless the formula is too large for it."""
    with suppress(UserError):
        for found in alone(problem, search.part(0.5)):
            search = replace(search, start=found.answer)
    return clauses.anneal(problem, search)
