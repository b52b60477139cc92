"""Running solvers against the clock, and keeping the best answer that passes the verifier."""

import math
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral, Real
from time import monotonic
from typing import Any

from ruleweave.display import shown_as
from ruleweave.errors import UserError, suggest
from ruleweave.options import validated
from ruleweave.plugins import Component, catalogue, installed
from ruleweave.problems.fixed import with_fixed_edges
from ruleweave.problems.kinds import kind_of
from ruleweave.problems.reading import Member, read
from ruleweave.problems.solver import Found, Problem, Search, Status, WrongAnswer
from ruleweave.problems.tsp import TSP
from ruleweave.problems.weights import same

_FINAL = ("optimal", "infeasible")
_SECONDS = 10.0


@dataclass(frozen=True, eq=False)
class Result:
    """The best answer that was found. Without one, the fields that describe it are None.

    Attributes:
        status: `optimal` and `infeasible` are proved. `unknown` means that nothing was found.
            With a target, `infeasible` and `unknown` speak of answers as good as it.
        objective: As the verifier measured it.
        solution: In the user's own ids.
        answer: The same, as positions that count from 0.
        method: What found it, or proved the status.
        interrupted: Whether Ctrl-C ended the search.
    """

    problem: Problem
    status: Status = "unknown"
    objective: float | None = None
    answer: Any = None
    method: str | None = None
    seconds: float = 0.0
    interrupted: bool = False

    _repr_html_ = shown_as("result")

    def __repr__(self) -> str:
        found = f"{self.status}, objective={self.objective}, method={self.method!r}"
        return f"Result({self.problem!r}, {found})"

    @property
    def solution(self) -> Any:
        return None if self.answer is None else self.problem.solution(self.answer)


def solve(
    problem: str,
    source: Any,
    *,
    time: float | None = None,
    method: str = "auto",
    polish: bool = False,
    target: float | None = None,
    member: Member = None,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    progress: Callable[[Result], None] = lambda best: None,
) -> Result:
    """Return the best verified answer to be had in the time, or until Ctrl-C.

    Args:
        problem: `sat`, `maxsat`, `rules`, `color`, `maxcut`, `mis`, `mvc`, `clique`, `sudoku`
            or `tsp`.
        source: A path, a file's text, an instance such as a `MaxSAT`, or data in memory: lists of
            literals; a graph, a matrix or pairs of vertices; a grid; coordinates.
        time: Seconds, counted from the call. By default 10, or 30 for a published network.
        method: The `solver` component `PROBLEM.METHOD`.
        polish: Whether local search improves the method's answer, in the second half of the time.
        target: Only an answer with this objective or a better one counts, and the first will do.
        member: Of many instances, the name of a file in an archive, or a puzzle's number from 1.
        seed: For the solver's random choices.
        options: The method's own settings.
        progress: Called with each better result.
    """
    began = monotonic()
    time = usual_time(problem, method) if time is None else time
    _check(time, seed, target)
    time, solver = float(time), _method(problem, method)
    settings = dict(validated(solver.options, options or {}, f"the method {method!r}"))
    polisher = _solver(problem, "polish") if polish else None
    best = Result(read(problem, source, member))
    if target is not None and best.problem.decision:
        raise UserError(f"`{problem}` has no objective, and so takes no target.")
    try:
        # The default knows best how to spend the time, so polish gets only what it leaves.
        share = 0.5 if polish and method != "auto" else 1
        search = Search(began + time * share, seed, target=target)
        for better in improvements(best, solver, search, settings):
            progress(best := better)
        search, maker = Search(began + time, seed, deepcopy(best.answer), target), best.method
        if polisher and best.status == "feasible" and not _over(best, search):
            for better in improvements(best, polisher, search, dict(polisher.options())):
                progress(best := replace(better, method=f"{maker}+{better.method}"))
    except KeyboardInterrupt:
        best = replace(best, interrupted=True)
    if target is not None and best.answer is not None and not _meets(best, target):
        proved = best.status == "optimal"
        best = replace(best, objective=None, answer=None, method=best.method if proved else None)
        best = replace(best, status="infeasible" if proved else "unknown")
    return replace(best, seconds=monotonic() - began)


def usual_time(problem: str, method: str) -> float:
    """Return the limit where the user gives none. A method that starts slowly has its own."""
    return getattr(_method(problem, method).options, "seconds", _SECONDS)


def improvements(
    best: Result, solver: Component, search: Search, settings: Mapping[str, Any]
) -> Iterator[Result]:
    """Yield each result of a solver that betters all before it, until the search is over."""
    run = partial(solver.load(), **settings)
    if isinstance(best.problem, TSP) and len(best.problem.fixed):
        run = partial(with_fixed_edges, run)
    for found in run(best.problem, search):
        try:
            result = _verified(found, best, search)
        except WrongAnswer as error:
            raise WrongAnswer(f"the solver {solver.name!r} is at fault: {error}") from None
        if result is not best:
            yield (best := replace(result, method=found.method or solver.name.split(".", 1)[-1]))
        if _over(best, search):
            return


def _check(time: float, seed: int, target: float | None) -> None:
    if not (isinstance(time, Real) and 0 < time < math.inf):
        raise UserError(f"the time limit is {time!r}. Give a positive number of seconds.")
    if not (isinstance(seed, Integral) and 0 <= seed < 2**31):
        raise UserError(f"the seed is {seed!r}. Give a whole number from 0 to {2**31 - 1:,}.")
    if not (target is None or (isinstance(target, Real) and abs(target) < 1e300)):
        raise UserError(f"the target is {target!r}. Give a number.")


def _reaches(best: Result, target: float) -> bool:
    """Tell whether there is an answer, and it is at least as good as an objective."""
    if best.objective is None:
        return False
    return best.objective >= target if best.problem.maximize else best.objective <= target


def _meets(best: Result, target: float) -> bool:
    """Allow for rounding, so that weights of 0.1 and 0.2 meet a target of 0.3."""
    return _reaches(best, target) or (
        isinstance(best.objective, float) and math.isclose(best.objective, target, rel_tol=1e-12)
    )


def _over(best: Result, search: Search) -> bool:
    enough = best.problem.decision or (search.target is not None and _meets(best, search.target))
    return enough or best.status in _FINAL or not search.remaining


def _verified(found: Found, best: Result, search: Search) -> Result:
    """Return the new result, or `best` itself if that is as good."""
    if not (isinstance(found, Found) and found.status in ("feasible", *_FINAL)):
        raise WrongAnswer("it must yield a Found that is feasible, optimal or infeasible.")
    if found.status == "infeasible":
        if best.answer is not None and search.target is None:
            raise WrongAnswer("it says `infeasible` of a problem that has an answer.")
        return Result(best.problem, "infeasible")
    objective = best.problem.verify(found.answer)
    if not _reaches(best, objective):
        status = "feasible" if best.problem.decision else found.status
        return Result(best.problem, status, objective, deepcopy(found.answer))
    if found.status == "feasible":
        return best
    if best.objective is None or not same(objective, best.objective):
        raise WrongAnswer(f"it says that {objective} is optimal, but {best.objective} was found.")
    return replace(best, status="optimal")


def _method(problem: str, method: str) -> Component:
    kind_of(problem)
    if method == "polish":
        raise UserError("`polish` improves another method's answer. Ask for it with --polish.")
    return _solver(problem, method)


def _solver(problem: str, method: str) -> Component:
    name, prefix = f"{problem}.{method}", f"{problem}."
    names = [each.name for _, each in installed().offers("solver") if each.name.startswith(prefix)]
    if names and name not in (*names, *catalogue.offered(("solver",))):
        methods = (each.removeprefix(prefix) for each in names if each != f"{prefix}polish")
        raise UserError(f"no method {method!r} for {problem}.{suggest(str(method), methods)}")
    return installed().find(name, "solver")
