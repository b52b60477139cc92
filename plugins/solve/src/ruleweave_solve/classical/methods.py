"""The registered solvers. Each takes any problem but a tour."""

import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ruleweave.errors import UserError
from ruleweave.problems import Found, Problem, Search
from ruleweave_solve.classical import starts
from ruleweave_solve.classical.forms import in_form, size, variables
from ruleweave_solve.classical.jobs import Job
from ruleweave_solve.classical.plans import CADICAL, GREEDY, NEAREST, plan
from ruleweave_solve.classical.race import race
from ruleweave_solve.classical.record import Record

SMALL, BRIEFLY = 150_000, 0.25
"""On a form of up to this size, a job gets so many seconds here before a process is started."""
IMPORT_SECONDS, SECONDS_A_PART = 0.2, 1e-7
"""About what it takes to import numba, and to set up a search. Neither can be cut short."""


@in_form
def auto(form: Any, search: Search, threads: int | None = None) -> Iterator[Found]:
    """Try a proof briefly, and then race the exact methods against local search."""
    record, threads = _guessed(form, search), threads or min(_cores(), 4)
    yield from _opening(record)
    first = []
    if form.kind in starts.GREEDY and size(form) > SMALL:
        first = [GREEDY]
    elif record.cost is None and form.kind == "maxsat" and form.weights.any():
        first = [CADICAL._replace(patience=0.4) if threads == 1 else CADICAL]
    yield from race(record, plan(form).lineup(first, threads), threads)


@in_form
def exact(form: Any, search: Search) -> Iterator[Found]:
    yield from _opening(record := _guessed(form, search))
    yield from race(record, [plan(form).strongest], 1)


@in_form
def greedy(form: Any, search: Search) -> Iterator[Found]:
    yield from _settled(record := _guessed(form, search), "greedy")
    if form.kind in starts.GREEDY and search.remaining:
        yield from record.judge(GREEDY.run(form, search))


@in_form
def random(form: Any, search: Search) -> Iterator[Found]:
    guess = starts.random_guess(form, search)
    yield from _settled(Record(form, replace(search, start=guess)), "random")


@in_form
def polish(form: Any, search: Search) -> Iterator[Found]:
    """Search locally, in this process, from `search.start` or else from a random guess."""
    if search.start is None and form.kind != "sudoku":
        search = replace(search, start=starts.random_guess(form, search))
    record = Record(form, search)
    yield from record.judge(starts.evident(form))
    yield from record.judge(starts.repaired(form, search, "repair"))
    searches = plan(form).searches
    for at, job in enumerate(searches):
        setup = IMPORT_SECONDS * ("numba" not in sys.modules) + SECONDS_A_PART * size(form)
        if search.remaining > setup:
            yield from record.judge(job.run(form, record.search.part(1 / (len(searches) - at))))


def improve(problem: Problem, start: ArrayLike, search: Search) -> Iterator[Found]:
    """Yield ever better feasible answers, by local search from a start that need not be feasible.

    An empty hard clause, or a `search.target` that is plainly out of reach, gives `infeasible`.

    Args:
        problem: Of any kind but `tsp` and `sudoku`.
        start: Truth values, colours, or a mask of vertices. Probabilities do for any but colours.
        search: Its deadline is kept even while numba compiles.
    """
    if not (hasattr(problem, "graph") or hasattr(problem, "clauses")):
        raise UserError("`improve` takes a formula or a graph problem, as `problems.read` gives.")
    start, count = np.asarray(start), variables(problem)
    if start.shape != (count,) or start.dtype.kind not in "biuf" or not np.isfinite(start).all():
        raise UserError(f"the start needs {count:,} numbers, one for each variable or vertex.")
    return polish(problem, replace(search, start=start))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _guessed(form: Any, search: Search) -> Record:
    return Record(form, replace(search, start=starts.quick_guess(form, search)))


def _opening(record: Record) -> Iterator[Found]:
    form: Any = record.problem
    yield from record.judge(starts.evident(form))
    yield from record.judge(starts.repaired(form, record.search, "greedy"))
    if form.kind in starts.GREEDY:
        yield from _briefly(record, GREEDY)
    elif record.cost is None and form.kind == "maxsat" and form.weights.any():
        yield from _briefly(record, NEAREST)
    yield from _briefly(record, plan(form).proof)


def _settled(record: Record, method: str) -> Iterator[Found]:
    """Make the start feasible. Where it breaks hard clauses, that is a SAT solver's work."""
    yield from record.judge(starts.repaired(record.problem, record.search, method))
    if record.cost is None:
        yield from _briefly(record, NEAREST._replace(name=method))
    if record.cost is None:
        yield from race(record, [NEAREST._replace(name=method)], 1)


def _briefly(record: Record, job: Job) -> Iterator[Found]:
    if size(record.problem) <= SMALL:
        yield from record.judge(job.run_aside(record.problem, record.search.part(1, BRIEFLY)))
