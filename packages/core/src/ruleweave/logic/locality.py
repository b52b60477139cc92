"""Telling whether a rule can be grounded on each connected component of a graph alone."""

from ruleweave.logic import syntax as s
from ruleweave.logic.normal import rule_scope
from ruleweave.logic.typed import Entity, Program, Ranging, Related, Rule


def is_local(rule: Rule, program: Program) -> bool:
    """Tell whether edges lead from one node of each grounding to all the others that it reads."""
    scope = rule_scope(rule)
    nodes = [*scope.walk()]
    derived = any(isinstance(n, Related) and n.relation in program.signatures for n in nodes)
    if derived or not scope.variables or any(isinstance(node, Entity) for node in nodes):
        return False
    quantifiers = (node for node in nodes[1:] if isinstance(node, s.Quantified))
    return _reaches(scope, set(scope.variables[:1])) and all(
        _reaches(each, set(each.free_variables)) for each in quantifiers
    )


def _reaches(scope: s.Quantified, start: set[s.Variable]) -> bool:
    reached: set[s.Variable] = {
        each for each in start if isinstance(each, Ranging) and each.is_node
    }
    edges = [set(guard.free_variables) for guard in scope.guards if isinstance(guard, Related)]
    for _ in edges:
        reached = reached.union(*(ends for ends in edges if ends & reached))
    return all(v in reached or (isinstance(v, Ranging) and v.classes) for v in scope.variables)
