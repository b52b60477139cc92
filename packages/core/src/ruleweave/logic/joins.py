"""Finding the rows of a quantifier by joining its guards, and observed truth on such rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np
from numpy.typing import NDArray

from ruleweave.errors import UserError
from ruleweave.logic import syntax as s
from ruleweave.logic.bindings import Bindings, Index, distinct_rows
from ruleweave.logic.evaluate import evaluate
from ruleweave.logic.nesting import deep_recursion
from ruleweave.logic.normal import conjuncts
from ruleweave.logic.semantics import Array, Boolean, Groups
from ruleweave.logic.source import Span
from ruleweave.logic.steps import (
    Candidates,
    Step,
    along_relation,
    equations_for,
    every_value,
    on_equal_values,
    to_edge_rows,
)
from ruleweave.logic.typed import Related, edges_read
from ruleweave.logic.world import World

_WIDE = 8
"""A grounding with more variables than this counts as more than one."""


class TooMany(UserError):
    """A join would have this many `rows`, which is past the limit."""

    def __init__(self, message: str, rows: float = inf) -> None:
        super().__init__(message)
        self.rows = rows


@deep_recursion()
def holds(formula: s.Node, world: World, table: Bindings) -> NDArray[np.float64]:
    """Return a normalised formula's truth on each row: 1, 0, or NaN if it reads a blank cell."""
    truth: NDArray[np.float64] = evaluate(formula, Boolean(), _DataScene(world, table))
    return truth


@deep_recursion()
def join(scope: s.Quantified, world: World, outer: Bindings | None = None) -> Bindings:
    """Extend each outer row by the values of the scope's variables that satisfy its guards."""
    outer = Bindings.start({}, 1) if outer is None else outer
    return _Join(world, scope.span).solve(scope.variables, scope.guards, outer, scope.body)


@deep_recursion()
def join_or_sample(scope: s.Quantified, world: World) -> Bindings:
    """Join a rule's scope or, if that passes `limits.groundings`, draw from it uniformly.

    Each step keeps all its rows with one chance, so that all groundings are as likely. The draw
    is always the same, and the group of an inner quantifier is never thinned.
    """
    sampler = _Join(world, scope.span, np.random.default_rng(0))
    return sampler.solve(scope.variables, scope.guards, Bindings.start({}, 1), scope.body)


def holds_or_sample(scope: s.Quantified, world: World) -> tuple[Bindings, NDArray[np.float64]]:
    """Return a rule's groundings and their truths: as many as its quantifiers leave room for."""
    table, limits = join_or_sample(scope, world), world.limits
    while True:
        try:
            return table, holds(scope.body, world, table)
        except TooMany as error:
            if not (size := int(len(table) * min(limits.sample, limits.groundings) / error.rows)):
                raise
        kept = np.sort(np.random.default_rng(0).choice(len(table), size, replace=False))
        table = replace(table.take(kept), share=table.share * size / len(table))


def outer_rows(node: s.Node, table: Bindings) -> tuple[Bindings, Index]:
    """Return the distinct rows over all that `node` reads, and the place of each row there."""
    return table.distinct(columns_read(node, table))


def columns_read(node: s.Node, table: Bindings) -> dict[s.Node, Array]:
    read = (*node.free_variables, *edges_read(node))
    return {key: table.values[key] for key in read if key in table.values}


def check_size(rows: float, world: World, place: Span, width: int = 1) -> None:
    if rows > (most := _most_rows(world, width)):
        wide = f" of {width:,} variables" * (width > _WIDE)
        refusal = place.error(
            f"this needs {rows:,.0f} groundings{wide}, and the limit is {most:,}. "
            "Link its variables by an edge or an equal value, narrow it with another condition, "
            "or raise `limits.groundings`."
        )
        raise TooMany(str(refusal), rows * world.limits.groundings / most)


def _most_rows(world: World, width: int) -> int:
    return max(world.limits.groundings * _WIDE // max(width, _WIDE), 1)


def check_values(values: int, world: World, place: Span) -> None:
    if values > world.limits.values:
        raise place.error(
            f"this rule's loss needs a tensor of {values:,} values, and the limit is "
            f"{world.limits.values:,}. Narrow the rule, or raise `limits.values`."
        )


@dataclass(frozen=True)
class _DataScene:
    world: World
    table: Bindings

    def leaf(self, node: s.Node) -> Array:
        return self.world.truth(node, self.table)

    def quantify(self, node: s.Quantified, combine: Callable[[Array, Groups], Array]) -> Array:
        outer, places = outer_rows(node, self.table)
        inner = join(node, self.world, outer)
        truth = np.where(inner.blank, np.nan, holds(node.body, self.world, inner))
        return combine(truth, Groups(inner.origin, len(outer)))[places]


@dataclass(frozen=True)
class _Join:
    world: World
    place: Span
    random: np.random.Generator | None = None

    def solve(
        self, variables: Sequence[s.Node], guards: Sequence[s.Node], table: Bindings, body: s.Node
    ) -> Bindings:
        """Bind the variables, taking the smallest step each time and filtering at once."""
        pending = [*guards]
        while True:
            table = self._find_edges(pending, table)
            for guard in pending:
                if not table.unbound(guard):
                    table = table.where(holds(guard, self.world, table))
            pending = [guard for guard in pending if table.unbound(guard)]
            if not (unbound := [each for each in variables if each not in table.values]):
                return self._find_edges([body], table)
            steps = self._steps(unbound, pending, table)
            options = [guard for guard in pending if _has_options(guard)]
            # Without a link to what is bound, a step multiplies the table by all that it finds.
            if not any(step.linked for step in steps):
                linked = [guard for guard in options if table.touches(guard)]
                if chosen := next(iter(linked or ([] if steps else options)), None):
                    table = self._unite(chosen, table)
                    # Each row of a repeated edge must still be tested by itself.
                    pending = [g for g in pending if g is not chosen or edges_read(g)]
                    continue
            steps = steps or [every_value(self._candidates(v, pending), table) for v in unbound]
            table = self._extend(table, step := min(steps, key=lambda each: each.size))
            settled = set(map(id, step.settles))
            pending = [guard for guard in pending if id(guard) not in settled]

    def _steps(self, unbound: list[s.Node], pending: list[s.Node], table: Bindings) -> list[Step]:
        world, atoms = self.world, [guard for guard in pending if isinstance(guard, Related)]
        steps = [step for atom in atoms if (step := along_relation(atom, world, table))]
        reached = {variable for step in steps if step.linked for variable in step.columns}
        # A quantifier is too dear to evaluate for a step that may not be taken.
        cheap = [guard for guard in pending if isinstance(guard, s.Compare)]
        for variable in unbound:
            equations = [*equations_for(variable, cheap, table)]
            if equations:
                found = on_equal_values(equations, self._candidates(variable, cheap), world, table)
                # An edge tells which groundings a blank key spoils, where this could only guess.
                steps += [step for step in found if not (step.guesses and variable in reached)]
            elif any(_selects(guard, variable) for guard in cheap):
                steps.append(every_value(self._candidates(variable, cheap), table))
        return steps

    def _candidates(self, variable: s.Node, guards: Sequence[s.Node]) -> Candidates:
        domain = self.world.domain(variable)
        options = Bindings.start({variable: domain}, len(domain))
        own = [g for g in guards if g.free_variables == (variable,) and not edges_read(g)]
        for guard in own:
            options = options.where(holds(guard, self.world, options))
        return Candidates(options, own)

    def _extend(self, table: Bindings, step: Step) -> Bindings:
        most = _most_rows(self.world, width := len(table.values) + len(step.columns))
        size = min(self.world.limits.sample, most)
        if self.random and step.size > (size if table.share < 1 else most):
            table = replace(table, share=table.share * size / step.size)
            step = step.sample(size, self.random)
        check_size(step.size, self.world, self.place, width)
        return step.extend(table)

    def _find_edges(self, formulas: Sequence[s.Node], table: Bindings) -> Bindings:
        """Add the row of each edge whose columns are read, once both its ends are bound."""
        for edge in edges_read(*formulas):
            if edge not in table.values and not table.unbound(edge):
                table = self._extend(table, to_edge_rows(edge, self.world, table))
        return table

    def _unite(self, guard: s.Node, table: Bindings) -> Bindings:
        """Bind the variables of an `|` or an `exists` by solving each of its ways to hold."""
        free = table.unbound(guard)
        start = Bindings.start(table.values, len(table))
        # A sample would favour the rows that hold in many ways.
        solve = replace(self, random=None).solve
        if isinstance(guard, s.Quantified):
            variables, guards = (*free, *guard.variables), (*guard.guards, *conjuncts(guard.body))
            parts = [solve(variables, guards, start, s.TRUE)]
        else:
            parts, rows = [], 0
            for way in guard.children():
                parts.append(solve(free, conjuncts(way), start, s.TRUE))
                check_size(rows := rows + len(parts[-1]), self.world, self.place)
        origin = np.concatenate([part.origin for part in parts])
        values = {key: np.concatenate([part.values[key] for part in parts]) for key in free}
        first, places = distinct_rows([origin, *values.values()], len(origin))
        blank = np.bincount(places, np.concatenate([part.blank for part in parts]), len(first)) > 0
        found = {key: column[first] for key, column in values.items()}
        return table.take(origin[first]).binding(found).doubting(blank)


def _selects(guard: s.Compare, variable: s.Node) -> bool:
    """Tell whether a guard pins a variable, or one of its cells, to a constant."""
    pins = guard.operator == "=" and not guard.right.free_variables
    return pins and guard.free_variables == (variable,) and not edges_read(guard)


def _has_options(guard: s.Node) -> bool:
    if isinstance(guard, s.Quantified):
        return guard.quantifier == "exists"
    return isinstance(guard, s.Or) and bool(guard.operands)
