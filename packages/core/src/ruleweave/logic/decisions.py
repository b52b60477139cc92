"""Binary decision diagrams within a budget of nodes, as one more semantics of formulas."""

import operator
import os
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from functools import reduce
from typing import TypeAlias, TypeVar

import numpy as np
from oxidd.bdd import BDDFunction, BDDManager
from oxidd.util import DDMemoryError

from ruleweave.errors import UserError
from ruleweave.logic.semantics import Groups, Semantics

Diagram: TypeAlias = BDDFunction
"""A Boolean function. Equal functions are equal diagrams, and variable 0 is at the top."""

T = TypeVar("T")

# OxiDD would reserve a gigabyte for a thread that is idle here, and abort under a cap on memory.
os.environ.setdefault("OXIDD_STACK_SIZE", str(2**24))

_CACHE = 2**18
_NODE_BYTES = 16
_SHALLOW = 1_000
"""The variables that a megabyte of stack is ample for."""


class OverBudget(Exception):
    """The diagrams in use need more nodes than they may have."""


class Decisions(Semantics):
    """Classical logic on diagrams. A quantifier's values are a list of them, in one group.

    An operation costs little if it adds variables above all that its other operand has.
    """

    def __init__(self, variables: int, nodes: int) -> None:
        super().__init__()
        self.nodes = nodes
        # The spare half holds garbage, so that it is collected seldom.
        capacity = min(2 * nodes + 1_000, 2**31)
        _check_room(capacity * _NODE_BYTES, nodes)
        self._manager = BDDManager(capacity, _CACHE, 1)
        self._manager.add_vars(variables)
        self.true, self.false = self._manager.true(), self._manager.false()

    def variable(self, number: int) -> Diagram:
        return self._apply(lambda: self._manager.var(number))

    def choice(self, condition: Diagram, then: Diagram, otherwise: Diagram) -> Diagram:
        return self._apply(BDDFunction.ite, condition, then, otherwise)

    def negation(self, a: Diagram) -> Diagram:
        return self._apply(operator.invert, a)

    def conjunction(self, a: Diagram, b: Diagram) -> Diagram:
        return self._apply(operator.and_, a, b)

    def disjunction(self, a: Diagram, b: Diagram) -> Diagram:
        return self._apply(operator.or_, a, b)

    def implication(self, a: Diagram, b: Diagram) -> Diagram:
        return self._apply(BDDFunction.imp, a, b)

    def equivalence(self, a: Diagram, b: Diagram) -> Diagram:
        return self._apply(BDDFunction.equiv, a, b)

    def forall(self, values: Iterable[Diagram], groups: Groups | None = None) -> Diagram:
        return reduce(self.conjunction, _deepest_first(values), self.true)

    def exists(self, values: Iterable[Diagram], groups: Groups | None = None) -> Diagram:
        return reduce(self.disjunction, _deepest_first(values), self.false)

    def between(
        self, values: Sequence[Diagram], groups: Groups, least: int, most: int | None
    ) -> Diagram:
        # met[k]: the count is right, if k of the values that are still to come hold.
        last = min(least if most is None else most + 1, len(values))
        right = (least <= k and (most is None or k <= most) for k in range(last + 1))
        met = [self.true if each else self.false for each in right]
        for value in _deepest_first(values):
            met = [self.choice(value, met[min(k + 1, last)], met[k]) for k in range(last + 1)]
        return met[0]

    def _apply(self, operation: Callable[..., Diagram], *operands: Diagram) -> Diagram:
        try:
            return operation(*operands)
        except DDMemoryError:
            self._manager.gc()
        if self._manager.num_inner_nodes() > self.nodes:
            raise OverBudget
        try:
            return operation(*operands)
        except DDMemoryError:
            raise OverBudget from None


def decide(work: Callable[[Decisions], T], variables: int, nodes: int) -> T:
    """Do some work with new diagrams, on a stack that is deep enough for them.

    An operation recurses in native code once for each variable, and an overflow there would end
    the process.
    """
    if variables <= _SHALLOW:
        return work(Decisions(variables, nodes))
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work(Decisions(variables, nodes)))
        except BaseException as error:
            outcome.set_exception(error)

    usual = threading.stack_size((16 + variables // _SHALLOW) * 2**20)
    try:
        threading.Thread(target=run, daemon=True).start()
    finally:
        threading.stack_size(usual)
    return outcome.result()


def branches(diagram: Diagram, variable: int) -> tuple[Diagram, Diagram]:
    """Return what is left if a variable is true, and if it is false. None may be above it."""
    if diagram.node_level() == variable and (both := diagram.cofactors()):
        return both
    return diagram, diagram


def _check_room(size: int, nodes: int) -> None:
    """Try the allocation here, as one that fails in OxiDD ends the process."""
    try:
        np.empty(size, np.uint8)
    except MemoryError:
        raise UserError(
            f"decision diagrams of {nodes:,} nodes need {size / 1e9:.1f} GB, which is more than "
            "this process may have. Lower `limits.nodes`."
        ) from None


def _deepest_first(diagrams: Iterable[Diagram]) -> list[Diagram]:
    return sorted(diagrams, key=lambda each: -(each.node_level() or 0))
