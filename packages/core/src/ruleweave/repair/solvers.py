"""Solving each component of a problem exactly: by enumeration if it is small, or by HiGHS."""

from collections.abc import Iterator
from time import monotonic

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ruleweave.logic.bindings import Index
from ruleweave.repair.problem import Infeasible, Mask, OutOfTime, Problem, runs

_MOST_BITS = 10
"""A component with up to 2¹⁰ states is enumerated."""
_ENUMERATED_AT_ONCE = 2**21
_RELAXED_AT_ONCE = 5000
_OPTIMAL, _INFEASIBLE = 0, 2


def solve(problem: Problem, deadline: float) -> Mask:
    """Return the cheapest values of the indicators. Components of like size are solved together."""
    components, own = problem.components, problem.indicators
    starts, classes = runs(problem.cell[own])
    states = np.bincount(components[own[starts]], np.log2(classes), components.max() + 1)
    bits = np.minimum(np.ceil(states - 1e-9), _MOST_BITS + 1).astype(np.int64)[components]
    order = np.lexsort((components, bits))
    ordered, values = problem.take(order), np.zeros(len(problem), bool)
    for start, size in zip(*runs(bits[order]), strict=True):
        small = (width := int(bits[order[start]])) <= _MOST_BITS
        most = _ENUMERATED_AT_ONCE >> width if small else _RELAXED_AT_ONCE
        for batch in _batches(components[order[start : start + size]], most, start):
            part, labels = ordered.take(batch), components[order[batch]]
            if monotonic() > deadline:
                raise OutOfTime(part)
            values[order[batch]] = (
                _enumerate(part, labels, 2**width) if small else _program(part, labels, deadline)
            )
    return values


def _batches(components: Index, most: int, offset: int = 0) -> Iterator[slice]:
    """Cut sorted variables into stretches of about `most`, between components."""
    starts, _ = runs(components)
    cuts = offset + np.append(starts[runs(starts // most)[0]], len(components))
    return map(slice, cuts[:-1], cuts[1:])


def _enumerate(part: Problem, components: Index, states: int) -> Mask:
    """Try every state of each component. A state's digits are the classes of its cells."""
    own, (starts, sizes) = part.indicators, runs(components)
    firsts, classes = runs(part.cell[own])
    bits = np.cumsum(np.log2(classes)) - np.log2(classes)
    leaders, cells = runs(components[own[firsts]])
    strides = np.rint(np.exp2(bits - np.repeat(bits[leaders], cells))).astype(np.int16)
    digits = (
        np.arange(states, dtype=np.int16) // strides[:, None] % classes.astype(np.int16)[:, None]
    )
    places = (np.arange(len(own)) - np.repeat(firsts, classes)).astype(np.int16)
    values = np.zeros((len(part), states), bool)
    values[own] = np.repeat(digits, classes, axis=0) == places[:, None]

    def totals(weights: NDArray[np.floating], marks: Mask) -> NDArray[np.floating]:
        rows = sparse.csr_array((weights, np.arange(len(part)), np.append(starts, len(part))))
        return np.asarray(rows @ marks)

    wrong = totals(np.ones(len(part), np.float32), part.broken(part.completed(values))) > 0
    if len(stuck := np.flatnonzero(wrong.all(axis=1))):
        raise Infeasible(part.take(slice(starts[stuck[0]], starts[stuck[0]] + sizes[stuck[0]])))
    best = np.where(wrong, np.inf, totals(part.cost, values)).argmin(axis=1)
    return np.asarray(values[np.arange(len(part)), np.repeat(best, sizes)])


def _program(part: Problem, components: Index, deadline: float) -> Mask:
    """Solve the linear relaxation, which is quick, and branch only where it is not whole."""
    relaxed = _highs(part, False, deadline)
    values, doubtful = np.zeros(len(part), bool), np.ones(len(part), bool)
    if relaxed is not None:
        values = part.completed(relaxed > 0.5)
        doubtful = part.broken(values) | ((part.cell >= 0) & (np.abs(relaxed - values) > 1e-7))
    for each in _batches(components, 1):
        if doubtful[each].any():
            if (whole := _highs(piece := part.take(each), True, deadline)) is None:
                raise Infeasible(piece)
            values[each] = whole > 0.5
    return values


def _highs(part: Problem, whole: bool, deadline: float) -> NDArray[np.float64] | None:
    """Return the optimum, or `None` if there is none.

    With its sum s between `low` and `high`, a gate g has
    low + (need − low) g  ≤  s  ≤  need − 1 + (high − need + 1) g.
    """
    from scipy.optimize import Bounds, LinearConstraint, milp  # Few repairs need its import.

    if (part.true & part.false).any():
        return None
    weights, need, gates, own = part.weights, part.need, part.cell < 0, part.indicators
    low, high = weights.minimum(0).sum(axis=1), weights.maximum(0).sum(axis=1)
    above, below = np.flatnonzero(gates & ~part.false), np.flatnonzero(gates & ~part.true)
    if_true = (weights - sparse.diags_array(need - low, dtype=float)).tocsr()[above]
    if_false = (weights - sparse.diags_array(high - need + 1, dtype=float)).tocsr()[below]
    firsts, _ = runs(part.cell[own])
    cells = np.ones(len(own)), own, np.append(firsts, len(own))
    constraints = [
        LinearConstraint(if_true, low[above], np.inf),
        LinearConstraint(if_false, -np.inf, need[below] - 1),
        LinearConstraint(sparse.csr_array(cells, (len(firsts), len(part))), 1, 1),
    ]
    result = milp(
        part.cost,
        constraints=constraints,
        integrality=whole,
        bounds=Bounds(part.true, ~part.false),
        options={"time_limit": max(deadline - monotonic(), 1e-3), "mip_rel_gap": 0},
    )
    if result.status not in (_OPTIMAL, _INFEASIBLE):
        raise OutOfTime(part)
    return np.asarray(result.x) if result.status == _OPTIMAL else None
