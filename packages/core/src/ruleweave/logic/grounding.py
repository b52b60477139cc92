"""Grounding a circuit on a graph: the index arrays and known values that it takes as input."""

import logging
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
    Unrolled,
)
from ruleweave.logic.compiler import compile_rule
from ruleweave.logic.fixpoint import derive
from ruleweave.logic.joins import check_size, check_values, holds, join, join_or_sample, outer_rows
from ruleweave.logic.layered import layer_arrays
from ruleweave.logic.nesting import deep_recursion
from ruleweave.logic.semantics import pair_up
from ruleweave.logic.tangles import tangled
from ruleweave.logic.typed import Program
from ruleweave.logic.unrolling import Unroller
from ruleweave.logic.world import World

_LARGEST = np.finfo(np.float32).max


@dataclass(frozen=True)
class Grounding:
    """One circuit's input arrays by name, for `groundings` rows; `skipped` more read a blank.

    If the rows are a sample, the rule has about `sampled_from` groundings.
    """

    circuit: Circuit
    arrays: Mapping[str, NDArray[Any]]
    groundings: int
    skipped: int
    sampled_from: int | None = None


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
    """Join each circuit's observed atoms on a graph. No target's column is read.

    A rule with more than `limits.groundings` is sampled, and a warning is logged.
    """
    world = derive(program, graph, limits)
    return [_ground(circuit, world) for circuit in circuits]


def align(batches: Sequence[Mapping[str, NDArray[Any]]]) -> list[dict[str, NDArray[Any]]]:
    """Give several graphs' arrays the same names, by adding layers and rounds that do nothing."""
    every = {name: array for arrays in batches for name, array in arrays.items()}

    def idle(name: str, arrays: Mapping[str, NDArray[Any]]) -> NDArray[Any]:
        key, _, part = name.rpartition("_")
        if part.startswith("round"):
            groups = len(arrays[f"{key}_sizes"])
            return np.stack([np.arange(groups), np.full(groups, groups)], 1, dtype=np.int32)
        return every[name][: int(part.startswith("nodes"))]

    return [{n: each[n] if n in each else idle(n, each) for n in every} for each in batches]


def ground_rows(
    circuit: Circuit, world: World, table: Bindings, tables: dict[str, NDArray[Any]]
) -> Grounding:
    """Ground these outer rows. `tables` keeps the arrays that are the same for any rows."""
    filler = _Filler(circuit, world, tables)
    blank = table.blank | filler.fill(circuit.scope.body, table)
    if blank.any():
        filler = _Filler(circuit, world, tables)
        filler.fill(circuit.scope.body, table := table.take(np.flatnonzero(~blank)))
    arrays = filler.arrays | _diagrams(circuit, filler.arrays, table, world)
    return Grounding(circuit, arrays, len(table), int(blank.sum()), table.sampled_from(len(table)))


def _ground(circuit: Circuit, world: World) -> Grounding:
    found = ground_rows(circuit, world, join_or_sample(circuit.scope, world), {})
    if found.sampled_from:
        logging.getLogger("ruleweave").warning(
            f"The rule {circuit.rule.name!r} has about {found.sampled_from:,} groundings, which is "
            f"past `limits.groundings`. Training uses a uniform sample of {found.groundings:,}."
        )
    return found


def _diagrams(
    circuit: Circuit, arrays: Mapping[str, NDArray[Any]], table: Bindings, world: World
) -> dict[str, NDArray[Any]]:
    """Return the diagrams of the rows that need one, and the row that owns each root."""
    if circuit.source is None:
        return {}
    if isinstance(circuit.scope.body, Unrolled):
        rows = np.arange(len(table))
    elif not len(rows := tangled(circuit, arrays, len(table), world.limits.groundings)):
        return {}
    unroller = Unroller(circuit.source, world, circuit.rule.span)
    layers, owners = layer_arrays(circuit, unroller, unroller.shapes(table.take(rows)))
    return layers | {f"{circuit.key}_owners": rows[owners].astype(np.int32)}


def _tallies(node: s.Quantified, largest: int) -> int:
    """Return how many counts a quantifier tells apart, in groups of at most `largest` rows."""
    return min(node.count, 2 * largest) + 1


class _Filler:
    def __init__(self, circuit: Circuit, world: World, tables: dict[str, NDArray[Any]]) -> None:
        self.place, self.world, self.tables = circuit.rule.span, world, tables
        self.arrays: dict[str, NDArray[Any]] = {}

    def fill(self, node: s.Node, table: Bindings) -> NDArray[np.bool_]:
        """Make the arrays below `node` for the rows of `table`; mark the rows that read a blank."""
        if isinstance(node, Known):
            return self._known(node, table)
        if isinstance(node, Unrolled):
            return Unroller(node.source, self.world, self.place).blank(table)
        if isinstance(node, Predicted):
            rows = self.world.rows(node.cell.row, table)
            self.arrays[node.key] = np.maximum(rows, 0).astype(np.int32)
            return np.equal(rows, UNKNOWN)
        if isinstance(node, OverRows):
            return self._groups(node, table)
        if isinstance(node, Cases):
            self._check_values(len(table) * max(node.width, node.subject.target.width))
        if isinstance(node, OverClasses):
            self._check_values(len(table) * node.width * node.size * _tallies(node, node.size))
        blank = np.zeros(len(table), bool)
        for child in node.children():
            blank |= self.fill(child, table)
        return blank

    def _known(self, node: Known, table: Bindings) -> NDArray[np.bool_]:
        if node.key in self.tables:
            self.arrays[node.key] = self.tables[node.key]
            return np.zeros(len(table), bool)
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
        finite = np.nan_to_num(values).clip(-_LARGEST, _LARGEST)
        self.arrays[node.key] = finite.astype(np.float32)[places]
        # A blank cell spoils every case. One case alone, as a division by zero, is just false.
        blank = np.asarray(np.isnan(values).all(axis=1))
        if node.is_term:
            blank &= ~self.world.absent(node.source, distinct)
        if not (node.per_row or blank.any()):
            self.tables[node.key] = self.arrays[node.key]
        return np.broadcast_to(blank[places], len(table))

    def _groups(self, node: OverRows, table: Bindings) -> NDArray[np.bool_]:
        outer, places = outer_rows(node, table)
        inner = join(node, self.world, outer)
        sizes = np.bincount(inner.origin, minlength=len(outer))
        arrays: dict[str, NDArray[Any]] = {"ids": inner.origin, "sizes": sizes, "places": places}
        if node.quantifier not in ("forall", "exists"):
            self._check_values(len(inner) * _tallies(node, int(sizes.max(initial=0))))
            arrays |= {f"round{number}": pairs for number, pairs in enumerate(pair_up(sizes))}
        self.arrays |= {f"{node.key}_{name}": a.astype(np.int32) for name, a in arrays.items()}
        blank = inner.blank | self.fill(node.body, inner)
        return (np.bincount(inner.origin, blank, len(outer)) > 0)[places]

    def _check_values(self, values: int) -> None:
        check_values(values, self.world, self.place)
