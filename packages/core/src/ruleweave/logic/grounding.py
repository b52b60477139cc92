"""Grounding a circuit on a graph: the index arrays and known values that it takes as input."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruleweave.graph.graph import Graph
from ruleweave.limits import DEFAULT_LIMITS, Limits
from ruleweave.logic import syntax as s
from ruleweave.logic.bindings import UNKNOWN, Bindings
from ruleweave.logic.circuit import (
    Cases,
    Circuit,
    Known,
    OverClasses,
    OverRows,
    Predicted,
    compile_rule,
)
from ruleweave.logic.fixpoint import derive
from ruleweave.logic.joins import check_size, holds, join, outer_rows
from ruleweave.logic.nesting import deep_recursion
from ruleweave.logic.semantics import pair_up
from ruleweave.logic.typed import Program
from ruleweave.logic.world import World


@dataclass(frozen=True)
class Grounding:
    """One circuit's input arrays by name, for `groundings` rows; `skipped` more read a blank."""

    circuit: Circuit
    arrays: Mapping[str, NDArray[Any]]
    groundings: int
    skipped: int


def compile_program(
    program: Program, exact: bool, limits: Limits = DEFAULT_LIMITS
) -> list[Circuit]:
    """Compile each rule that says something about a target."""
    return [
        compile_rule(rule, program.schema, f"rule{number}", exact, limits)
        for number, rule in enumerate(program.rules)
        if rule.learned
    ]


@deep_recursion()
def ground(
    program: Program, circuits: Sequence[Circuit], graph: Graph, limits: Limits = DEFAULT_LIMITS
) -> list[Grounding]:
    """Join each circuit's observed atoms on a graph. No target's column is read."""
    world = derive(program, graph, limits)
    return [_ground(circuit, world) for circuit in circuits]


def _ground(circuit: Circuit, world: World) -> Grounding:
    table = join(circuit.scope, world)
    filler = _Filler(circuit, world)
    blank = table.blank | filler.fill(circuit.scope.body, table)
    if blank.any():
        filler = _Filler(circuit, world)
        filler.fill(circuit.scope.body, table.take(np.flatnonzero(~blank)))
    skipped = int(blank.sum())
    return Grounding(circuit, filler.arrays, len(table) - skipped, skipped)


class _Filler:
    def __init__(self, circuit: Circuit, world: World) -> None:
        self.place, self.world = circuit.rule.span, world
        self.arrays: dict[str, NDArray[Any]] = {}

    def fill(self, node: s.Node, table: Bindings) -> NDArray[np.bool_]:
        """Make the arrays below `node` for the rows of `table`; mark the rows that read a blank."""
        if isinstance(node, Known):
            return self._known(node, table)
        if isinstance(node, Predicted):
            rows = self.world.rows(node.cell.row, table)
            self.arrays[node.key] = np.maximum(rows, 0).astype(np.int32)
            return np.equal(rows, UNKNOWN)
        if isinstance(node, OverRows):
            return self._groups(node, table)
        if isinstance(node, Cases):
            self._check_values(len(table) * max(node.width, node.subject.target.width))
        if isinstance(node, OverClasses):
            self._check_values(len(table) * node.width * node.size)
        blank = np.zeros(len(table), bool)
        for child in node.children():
            blank |= self.fill(child, table)
        return blank

    def _known(self, node: Known, table: Bindings) -> NDArray[np.bool_]:
        rows = table if node.per_row else Bindings.start({}, 1)
        distinct, places = outer_rows(node.source, rows)
        grids = np.meshgrid(*map(self.world.domain, node.axes), indexing="ij")
        width = grids[0].size if grids else 1
        self._check_values(len(rows) * width)
        check_size(len(distinct) * width, self.world, self.place)
        cases = distinct.take(np.repeat(np.arange(len(distinct)), width)).binding(
            {a: np.tile(g.ravel(), len(distinct)) for a, g in zip(node.axes, grids, strict=True)}
        )
        if node.is_term:
            values = self.world.value(node.source, cases)
        else:
            values = holds(node.source, self.world, cases)
        values = values.reshape(len(distinct), width)
        self.arrays[node.key] = np.nan_to_num(values).astype(np.float32)[places]
        # A blank cell spoils every case. One case alone, as a division by zero, is just false.
        blank = np.asarray(np.isnan(values).all(axis=1))
        if node.is_term:
            blank &= ~self.world.absent(node.source, distinct)
        return np.broadcast_to(blank[places], len(table))

    def _groups(self, node: OverRows, table: Bindings) -> NDArray[np.bool_]:
        outer, places = outer_rows(node, table)
        inner = join(node, self.world, outer)
        sizes = np.bincount(inner.origin, minlength=len(outer))
        arrays: dict[str, NDArray[Any]] = {"ids": inner.origin, "sizes": sizes, "places": places}
        if node.quantifier not in ("forall", "exists"):
            self._check_values(len(inner) * (node.count + 1))
            arrays |= {f"round{number}": pairs for number, pairs in enumerate(pair_up(sizes))}
        self.arrays |= {f"{node.key}_{name}": a.astype(np.int32) for name, a in arrays.items()}
        blank = inner.blank | self.fill(node.body, inner)
        return (np.bincount(inner.origin, blank, len(outer)) > 0)[places]

    def _check_values(self, values: int) -> None:
        if values > (most := self.world.limits.values):
            raise self.place.error(
                f"this rule's loss needs a tensor of {values:,} values, and the limit is "
                f"{most:,}. Narrow the rule, or raise `limits.values`."
            )
