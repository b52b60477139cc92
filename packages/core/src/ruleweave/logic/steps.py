"""The ways in which a join binds more variables. Each knows its size before it is built."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruleweave.logic import syntax as s
from ruleweave.logic.bindings import UNKNOWN, Bindings, Matches, between, distinct_rows
from ruleweave.logic.typed import Edge, Related, edges_read
from ruleweave.logic.world import World


class Candidates(NamedTuple):
    """The values of one variable that pass `guards`, which are about it alone."""

    options: Bindings
    guards: Sequence[s.Node]


class Equation(NamedTuple):
    """A guard between a term of bound variables and a term of one that is not."""

    known: s.Node
    sought: s.Node


@dataclass(frozen=True)
class Step:
    """The rows of `columns` that match each row of a table.

    Attributes:
        blank: The rows of `columns` that count only if a blank cell turns out to.
        settles: The guards that need no test after this step.
        linked: Whether the matches depend on what the table has bound.
        doubtful: Rows of the table that get one further match, `UNKNOWN`. It stands for all
            that a blank key might match, as listing those could take all pairs.
    """

    matches: Matches
    columns: Mapping[s.Node, NDArray[Any]]
    blank: NDArray[np.bool_] | None = None
    settles: Sequence[s.Node] = ()
    linked: bool = True
    doubtful: NDArray[np.bool_] | None = None

    @property
    def size(self) -> float:
        return float(self.matches.counts.sum(dtype=np.float64))

    @property
    def guesses(self) -> bool:
        return self.doubtful is not None and bool(self.doubtful.any())

    def sample(self, size: int, random: np.random.Generator) -> "Step":
        """Keep `size` of the matches, and each doubt with the same chance."""
        kept = random.random(len(self.matches.counts)) < size / self.size
        doubtful = None if self.doubtful is None else self.doubtful & kept
        return replace(self, matches=self.matches.sample(size, random), doubtful=doubtful)

    def extend(self, table: Bindings) -> Bindings:
        rows, found = self.matches.pairs()
        if self.doubtful is not None and self.guesses:
            places = np.cumsum(self.matches.counts)[self.doubtful]
            rows = np.insert(rows, places, np.flatnonzero(self.doubtful))
            found = np.insert(found, places, UNKNOWN)
        table = table.take(rows).binding({k: _at(c, found) for k, c in self.columns.items()})
        return table if self.blank is None else table.doubting(_at(self.blank, found))


def along_relation(atom: Related, world: World, table: Bindings) -> Step | None:
    """Bind the free arguments of an atom from its tuples."""
    relation, free = world.relation(atom.relation), table.unbound(atom)
    if sum(argument in free for argument in atom.arguments) > len(free):
        return None
    columns = {each: relation.columns[atom.arguments.index(each)] for each in free}
    matches, doubtful = world.matching(atom, table), world.unknown(atom.arguments, table)
    return Step(matches, columns, relation.blank, [atom], table.touches(atom), doubtful)


def to_edge_rows(edge: Edge, world: World, table: Bindings) -> Step:
    """Bind an edge to each row between its ends, or to `UNKNOWN` where there is none."""
    matches = world.matching(edge, table)
    rows = np.arange(len(matches.order))
    return Step(matches, {edge: rows}, doubtful=matches.counts == 0)


def every_value(candidates: Candidates, table: Bindings) -> Step:
    options = candidates.options
    matches = Matches.every(len(options), len(table))
    return Step(matches, options.values, options.blank, candidates.guards, linked=False)


def equations_for(
    variable: s.Node, guards: Sequence[s.Compare], table: Bindings
) -> Iterator[Equation]:
    for guard in guards:
        for known, sought in ((guard.left, guard.right), (guard.right, guard.left)):
            solves = sought.free_variables == (variable,) and not edges_read(sought)
            given = table.touches(known) and not table.unbound(known)
            if guard.operator == "=" and solves and given:
                yield Equation(known, sought)


def on_equal_values(
    equations: Sequence[Equation], candidates: Candidates, world: World, table: Bindings
) -> Iterator[Step]:
    """Yield a sort-merge join on all the plain equations at once, and on each that calculates."""
    options = candidates.options

    def step(keys: NDArray[np.float64], wanted: NDArray[np.float64], slack: Any = 0.0) -> Step:
        order = np.argsort(keys, kind="stable")[: np.count_nonzero(~np.isnan(keys))]
        matches = between(order, keys[order], wanted - slack, wanted + slack)
        doubtful = np.isnan(wanted) & bool(len(keys)) | (len(order) < len(keys))
        return Step(matches, options.values, options.blank, candidates.guards, doubtful=doubtful)

    plain = []
    for known, sought in equations:
        keys, wanted = world.value(sought, options), world.value(known, table)
        if isinstance(known, s.Arithmetic) or isinstance(sought, s.Arithmetic):
            widest = np.nanmax(world.slack(sought, options), initial=0)
            yield step(keys, wanted, world.slack(known, table) + widest)
        else:
            plain.append(np.concatenate([keys, wanted]))
    if plain:
        codes = plain[0] if len(plain) == 1 else distinct_rows(plain, len(plain[0]))[1]
        both = np.where(np.isnan(plain).any(axis=0), np.nan, codes)
        yield step(both[: len(options)], both[len(options) :])


def _at(column: NDArray[Any], rows: NDArray[np.int64]) -> NDArray[Any]:
    """Index a column, where the row `UNKNOWN` holds an unknown node, a blank value or a doubt."""
    if (rows == UNKNOWN).any():
        column = np.append(column, {"i": UNKNOWN, "f": np.nan, "b": True}[column.dtype.kind])
    return column[rows]
