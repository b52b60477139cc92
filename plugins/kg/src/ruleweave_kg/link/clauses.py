"""Hard rules as Horn clauses, which either conclude a fact or deny that some hold together."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ruleweave import UserError
from ruleweave.logic import syntax as s
from ruleweave.logic.normal import scope, simplify
from ruleweave.logic.typed import Program, Related, Rule


class Clause(NamedTuple):
    """`head` holds wherever `body` does. With no head, `body` never holds."""

    rule: Rule
    body: s.Node
    head: Related | None

    @property
    def scope(self) -> s.Quantified:
        variables = s.And((self.body, self.head or s.TRUE)).free_variables
        return scope(s.Quantified("exists", variables, simplify(self.body), span=self.rule.span))


def hard_clauses(program: Program) -> list[Clause]:
    """Return the clauses of the hard rules, and of the recursive predicates that those read.

    Raises:
        UserError: If a rule leaves a choice of facts, or depends on the absence of one.
    """
    unread = [each for stratum in program.strata for each in stratum]
    rules = (rule for rule in program.rules if rule.weight == "hard")
    clauses = [Clause(rule, *parts) for rule in rules for parts in _split(rule.formula, rule)]
    for rule, _, head in clauses:
        if head and head.relation in program.signatures:
            raise _refusal(rule)
    for rule, body, _ in clauses:  # The list grows by the definitions that it reaches.
        if not _is_positive(body):
            raise _refusal(rule)
        for each in [each for each in unread if each.head.relation in relations_in(body)]:
            unread.remove(each)
            conditions = s.And((*each.scope.guards, each.scope.body))
            clauses.append(Clause(rule, _unguarded(conditions), each.head))
    return clauses


def relations_in(formula: s.Node) -> set[str]:
    return {node.relation for node in formula.walk() if isinstance(node, Related)}


def _split(formula: s.Node, rule: Rule) -> Iterator[tuple[s.Node, Related | None]]:
    match formula:
        case Related():
            yield s.TRUE, formula
        case s.Not(denied):
            yield denied, None
        case _ if not relations_in(formula):
            yield s.Not(formula), None
        case s.Quantified(quantifier="forall", body=body):
            yield from _split(body, rule)
        case s.And(operands):
            yield from (parts for each in operands for parts in _split(each, rule))
        case s.Iff(left, right):
            yield from _split(s.And((s.Implies(left, right), s.Implies(right, left))), rule)
        case s.Implies(body, head):
            yield from ((s.And((body, more)), last) for more, last in _split(head, rule))
        case s.Or(operands):
            *others, last = sorted(operands, key=lambda each: not _is_denial(each))
            unmet = (each.operand if isinstance(each, s.Not) else s.Not(each) for each in others)
            yield from _split(s.Implies(s.And(tuple(unmet)), last), rule)
        case _:
            raise _refusal(rule)


def _is_denial(formula: s.Node) -> bool:
    return isinstance(formula, s.Not) or not relations_in(formula)


def _is_positive(formula: s.Node) -> bool:
    """Tell whether a formula only asks that some facts be there."""
    if isinstance(formula, Related) or not relations_in(formula):
        return True
    exists = isinstance(formula, s.Quantified) and formula.quantifier == "exists"
    joined = exists or isinstance(formula, s.And | s.Or)
    return joined and all(map(_is_positive, formula.children()))


def _unguarded(node: s.Node) -> s.Node:
    """Put the guards of each `exists` back in its body."""
    node = node.map(_unguarded)
    if isinstance(node, s.Quantified) and node.quantifier == "exists":
        return replace(node, guards=(), body=s.And((*node.guards, node.body)))
    return node


def _refusal(rule: Rule) -> UserError:
    return rule.span.error(
        "an absent fact is unknown here, so a hard rule must conclude facts from facts, or deny "
        "that some hold together. For `atmost 1`, write `r(X, Y) & r(X, Z) -> Y = Z`. Otherwise, "
        "give it a weight. `ruleweave check` audits any rule."
    )
