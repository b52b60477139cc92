"""What a rule reads: which sets and columns, and which rows in each grounding."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ruleweave.graph.graph import Graph
from ruleweave.graph.schema import Schema, Target
from ruleweave.logic import syntax as s
from ruleweave.logic.bindings import Bindings
from ruleweave.logic.joins import join, outer_rows
from ruleweave.logic.typed import Cell, Edge, Program, Ranging, Related, Rule
from ruleweave.logic.world import World
from ruleweave.names import find_name

Measure = Callable[[s.Node, Bindings], NDArray[np.float64] | None]
"""Gives a figure for a node on each row of a table, or `None` for a node that has none."""


def target_of(cell: Cell, schema: Schema) -> Target:
    target = schema.target(cell.set, cell.column)
    assert target is not None
    return target


def narrowed(program: Program, rules: Sequence[Rule]) -> Program:
    """Return a program of these rules alone, with the recursive predicates that they use."""
    used = {atom for rule in rules for atom in _relations(rule.formula)}
    strata = []
    for stratum in reversed(program.strata):
        if any(definition.head.relation in used for definition in stratum):
            strata.append(stratum)
            used.update(atom for definition in stratum for atom in _relations(definition.scope))
    return replace(program, rules=tuple(rules), strata=tuple(reversed(strata)))


def observed(rule: Rule, program: Program) -> Iterator[tuple[str, str | None]]:
    """Yield each set that a rule reads, with the name of an observed column or `None`."""
    scopes = (each.scope for stratum in narrowed(program, [rule]).strata for each in stratum)
    for node in (node for formula in (rule.formula, *scopes) for node in formula.walk()):
        if isinstance(node, Related | Edge) and node.relation not in program.signatures:
            yield node.relation, None
        elif isinstance(node, Cell | Ranging) and node.set:
            yield node.set, None if program.schema.target(node.set, node.column) else node.column


def lacking(rule: Rule, program: Program, graph: Graph) -> str | None:
    """Describe the first thing that a rule reads and a graph does not have."""
    for name, column in observed(rule, program):
        if name not in graph.sets:
            return f"the set {name!r}"
        if column and find_name(column, graph.sets[name].columns) is None:
            return f"the column {column!r} of {name!r}"
    return None


def highest(
    nodes: Sequence[s.Node], measure: Measure, world: World, table: Bindings
) -> NDArray[np.float64]:
    """Return the highest measure of all that formulas read on each row, under quantifiers too."""
    found = np.full(len(table), -np.inf)
    for node in nodes:
        if isinstance(node, s.Quantified):
            outer, places = outer_rows(node, table)
            inner, groups = join(node, world, outer), np.full(len(outer), -np.inf)
            np.maximum.at(groups, inner.origin, highest([*node.children()], measure, world, inner))
            found = np.maximum(found, groups[places])
            continue
        if (own := measure(node, table)) is not None:
            found = np.maximum(found, own)
        if children := [*node.children()]:
            found = np.maximum(found, highest(children, measure, world, table))
    return found


def _relations(formula: s.Node) -> Iterator[str]:
    return (node.relation for node in formula.walk() if isinstance(node, Related))
