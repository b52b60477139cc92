"""The exact optimum of a large problem, from those of the small parts where it is broken."""

from dataclasses import replace
from itertools import count

import numpy as np

from ruleweave.logic.bindings import Index
from ruleweave.repair.problem import Mask, Problem
from ruleweave.repair.solvers import solve

_PATIENCE = 30
"""Rounds after which all demands of a component are taken up: a chain may need one a link."""
_LARGE = 0.25
"""The same is done once a part has this share of its component, as it is dear to solve again."""


def optimise(problem: Problem, deadline: float) -> Mask:
    """Return the values of the variables at the least cost.

    Each cell starts at its cheapest class. Each round takes up the demands that are broken, and
    solves the components that those taken up so far form. That is the optimum under fewer
    demands, so once it breaks none it is the optimum under all.

    Raises:
        Infeasible, OutOfTime: With a part whose `names` are those of `problem`.
    """
    (result, values, taken), names = np.zeros((3, len(problem)), bool), problem.names
    values[problem.cheapest(problem.indicators)] = True
    values, whole = problem.completed(values), None
    for rounds in count():
        if not (broken := problem.broken(values)).any():
            break
        whole = problem.components if whole is None else whole
        taken |= _sharing(whole, broken) if rounds >= _PATIENCE else broken
        if (open_ := _sharing(whole, broken)).mean() < 0.5:  # Later rounds skip what is settled.
            result[np.searchsorted(names, problem.names[values & ~open_])] = True
            problem, whole = problem.take(np.flatnonzero(open_)), whole[open_]
            values, taken, broken = values[open_], taken[open_], broken[open_]
        part = problem.relaxed(taken & (problem.true | problem.false))
        places = np.searchsorted(problem.names, part.names)
        large = _sizes(part.components) > _LARGE * _sizes(whole)[places]
        taken |= _sharing(whole, places[large])
        part = part.take(np.flatnonzero(_sharing(part.components, broken[places])))
        values[np.isin(problem.cell, part.cell, kind="table")] = False
        values[np.searchsorted(problem.names, _in_time_order(part, deadline))] = True
        values = problem.completed(values)
    result[np.searchsorted(names, problem.names[values])] = True
    return np.asarray(result)


def _in_time_order(part: Problem, deadline: float) -> Index:
    """Name the indicators to choose. The cells of each moment choose before any later cell."""
    own = part.indicators
    if not len(own) or (part.moment[own] == part.moment[own[0]]).all():
        return part.names[solve(part, deadline) & (part.cell >= 0)]
    chosen = []
    while len(own := part.indicators):
        # Cells that have chosen have one indicator left, and an infinite moment.
        components = part.components
        np.minimum.at(next_ := np.full(len(part), np.inf), components[own], part.moment[own])
        due = (part.cell >= 0) & (part.moment == next_[components])
        values = solve(replace(part, cost=part.cost * due), deadline)
        chosen.append(part.names[due & values])
        moment = np.where(due, np.inf, part.moment)
        going = _sharing(components, (part.cell >= 0) & (moment < np.inf))
        part = replace(part, moment=moment).take(np.flatnonzero(going & (values | ~due)))
    return np.concatenate(chosen)


def _sharing(components: Index, marked: Mask | Index) -> Mask:
    """Mark every variable of the components that have a marked one."""
    found = np.zeros(components.max() + 1, bool)
    found[components[marked]] = True
    return found[components]


def _sizes(components: Index) -> Index:
    return np.bincount(components)[components]
