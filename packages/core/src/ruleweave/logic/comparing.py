"""Comparisons of slots as automata, which read one slot's class after another."""

from collections.abc import Mapping, Sequence
from itertools import chain
from math import prod
from typing import NamedTuple

import numpy as np

from ruleweave.logic import syntax as s
from ruleweave.logic.decisions import OverBudget
from ruleweave.logic.evaluate import COMPARISONS, calculate
from ruleweave.logic.typed import Value
from ruleweave.logic.unrolling import Slot
from ruleweave.logic.world import ROUNDING


class Automaton(NamedTuple):
    """`moves[slot][state][class]` is the next state, and `verdicts[state]` the end of it.

    The first state is 0. A move to a Boolean settles the comparison early.
    """

    moves: list[list[list[int | bool]]]
    verdicts: list[bool]


def slots_of(node: s.Node) -> list[Slot]:
    """Return the distinct slots below `node`. In a sum, the least significant comes first."""
    slots = [*dict.fromkeys(each for each in node.walk() if isinstance(each, Slot))]
    if len(slots) > 2 and isinstance(node, s.Compare) and (factors := _linear(_gap(node))):
        slots.sort(key=lambda slot: abs(factors[slot]))
    return slots


def automaton(node: s.Compare, slots: Sequence[Slot], most_states: int) -> Automaton:
    """Return the automaton that reads `slots`, which are all that `node` has, in that order."""
    factors = _linear(_gap(node))
    if factors is not None:
        steps = [[factors[slot] * value for value in slot.values] for slot in slots]
        if np.isfinite(start := factors.get(None, 0.0)) and all(map(_whole, chain(*steps))):
            # Beside whole numbers, any fraction acts as a half does.
            start = round(start) if _whole(start) else start // 1 + 0.5
            return _running_sum(
                node.operator, start, [np.rint(e).tolist() for e in steps], most_states
            )
    return _truth_table(node, slots, most_states)


def _running_sum(
    sign: str, start: float, steps: Sequence[Sequence[float]], most_states: int
) -> Automaton:
    """A state is the sum so far. Once the rest cannot bring it to zero, the verdict is known.

    So digits that come most significant first leave only the carry to remember.
    """
    compare, sums, moves = COMPARISONS[sign], {start: 0}, []
    low, high = sum(map(min, steps)), sum(map(max, steps))
    for step in steps:
        low, high = low - min(step), high - max(step)
        if (most_states := most_states - len(sums)) < 0:
            raise OverBudget
        reached: dict[float, int] = {}
        moves.append(
            [
                [
                    reached.setdefault(total, len(reached))
                    if total + low <= 0 <= total + high
                    else bool(compare(total + low, 0))
                    for total in (before + each for each in step)
                ]
                for before in sums
            ]
        )
        sums = reached
    return Automaton(moves, [bool(compare(total, 0)) for total in sums])


def _truth_table(node: s.Compare, slots: Sequence[Slot], most_states: int) -> Automaton:
    """A state is a distinct table of verdicts over the slots that are still to come."""
    if prod(len(slot.values) for slot in slots) > most_states:
        raise OverBudget
    grids = np.meshgrid(*(slot.values for slot in slots), indexing="ij")

    def leaf(term: s.Node) -> object:
        return np.float64(term.value) if isinstance(term, Value) else grids[slots.index(term)]

    with np.errstate(all="ignore"):
        left, right = calculate(node.left, leaf), calculate(node.right, leaf)
        gap = np.where(abs(left - right) <= ROUNDING * (abs(left) + abs(right)), 0, left - right)
        table = np.isfinite(left - right) & COMPARISONS[node.operator](gap, 0)
    states, moves = table.ravel().astype(np.int64), []
    for slot in reversed(slots):
        distinct, states = np.unique(states.reshape(-1, len(slot.values)), False, True, axis=0)
        moves.append(distinct.tolist())
    return Automaton(moves[::-1], [False, True])


def _whole(number: float) -> bool:
    return abs(number - round(number, 0)) <= ROUNDING * abs(number)


def _gap(node: s.Compare) -> s.Node:
    return s.Arithmetic(("-",), (node.left, node.right))


def _linear(term: s.Node) -> Mapping[Slot | None, float] | None:
    """Return the factor of each slot, with the constant under `None`, if a term is linear."""
    if isinstance(term, Value):
        return {None: float(term.value)}
    if isinstance(term, Slot):
        return {term: 1.0}
    assert isinstance(term, s.Arithmetic)
    total = _linear(term.operands[0])
    for sign, operand in zip(term.operators, term.operands[1:], strict=True):
        if total is None or (other := _linear(operand)) is None:
            return None
        if sign in ("+", "-"):
            unit = 1 if sign == "+" else -1
            total = {k: total.get(k, 0.0) + unit * other.get(k, 0.0) for k in {**total, **other}}
        elif sign == "*" and [None] in ([*total], [*other]):
            number, scaled = (total, other) if [*total] == [None] else (other, total)
            total = {key: number[None] * factor for key, factor in scaled.items()}
        else:
            return None
    return total
