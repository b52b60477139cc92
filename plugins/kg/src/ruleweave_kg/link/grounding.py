"""A user's rules, grounded where an absent fact is unknown.

The facts that a rule's conditions ask for are joined. What is left of it, such as the head of a
Horn rule, is a formula over triples whose truth a model gives.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np
from numpy.random import Generator

from ruleweave import Limits, Schema
from ruleweave.logic import Theory, typecheck
from ruleweave.logic import syntax as s
from ruleweave.logic.fixpoint import derive
from ruleweave.logic.joins import join_or_sample
from ruleweave.logic.normal import rule_scope, simplify
from ruleweave.logic.typed import Program, Related, Rule
from ruleweave.logic.world import World
from ruleweave_kg.facts.facts import Facts
from ruleweave_kg.link.constraints import Constraint, Slot, for_unsettled
from ruleweave_kg.link.splits import among

_SCORES, _KEPT, _FEWEST, _JOINED = 2**30, 2**17, 16, 20_000


def trainable(program: Program, facts: Facts) -> tuple[Program, list[s.Quantified]]:
    """Return the soft rules, with what each leaves open."""
    program = replace(program, rules=tuple(r for r in program.rules if r.weight != "hard"))
    return program, [_open_scope(rule, facts) for rule in program.rules]


def ground_rules(theory: Theory, facts: Facts, limits: Limits) -> list[Constraint]:
    """Sample as many groundings of each rule as can be scored."""
    if not theory:
        return []
    graph = facts.graph()
    program, scopes = trainable(typecheck(theory, Schema.of(graph), limits), facts)
    rules = max(len(program.rules), 1)
    world = derive(program, graph, limits)
    joined = min(max(limits.groundings // rules**2, _JOINED), limits.groundings)
    world.limits = limits.model_copy(update={"groundings": joined})
    most = max(min(_SCORES // len(facts.entities), _KEPT) // rules, _FEWEST)
    random = np.random.default_rng(0)
    pairs = zip(program.rules, scopes, strict=True)
    found = [_ground(rule, scope, world, facts, most, random) for rule, scope in pairs]
    return [*_with_known(found, facts)]


def _ground(
    rule: Rule, scope: s.Quantified, world: World, facts: Facts, most: int, random: Generator
) -> Constraint:
    table = join_or_sample(scope, world)
    whole = table.sampled_from(len(table)) or len(table)
    table = table.take(np.sort(random.choice(len(table), min(len(table), most), replace=False)))
    atoms = [*dict.fromkeys(_leaves(scope.body))]
    triples = np.zeros((len(table), len(atoms), 3), np.int64)
    settled = np.full((len(table), len(atoms)), np.nan, np.float32)
    for slot, atom in enumerate(atoms):
        if isinstance(atom, Related):
            triples[:, slot, 0], triples[:, slot, 2] = (
                world.rows(end, table) for end in atom.arguments
            )
            triples[:, slot, 1] = facts.relation_ids[atom.relation]
        else:
            settled[:, slot] = world.truth(atom, table)
    formula = s.substitute(scope.body, dict(zip(atoms, map(Slot, count()), strict=False)))
    return Constraint(rule, formula, triples, settled, whole)


def _open_scope(rule: Rule, facts: Facts) -> s.Quantified:
    """Keep as guards only what more facts could never make false, and leave an atom to learn."""
    if isinstance(both := rule.formula, s.Iff) and all(map(_is_monotone, both.children())):
        # Of all pairs of entities, few would be ones of which either side is known.
        rule = replace(rule, formula=s.Implies(s.Or((both.left, both.right)), both))
    scope = rule_scope(rule)
    guards = [guard for guard in scope.guards if _is_monotone(guard)]
    doubts = [guard for guard in scope.guards if guard not in guards]
    if not any(isinstance(node, Related) for each in (scope.body, *doubts) for node in each.walk()):
        doubts += [guard for guard in guards if isinstance(guard, Related)][-1:]
        guards = [guard for guard in guards if guard not in doubts]
    body = simplify(s.Implies(s.And(tuple(doubts)), scope.body))
    if isinstance(body, s.Implies) and body.head == s.FALSE:
        body = s.Not(body.body)
    for node in body.walk():
        derived = isinstance(node, Related) and node.relation not in facts.relation_ids
        if derived or isinstance(node, s.Quantified):
            raise rule.span.error(
                "an absent fact is unknown here, so training takes a quantifier or a derived "
                "predicate only as a condition that known facts meet. For `atmost 1`, write "
                "`r(X, Y) & r(X, Z) -> Y = Z`. `ruleweave check` audits any rule."
            )
    return replace(scope, guards=tuple(guards), body=body)


def _is_monotone(node: s.Node) -> bool:
    if not any(isinstance(each, Related) for each in node.walk()) or isinstance(node, Related):
        return True
    existential = isinstance(node, s.Quantified) and node.quantifier in ("exists", "atleast")
    return (existential or isinstance(node, s.And | s.Or)) and all(
        map(_is_monotone, node.children())
    )


def _leaves(node: s.Node) -> Iterator[s.Node]:
    if isinstance(node, Related | s.Compare) or node in (s.TRUE, s.FALSE):
        yield node
    else:
        for child in node.children():
            yield from _leaves(child)


def _with_known(constraints: list[Constraint], facts: Facts) -> Iterator[Constraint]:
    found = for_unsettled(constraints, lambda triples: among(triples, facts.triples))
    for each, known in zip(constraints, found, strict=True):
        yield replace(each, settled=np.where(known, np.float32(1), each.settled))
