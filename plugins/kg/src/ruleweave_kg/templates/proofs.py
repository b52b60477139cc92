"""Grounding templates: every step that some filling could take towards an example."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ruleweave.logic import syntax as s
from ruleweave.logic.bindings import Bindings, Index, distinct_rows
from ruleweave.logic.joins import TooMany, holds, join
from ruleweave.logic.world import World
from ruleweave_kg.templates import scopes
from ruleweave_kg.templates.problem import Problem
from ruleweave_kg.templates.template import Template

FACT = -1
"""Stands in a body for any atom that is given."""
_FEW = 500
"""So many derived atoms are all kept, however unlikely."""
_ENOUGH = 100_000
"""With so many ground rules, no further atom of the target is taken as possible."""
_DOUBT = 3
"""False examples that a filling is charged with, so that a few lucky hits do not count."""


@dataclass(frozen=True)
class Proofs:
    """Ground rules: by the filling `rules[g]`, the atom `heads[g]` follows from `bodies[g]`.

    Attributes:
        fillings: For each, the number of its template and the predicate in each slot.
    """

    fillings: Sequence[tuple[int, Index]]
    rules: Index
    heads: Index
    bodies: Index

    def __len__(self) -> int:
        return len(self.rules)

    def take(self, rows: NDArray[np.bool_] | Index) -> Self:
        return replace(
            self, rules=self.rules[rows], heads=self.heads[rows], bodies=self.bodies[rows]
        )

    def rule(self, number: int, problem: Problem) -> Template:
        """Return a filling as a rule."""
        at, predicates = self.fillings[number]
        template, names = problem.templates[at], (problem.predicates[p] for p in predicates)
        return template.fill(dict(zip(template.slots, names, strict=True)))


def ground(problem: Problem, templates: Sequence[Template], possible: Index) -> Proofs:
    """Join each template on the facts and on the derived atoms that are `possible`."""
    possible = np.setdiff1d(possible, problem.fact_keys)
    world = scopes.world_of(problem, np.union1d(problem.fact_keys, possible))
    width = max(len(template.atoms) for template in templates)
    fillings: list[tuple[int, Index]] = []
    parts = []
    for number, template in enumerate(templates):
        table = _join(template, problem, world)
        slots = [table.values[scopes.slot_variable(name)] for name in template.slots]
        first, rules = distinct_rows(slots, len(table))
        bodies = np.full((len(table), width), FACT)
        for at, atom in enumerate(template.atoms):
            keys = _keys(atom, problem, world, table)
            bodies[:, at] = np.where(np.isin(keys, possible), keys, FACT)
        parts.append((rules + len(fillings), _keys(template.head, problem, world, table), bodies))
        fillings += [(number, np.array([slot[row] for slot in slots])) for row in first]
    return Proofs(fillings, *map(np.concatenate, zip(*parts, strict=True)))


def explore(problem: Problem, rounds: int) -> Proofs:
    """Ground the templates over the derived atoms that may well be true.

    Any filling may be tried, so all that they derive together is soon every pair of entities.
    A body therefore reads just the true examples, invented atoms, and what follows by a filling
    that is mostly right. Being possible gives an example no truth.
    """
    possible = problem.positive[: 0 if problem.observed else None]
    for _ in range(rounds):
        proofs = ground(problem, problem.templates, possible)
        own = problem.is_target(proofs.heads)
        known, possible = len(possible), np.union1d(possible, proofs.heads[~own])
        if not problem.observed and len(proofs) < _ENOUGH:
            possible = np.union1d(possible, _likely(proofs.take(own), problem, possible))
        if len(possible) == known:
            break
    useful = np.isin(proofs.heads, np.union1d(possible, problem.positive))
    return proofs.take(np.bincount(proofs.rules, useful)[proofs.rules] > 0)


def _likely(proofs: Proofs, problem: Problem, known: Index) -> Index:
    """Return new atoms by fillings nearer to perfect than to chance: at most as many as `known`."""
    proofs = proofs.take(distinct_rows([proofs.rules, proofs.heads], len(proofs))[0])
    if len(every := np.unique(proofs.heads)) <= _FEW:
        return every
    labels = problem.labels(proofs.heads)
    right, wrong = (np.bincount(proofs.rules, labels == label) for label in (1, 0))
    precision = (right / (right + wrong + _DOUBT))[proofs.rules]
    new = (precision > (1 + problem.share) / 2) & ~np.isin(proofs.heads, known)
    ranked = proofs.heads[new][np.argsort(-precision[new], kind="stable")]
    return ranked[np.sort(np.unique(ranked, return_index=True)[1])][: max(len(known), _FEW)]


def _join(template: Template, problem: Problem, world: World) -> Bindings:
    scope = scopes.definition(template, problem).scope
    try:
        table = join(scope, world)
    except TooMany as error:
        raise scope.span.error(
            f"this template needs more than {world.limits.groundings:,} groundings. Name a "
            "predicate in place of a slot, link its atoms by shared variables, give templates "
            "without it, or raise `limits.groundings`."
        ) from error
    return table.where(holds(scope.body, world, table))


def _keys(atom: s.Call, problem: Problem, world: World, table: Bindings) -> Index:
    terms = (scopes.predicate_of(atom), *scopes.arguments_of(atom))
    predicates, *arguments = (world.rows(term, table) for term in terms)
    return problem.keys(predicates, arguments)
