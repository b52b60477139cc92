"""Finding the rows of a quantifier by joining its guards, and observed truth on such rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruleweave.logic import syntax as s
from ruleweave.logic.bindings import UNKNOWN, Bindings, Index, Matches, between, distinct_rows
from ruleweave.logic.evaluate import evaluate
from ruleweave.logic.normal import conjuncts
from ruleweave.logic.semantics import Array, Boolean, Groups
from ruleweave.logic.source import Span
from ruleweave.logic.typed import Related, edges_read
from ruleweave.logic.world import World


def holds(formula: s.Node, world: World, table: Bindings) -> NDArray[np.float64]:
    """Return a normalised formula's truth on each row: 1, 0, or NaN if it reads a blank cell."""
    truth: NDArray[np.float64] = evaluate(formula, Boolean(), _DataScene(world, table))
    return truth


def join(scope: s.Quantified, world: World, outer: Bindings | None = None) -> Bindings:
    """Extend each outer row by the values of the scope's variables that satisfy its guards."""
    outer = Bindings.start({}, 1) if outer is None else outer
    return _Join(world, scope.span).solve(scope.variables, scope.guards, outer, scope.body)


def outer_rows(node: s.Node, table: Bindings) -> tuple[Bindings, Index]:
    """Return the distinct rows over all that `node` reads, and the place of each row there."""
    read = (*s.free_variables(node), *edges_read(node))
    return table.distinct(key for key in read if key in table.values)


def check_size(rows: float, world: World, place: Span) -> None:
    if rows > world.limits.groundings:
        raise place.error(
            f"this needs {rows:,.0f} groundings, and the limit is {world.limits.groundings:,}. "
            "Link its variables by an edge or an equal value, narrow it with another condition, "
            "or raise `limits.groundings`."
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
class _Step:
    """One way to bind more variables: the columns' rows that match each row of the table."""

    matches: Matches
    columns: Mapping[s.Node, NDArray[Any]]
    settles: s.Node | None = None
    blank: NDArray[np.bool_] | None = None

    @property
    def size(self) -> float:
        return float(self.matches.counts.sum(dtype=np.float64))


@dataclass(frozen=True)
class _Join:
    world: World
    place: Span

    def solve(
        self, variables: Sequence[s.Node], guards: Sequence[s.Node], table: Bindings, body: s.Node
    ) -> Bindings:
        """Bind the variables, taking the smallest step each time and filtering at once."""
        pending = [*guards]
        while True:
            table = self._find_edges(pending, table)
            for guard in [each for each in pending if not _unbound(each, table)]:
                truth = holds(guard, self.world, table)
                table = table.doubting(np.isnan(truth)).take(np.flatnonzero(truth != 0))
                pending.remove(guard)
            if not (unbound := [each for each in variables if each not in table.values]):
                return self._find_edges([body], table)
            steps = [step for guard in pending for step in self._steps(guard, pending, table)]
            if not steps and (options := next(filter(_has_options, pending), None)):
                table = self._unite(options, table)
                if not edges_read(options):
                    pending.remove(options)
                continue
            steps = steps or [self._every_value(each, pending, table) for each in unbound]
            table = self._extend(table, step := min(steps, key=lambda each: each.size))
            if step.settles is not None:
                pending.remove(step.settles)

    def _steps(self, guard: s.Node, pending: list[s.Node], table: Bindings) -> Iterator[_Step]:
        world = self.world
        if isinstance(guard, Related):
            relation = world.relation(guard.relation)
            matches = world.matching(guard, table).or_unknown(world.unknown(guard.arguments, table))
            free = _unbound(guard, table)
            columns = {each: relation.columns[guard.arguments.index(each)] for each in free}
            if sum(argument in free for argument in guard.arguments) == len(free):
                yield _Step(matches, columns, guard, relation.blank)
        elif isinstance(guard, s.Compare) and guard.operator == "=":
            for known, sought in ((guard.left, guard.right), (guard.right, guard.left)):
                lone = s.free_variables(sought)
                if _unbound(known, table) or len(lone) != 1 or edges_read(sought):
                    continue
                options = self._candidates(lone[0], pending)
                keys, wanted = world.value(sought, options), world.value(known, table)
                widest = np.nanmax(world.slack(sought, options), initial=0)
                slack = world.slack(known, table) + widest
                order = np.argsort(keys, kind="stable")
                matches = between(order, keys[order], wanted - slack, wanted + slack)
                yield _Step(matches.or_unknown(np.isnan(wanted)), options.values)

    def _candidates(self, variable: s.Node, pending: list[s.Node]) -> Bindings:
        """Return the values of a variable that no guard about it alone rules out."""
        domain = self.world.domain(variable)
        options = Bindings.start({variable: domain}, len(domain))
        for guard in pending:
            if s.free_variables(guard) == (variable,) and not edges_read(guard):
                options = options.take(np.flatnonzero(holds(guard, self.world, options) != 0))
        return options

    def _every_value(self, variable: s.Node, pending: list[s.Node], table: Bindings) -> _Step:
        options = self._candidates(variable, pending)
        starts = np.zeros(len(table), np.int64)
        return _Step(
            Matches(np.arange(len(options)), starts, starts + len(options)), options.values
        )

    def _extend(self, table: Bindings, step: _Step) -> Bindings:
        check_size(step.size, self.world, self.place)
        rows, found = step.matches.pairs()
        values = {
            key: np.append(column, UNKNOWN if column.dtype.kind == "i" else np.nan)[found]
            for key, column in step.columns.items()
        }
        table = table.take(rows).binding(values)
        return table if step.blank is None else table.doubting(np.append(step.blank, True)[found])

    def _find_edges(self, formulas: Sequence[s.Node], table: Bindings) -> Bindings:
        """Add the row of each edge whose columns are read, once both its ends are bound."""
        for edge in edges_read(*formulas):
            if edge not in table.values and not _unbound(edge, table):
                matches = self.world.matching(edge, table)
                rows = np.arange(len(matches.order))
                table = self._extend(
                    table, _Step(matches.or_unknown(matches.counts == 0), {edge: rows})
                )
        return table

    def _unite(self, guard: s.Node, table: Bindings) -> Bindings:
        """Bind the variables of an `|` or an `exists` by solving each of its ways to hold."""
        free = _unbound(guard, table)
        start = Bindings.start(table.values, len(table))
        if isinstance(guard, s.Quantified):
            variables, guards = (*free, *guard.variables), (*guard.guards, *conjuncts(guard.body))
            parts = [self.solve(variables, guards, start, s.TRUE)]
        else:
            parts = [self.solve(free, conjuncts(way), start, s.TRUE) for way in guard.children()]
        check_size(sum(map(len, parts)), self.world, self.place)
        origin = np.concatenate([part.origin for part in parts])
        values = {key: np.concatenate([part.values[key] for part in parts]) for key in free}
        first, places = distinct_rows([origin, *values.values()], len(origin))
        blank = np.bincount(places, np.concatenate([part.blank for part in parts]), len(first)) > 0
        found = {key: column[first] for key, column in values.items()}
        return table.take(origin[first]).binding(found).doubting(blank)


def _unbound(node: s.Node, table: Bindings) -> list[s.Node]:
    return [variable for variable in s.free_variables(node) if variable not in table.values]


def _has_options(guard: s.Node) -> bool:
    if isinstance(guard, s.Quantified):
        return guard.quantifier == "exists"
    return isinstance(guard, s.Or) and bool(guard.operands)
