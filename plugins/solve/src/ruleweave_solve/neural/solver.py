"""The solvers `PROBLEM.neural`. They import neither Keras nor TensorFlow."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ruleweave.problems import SAT, Coloring, Found, Problem, Search
from ruleweave.problems.compiling import compiled
from ruleweave_solve.neural.coloring import colorings
from ruleweave_solve.neural.components import NeuralOptions
from ruleweave_solve.neural.families import family_of
from ruleweave_solve.neural.features import described
from ruleweave_solve.neural.nogoods import Nogoods
from ruleweave_solve.neural.restarts import Plan, Restarts
from ruleweave_solve.neural.rounds import Rounds
from ruleweave_solve.neural.weights import read_weights


def alone(problem: Problem, search: Search, **options: Any) -> Iterator[Found]:
    """Yield the network's ever better answers. One that breaks no factor at all is optimal."""
    plan = _plan(problem, NeuralOptions(**options))
    if not _loaded(plan, search):
        return
    if isinstance(problem, Coloring):
        yield from colorings(problem, plan, search)
        return
    posed = plan.pose(problem)
    if search.remaining:
        restarts = Restarts(plan, posed, np.random.default_rng(search.seed))
        for assignment in restarts.runs(search):
            if posed.accepts(restarts.best):
                yield Found(posed.answer(assignment), "feasible" if restarts.best else "optimal")


def walk(problem: SAT, search: Search, **options: Any) -> Iterator[Found]:
    """Give the network half of the time, and local search its best assignment and the rest."""
    from ruleweave_solve.classical.methods import polish

    plan, half = _plan(problem, NeuralOptions(**options)), search.part(0.5)
    if _loaded(plan, half):
        posed = plan.pose(problem)
        restarts = Restarts(plan, posed, np.random.default_rng(search.seed))
        for assignment in restarts.runs(half):
            search = replace(search, start=posed.answer(assignment))
        if restarts.best == 0:
            yield Found(search.start, method="neural")
            return
    yield from polish(problem, search)


def _plan(problem: Problem, options: NeuralOptions) -> Plan:
    family = family_of(problem.kind)
    weights = read_weights(options.weights or Path(__file__).with_name(family.file), family.name)
    weights = weights if options.rise is None else weights._replace(rise=options.rise)
    heat = family.heat if options.heat is None else options.heat
    return Plan(weights, heat, options.rounds, options.restarts, options.size, options.mend)


def _loaded(plan: Plan, search: Search) -> bool:
    """Load or compile the kernels, and tell whether any time is left."""
    rounds = Rounds(plan.weights, described([Nogoods.of_clauses([[1]], 1)]))
    rounds.start(rounds.states)
    if search.remaining and compiled(lambda: rounds.advance(0), search) and search.remaining:
        return True
    logging.getLogger("ruleweave").warning(
        "the time ran out before the network started. It needs about a second, and about five at "
        "its first use, when numba compiles it."
    )
    return False
