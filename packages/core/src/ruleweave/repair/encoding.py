"""The groundings of hard rules as one `Problem`, with a way back from its demands to them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ruleweave.graph.predictions import Predictions
from ruleweave.logic import syntax as s
from ruleweave.logic.bindings import UNKNOWN, Bindings, Index, Matches, distinct_rows
from ruleweave.logic.evaluate import evaluate
from ruleweave.logic.joins import join, outer_rows
from ruleweave.logic.nesting import deep_recursion
from ruleweave.logic.semantics import Array, Groups
from ruleweave.logic.source import Span
from ruleweave.logic.typed import learned_cells
from ruleweave.logic.world import World
from ruleweave.repair.cells import Cells
from ruleweave.repair.gates import FIRST, TRUE, Gates, Literals
from ruleweave.repair.groundings import Case, Grounded
from ruleweave.repair.problem import Problem
from ruleweave.repair.reading import target_of
from ruleweave.repair.tables import check_limit, distinct_tables, tabulate


@dataclass(frozen=True, eq=False)
class Encoded:
    """A problem that demands each of `literals`, for the grounding at the same place in `origins`.

    Groundings are numbered rule by rule.
    """

    rules: Sequence[Grounded]
    cells: Cells
    problem: Problem
    literals: Index
    origins: Index

    @classmethod
    def of(cls, rules: Sequence[Grounded], predictions: Predictions, merge: bool = True) -> Self:
        cells = Cells.of(rules, merge)
        gates = Gates(cells.indicators)
        with deep_recursion():
            truths = np.concatenate(
                [
                    _Scene(each.world, each.table, cells, gates, each.rule.span).truth(
                        each.scope.body
                    )
                    for each in rules
                ]
            )
        origins = np.flatnonzero(~np.isnan(truths) & (truths != TRUE))
        sizes, needs, inputs = map(np.concatenate, (gates.sizes, gates.needs, gates.inputs))
        literals, origins = _split(truths[origins].astype(np.int64), origins, sizes, needs, inputs)

        count, owners = gates.count, np.repeat(np.arange(gates.count), sizes)
        # The negation of x is 1 − x.
        needs -= np.bincount(owners[inputs < 0], minlength=count).astype(np.int32)
        weights = sparse.csr_array((np.sign(inputs), (owners, np.abs(inputs))), (count, count))
        depths, (true, false) = gates.depths, np.zeros((2, count), bool)
        depths[:FIRST] = 1  # A gate with no input and no need is `TRUE`.
        true[literals[literals > 0]], false[-literals[literals < 0]] = True, True
        choices = cells.choices(predictions, count)
        problem = Problem(weights, needs, depths, *choices, true, false, np.arange(count))
        return cls(rules, cells, problem, literals, origins)

    def cases(self, part: Problem) -> Iterator[Case]:
        """Yield a grounding behind each demand of a part of the problem."""
        wanted = np.append(part.names[part.true], -part.names[part.false])
        found = np.flatnonzero(np.isin(self.literals, wanted))
        first = np.unique(self.literals[found], return_index=True)[1]
        starts = np.cumsum([0, *(len(each.table) for each in self.rules)])
        origins = np.unique(self.origins[found[first]])
        for origin, number in zip(
            origins, np.searchsorted(starts, origins, "right") - 1, strict=True
        ):
            yield self.rules[number], int(origin - starts[number])


def _split(
    literals: Index, origins: Index, sizes: NDArray[Any], needs: NDArray[Any], inputs: NDArray[Any]
) -> tuple[Index, Index]:
    """Demand the parts of each conjunction, so that a search can take up just the broken ones."""
    starts, done = np.cumsum(sizes) - sizes, []
    while True:
        gates = np.abs(literals)
        whole = (sizes[gates] > 0) & (needs[gates] == np.where(literals > 0, sizes[gates], 1))
        done.append([literals[~whole], origins[~whole]])
        if not whole.any():
            literals, origins = np.hstack(done)
            return literals, origins
        # Groundings that share a gate would each repeat all that is below it.
        literals, first = np.unique(literals[whole], return_index=True)
        rows, parts = Matches(inputs, starts[np.abs(literals)], sizes[np.abs(literals)]).pairs()
        literals, origins = parts * np.sign(literals)[rows], origins[whole][first][rows]


@dataclass(frozen=True)
class _Scene:
    world: World
    table: Bindings
    cells: Cells
    gates: Gates
    place: Span

    def truth(self, formula: s.Node) -> Literals:
        literals: Literals = evaluate(formula, self.gates, self)
        return literals

    def leaf(self, node: s.Node) -> Literals:
        world, table = self.world, self.table
        if not (read := learned_cells(node)):
            return (2 * world.truth(node, table) - 1) * TRUE
        truths, which, blank = tabulate(node, world, table, self.place)
        rows = np.array([world.rows(cell.row, table) for cell in read])
        known = np.flatnonzero(~blank & (rows != UNKNOWN).all(axis=0))
        firsts = [
            self.cells.first(target_of(cell, world.schema), own[known])
            for cell, own in zip(read, rows, strict=True)
        ]
        literals = np.full(len(table), np.nan)
        literals[known] = self._diagram(truths, which[known], firsts)
        return np.where(world.absent(node, table), -TRUE, literals)

    def quantify(self, node: s.Quantified, combine: Callable[[Array, Groups], Array]) -> Array:
        outer, places = outer_rows(node, self.table)
        inner = join(node, self.world, outer)
        body = _Scene(self.world, inner, self.cells, self.gates, self.place).truth(node.body)
        return combine(np.where(inner.blank, np.nan, body), Groups(inner.origin, len(outer)))[
            places
        ]

    def _diagram(self, truths: NDArray[np.bool_], which: Index, firsts: list[Index]) -> Literals:
        """Return literals for truth tables over cells, each given by its first indicator.

        A table holds if, for each class of the first cell, that class implies the rest of the
        table. Equal rests are shared, as in a decision diagram.
        """
        holding, classes = truths.sum(axis=tuple(range(1, truths.ndim))), truths.shape[1]
        always, ever = holding == prod(truths.shape[1:]), holding > 0
        literals = np.where(always[which], TRUE, -TRUE).astype(np.float64)
        open_ = np.flatnonzero((ever & ~always)[which])
        kept, places = distinct_rows([which[open_], *(each[open_] for each in firsts)], len(open_))
        which, (first, *others) = which[open_[kept]], (each[open_[kept]] for each in firsts)
        if not others:
            literals[open_] = self._one_of(truths, which, first)[places]
            return literals
        check_limit(len(kept) * classes, "groundings", "clauses", self.world, self.place)
        rests, rest = distinct_tables(truths.reshape(-1, *truths.shape[2:]))
        below = [np.repeat(each, classes) for each in others]
        implied = self._diagram(rests, rest.reshape(-1, classes)[which].ravel(), below)
        chosen = (first[:, None] + np.arange(classes)).ravel().astype(np.float64)
        groups = Groups(np.repeat(np.arange(len(kept)), classes), len(kept))
        literals[open_] = self.gates.forall(self.gates.implication(chosen, implied), groups)[places]
        return literals

    def _one_of(self, truths: NDArray[np.bool_], which: Index, first: Index) -> Literals:
        """Say that a cell has a class in its table or, if that is shorter, none of the others."""
        most = 2 * truths.sum(axis=1) > truths.shape[1]
        counts = (named := truths ^ most[:, None]).sum(axis=1)
        check_limit(int(counts[which].sum()), "groundings", "clauses", self.world, self.place)
        starts = np.cumsum(counts) - counts
        rows, classes = Matches(named.nonzero()[1], starts[which], counts[which]).pairs()
        some = self.gates.at_least(1, (first[rows] + classes).astype(np.float64), rows, len(which))
        return np.where(most[which], -some, some)
