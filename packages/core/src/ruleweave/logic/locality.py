"""Telling how small a part of a graph suffices to ground a rule."""

import numpy as np
from scipy import sparse

from ruleweave.graph.graph import Graph, Matrix
from ruleweave.graph.transforms import node_groups
from ruleweave.limits import Limits
from ruleweave.logic import syntax as s
from ruleweave.logic.fixpoint import derive
from ruleweave.logic.joins import join
from ruleweave.logic.normal import rule_scope
from ruleweave.logic.typed import Cell, Entity, Program, Ranging, Related, Rule
from ruleweave.logic.world import World


def is_local(rule: Rule, program: Program) -> bool:
    """Tell whether edges lead from one node of each grounding to all the others that it reads."""
    scope = rule_scope(rule)
    return (
        not _needs_the_whole(scope, program)
        and _reaches(scope, set(scope.variables[:1]))
        and all(_reaches(each, set(each.free_variables)) for each in _inner(scope))
    )


def is_flat(rule: Rule, program: Program) -> bool:
    """Tell whether each grounding reads its own nodes, the edges among them, and no more."""
    scope = rule_scope(rule)
    variables = (variable for each in _inner(scope) for variable in each.variables)
    return not _needs_the_whole(scope, program) and all(map(_has_classes, variables))


def grounded_nodes(program: Program, graph: Graph, limits: Limits) -> Matrix:
    """Return a sparse [groundings, nodes] for the rules about targets, less the skipped ones."""
    world = derive(program, graph, limits)
    found = (_nodes(rule_scope(rule), world) for rule in program.rules if rule.learned)
    return sparse.vstack([node_groups(graph, []), *found], format="csr")


def _nodes(scope: s.Quantified, world: World) -> Matrix:
    table = join(scope, world)
    blank = table.blank.copy()
    for cell in scope.body.walk():
        if isinstance(cell, Cell) and not cell.learned and cell.row in table.values:
            blank |= np.isnan(world.value(cell, table)) & ~world.absent(cell, table)
    variables = (each for each in scope.variables if isinstance(each, Ranging))
    members = [(each.set, table.values[each][~blank]) for each in variables if each.set]
    return node_groups(world.graph, members)


def _needs_the_whole(scope: s.Quantified, program: Program) -> bool:
    nodes = [*scope.walk()]
    derived = any(isinstance(n, Related) and n.relation in program.signatures for n in nodes)
    return derived or not scope.variables or any(isinstance(node, Entity) for node in nodes)


def _inner(scope: s.Quantified) -> list[s.Quantified]:
    return [node for node in scope.walk() if isinstance(node, s.Quantified)][1:]


def _has_classes(variable: s.Variable) -> bool:
    return isinstance(variable, Ranging) and variable.classes


def _reaches(scope: s.Quantified, start: set[s.Variable]) -> bool:
    reached: set[s.Variable] = {
        each for each in start if isinstance(each, Ranging) and each.is_node
    }
    edges = [set(guard.free_variables) for guard in scope.guards if isinstance(guard, Related)]
    for _ in edges:
        reached = reached.union(*(ends for ends in edges if ends & reached))
    return all(variable in reached or _has_classes(variable) for variable in scope.variables)
