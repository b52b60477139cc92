"""Writing groundings out in full, and sorting them into shapes that can share a diagram.

Two groundings have one shape if they differ only in which predicted cells they read.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruleweave.errors import UserError
from ruleweave.logic import syntax as s
from ruleweave.logic.bindings import UNKNOWN, Bindings, Index, distinct_rows
from ruleweave.logic.joins import check_values, columns_read, holds, join
from ruleweave.logic.source import Span
from ruleweave.logic.typed import Cell, Entity, Ranging, Value, learned_cells
from ruleweave.logic.world import World


@dataclass(frozen=True)
class Slot(s.Node):
    """The `number`th distinct cell that a grounding reads, and the values of its classes."""

    number: int
    values: tuple[float, ...] = field(compare=False)


class Shape(NamedTuple):
    """What some `groundings` have in common, and the [groundings, slots] `cells` that each reads.

    A cell is its row times the number of targets, plus its target's place in the schema.
    """

    tokens: NDArray[np.float64]
    groundings: Index
    cells: Index


class _Tokens(NamedTuple):
    """What the rows of a table read, in reading order: observed values, cells and group sizes."""

    owners: Index
    values: NDArray[np.float64]
    is_cell: NDArray[np.bool_]


class Unroller:
    """Unrolls the normalised `body` of the rule at `place`, whose targets all have classes."""

    def __init__(self, body: s.Node, world: World, place: Span) -> None:
        self.body, self.world, self.place = body, world, place
        self.targets = {(t.set, t.name): n for n, t in enumerate(world.schema.targets)}
        self.leaves = {id(node): [*dict.fromkeys(_leaves(node))] for node in _bodies(body)}
        self.classes = {
            (cell.set, cell.column): tuple(
                world.domain(Ranging("", cell.set, cell.column)).tolist()
            )
            for cell in learned_cells(body)
        }

    def blank(self, table: Bindings) -> NDArray[np.bool_]:
        """Mark the rows that read a blank cell."""
        return self._read(self.body, table, np.arange(len(table)))[1]

    def shapes(self, table: Bindings) -> list[Shape]:
        (owners, tokens, is_cell), _ = self._read(self.body, table, np.arange(len(table)))
        readers, cells = owners[is_cell], tokens[is_cell].astype(np.int64)
        first, places = distinct_rows([readers, cells], len(cells))
        is_new = np.zeros(len(cells), bool)
        is_new[first] = True
        every = np.arange(len(table) + 1)
        starts = np.searchsorted(readers[is_new], every)
        tokens[is_cell] = (np.cumsum(is_new) - 1)[first[places]] - starts[readers]
        bounds = np.searchsorted(owners, every).tolist()
        members = defaultdict(list)
        for row in range(len(table)):
            members[tokens[bounds[row] : bounds[row + 1]].tobytes()].append(row)
        shapes, cells = [], cells[is_new]
        for text, rows in members.items():
            slots = np.arange(starts[rows[0] + 1] - starts[rows[0]])
            shapes.append(
                Shape(np.frombuffer(text), np.array(rows), cells[starts[rows, None] + slots])
            )
        return shapes

    def formula(self, shape: Shape) -> s.Node:
        """Return a shape over slots and numbers. A quantifier's body is the `And` of its rows."""
        return self._write(self.body, iter(shape.tokens.tolist()))

    def _read(
        self, body: s.Node, table: Bindings, groundings: Index
    ) -> tuple[_Tokens, NDArray[np.bool_]]:
        """Return what each row reads, and whether a blank. `groundings` has the one it is in."""
        world, rows, leaves = self.world, np.arange(len(table)), self.leaves[id(body)]
        check_values(len(table) * len(leaves), world, self.place)
        if (size := np.bincount(groundings).max(initial=0) * len(leaves)) > world.limits.nodes:
            finding = f"one grounding has {size:,} or more parts to compile"
            raise too_tangled(self.place, finding, "nodes", world.limits.nodes)
        parts, blank = [], np.zeros(len(table), bool)

        def emit(values: NDArray[np.number], is_cell: bool = False) -> None:
            parts.append(_Tokens(rows, values.astype(np.float64), np.full(len(rows), is_cell)))

        for leaf in leaves:
            if isinstance(leaf, Cell) and leaf.learned:
                found = world.rows(leaf.row, table)
                emit(found * len(self.targets) + self.targets[leaf.set, leaf.column], is_cell=True)
                blank |= found == UNKNOWN
            elif isinstance(leaf, s.Quantified) and id(leaf.body) in self.leaves:
                outer = Bindings.start(columns_read(leaf, table), len(table))
                inner = join(leaf, world, outer)
                below, spoilt = self._read(leaf.body, inner, groundings[inner.origin])
                emit(np.bincount(inner.origin, minlength=len(table)))
                parts.append(below._replace(owners=inner.origin[below.owners]))
                blank[inner.origin[inner.blank | spoilt]] = True
            elif _is_term(leaf):
                emit(values := world.value(leaf, table))
                blank |= np.isnan(values) & ~world.absent(leaf, table)
            else:
                emit(values := holds(leaf, world, table))
                blank |= np.isnan(values)
        owners, values, is_cell = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(owners, kind="stable")
        return _Tokens(owners[order], values[order], is_cell[order]), blank

    def _write(self, body: s.Node, tokens: Iterator[float]) -> s.Node:
        written: dict[s.Node, s.Node] = {}
        for leaf in self.leaves[id(body)]:
            token = next(tokens)
            if isinstance(leaf, Cell) and leaf.learned:
                written[leaf] = Slot(int(token), self.classes[leaf.set, leaf.column])
            elif isinstance(leaf, s.Quantified) and id(leaf.body) in self.leaves:
                rows = tuple(self._write(leaf.body, tokens) for _ in range(int(token)))
                written[leaf] = replace(leaf, variables=(), guards=(), body=s.And(rows))
            elif _is_term(leaf):
                written[leaf] = Value(token)
            else:
                written[leaf] = s.TRUE if token == 1 else s.FALSE
        return s.substitute(body, written)


def too_tangled(place: Span, finding: str, limit: str, most: int) -> UserError:
    return place.error(
        f"this rule's exact probability is out of reach: {finding}, and the limit is {most:,}. "
        f"Split the rule, choose a fuzzy semantics such as `product`, or raise `limits.{limit}`."
    )


def _leaves(node: s.Node) -> Iterator[s.Node]:
    """Yield the predicted cells, the quantifiers, and the largest parts that the data settles."""
    if isinstance(node, Cell | s.Quantified) or not learned_cells(node):
        yield node
    else:
        for child in node.children():
            yield from _leaves(child)


def _bodies(body: s.Node) -> Iterator[s.Node]:
    yield body
    for leaf in _leaves(body):
        if isinstance(leaf, s.Quantified) and learned_cells(leaf):
            yield from _bodies(leaf.body)


def _is_term(node: s.Node) -> bool:
    return isinstance(node, Cell | Entity | Ranging | Value | s.Arithmetic)
