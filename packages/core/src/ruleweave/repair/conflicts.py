"""Narrowing demands that cannot all be met to a few that cannot."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ruleweave.repair.problem import Infeasible, OutOfTime, Problem
from ruleweave.repair.search import optimise


def narrowest(part: Problem, deadline: float) -> Problem:
    """Drop ever smaller stretches of an infeasible part's demands, while it stays infeasible.

    Each demand of the result is needed for the conflict, unless the deadline came first.
    """
    part = replace(part, cost=np.zeros(len(part)), moment=np.zeros(len(part)))
    with suppress(OutOfTime):
        stretch = len(part)
        while stretch > 1:
            demands = part.names[part.true | part.false]
            stretch = -(-min(stretch, len(demands)) // 2)
            for start in range(0, len(demands), stretch):
                kept = ~np.isin(part.names, demands[start : start + stretch])
                try:
                    optimise(
                        replace(part, true=part.true & kept, false=part.false & kept), deadline
                    )
                except Infeasible as smaller:
                    part = smaller.part
    return part
