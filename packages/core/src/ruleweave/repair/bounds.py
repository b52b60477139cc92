"""Holding predicted numbers within the bounds that hard rules set."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruleweave.graph.predictions import Predictions, unrepaired
from ruleweave.graph.schema import Schema, Target
from ruleweave.logic import syntax as s
from ruleweave.logic.bindings import UNKNOWN, Index
from ruleweave.logic.normal import conjuncts, rule_scope
from ruleweave.logic.typed import Cell, Rule, learned_cells
from ruleweave.repair.cells import listed_rows
from ruleweave.repair.groundings import Grounded, conflict
from ruleweave.repair.reading import target_of

_STRICTLY = 1e-9
"""How far inside `<` or `>` a number is put, as a share of the bound or the target's spread."""
_MIRRORED = str.maketrans("<>", "><")


class _Bound(NamedTuple):
    """In some groundings, `sign` times a target's number in `rows` is at least `least`."""

    target: Target
    sign: int
    rule: Grounded
    groundings: Index
    rows: Index
    least: NDArray[np.float64]


def reads_numbers(rule: Rule, schema: Schema) -> bool:
    return any(target_of(cell, schema).kind == "number" for cell in learned_cells(rule.formula))


def comparisons(rule: Rule, schema: Schema) -> Iterator[tuple[Cell, str, s.Node]]:
    """Yield a rule about predicted numbers as bounds: a cell, an operator and an observed term."""
    for part in conjuncts(rule_scope(rule).body):
        if isinstance(part, s.Compare) and part.operator != "!=":
            cell, operator, term = part.left, part.operator, part.right
            if learned_cells(term):
                cell, operator, term = term, operator.translate(_MIRRORED), cell
            plain = isinstance(cell, Cell) and cell.learned and not learned_cells(term)
            if plain and isinstance(cell, Cell) and target_of(cell, schema).kind == "number":
                yield cell, operator, term
                continue
        raise rule.span.error(
            f"the hard rule {rule.name!r} cannot be guaranteed. A predicted number can only be "
            "held to bounds that the data gives, as in `new(X) -> price(X) >= cost(X)`. Write it "
            "so, or give it a weight in place of [hard]."
        )


def clipped(rules: Sequence[Grounded], predictions: Predictions) -> dict[str, NDArray[np.float64]]:
    """Return the nearest numbers that meet every bound, by each target's key."""
    bounds, found = [bound for rule in rules for bound in _bounds(rule)], {}
    for target in dict.fromkeys(bound.target for bound in bounds):
        own = [bound for bound in bounds if bound.target == target]
        owners = listed_rows(rules[0].world.graph, target.set)
        least = {sign: np.full(len(owners), -np.inf) for sign in (1, -1)}
        for bound in own:
            np.maximum.at(least[bound.sign], owners[bound.rows], bound.least)
        for row in np.flatnonzero(least[1] > -least[-1])[:1]:
            tightest = ((b, (owners[b.rows] == row) & (b.least == least[b.sign][row])) for b in own)
            raise conflict((b.rule, int(g)) for b, at in tightest for g in b.groundings[at][:1])
        numbers = np.clip(unrepaired(target, predictions), least[1], -least[-1])
        found[target.key] = numbers[owners] + 0.0  # Not −0.
    return found


def _bounds(grounded: Grounded) -> Iterator[_Bound]:
    world, table = grounded.world, grounded.table
    parts = [*comparisons(grounded.rule, world.schema)]
    values = [world.value(term, table) for _, _, term in parts]
    absent = world.absent(grounded.scope.body, table)
    blank = np.zeros(len(table), bool)
    for (cell, _, term), value in zip(parts, values, strict=True):
        blank |= np.isnan(value) & ~world.absent(cell, table) & ~world.absent(term, table)
    if len(false := np.flatnonzero(absent & ~blank)):
        raise conflict([(grounded, int(false[0]))])
    for (cell, operator, term), value in zip(parts, values, strict=True):
        target, rows = target_of(cell, world.schema), world.rows(cell.row, table)
        known = np.flatnonzero(~blank & (rows != UNKNOWN))
        margin = _STRICTLY * np.maximum(np.abs(value), target.spread) + world.slack(term, table)
        for sign in {"<": [-1], ">": [1], "=": [1, -1]}[operator[0]]:
            least = sign * value + margin * (operator in ("<", ">"))
            yield _Bound(target, sign, grounded, known, rows[known], least[known])
