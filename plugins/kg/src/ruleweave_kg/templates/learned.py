"""Learned rules, how well they fit, and what they predict."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from ruleweave.display import shown_as
from ruleweave.errors import UserError
from ruleweave.plugins import installed
from ruleweave_kg.facts.reading import FactSource, read_atoms
from ruleweave_kg.facts.spelling import weight_of
from ruleweave_kg.templates.chaining import chain, plan
from ruleweave_kg.templates.problem import Problem
from ruleweave_kg.templates.proofs import FACT, ground
from ruleweave_kg.templates.selection import coverage, tally
from ruleweave_kg.templates.template import Template


@dataclass(frozen=True)
class LearnedRule:
    """A rule that derives so many `atoms`, of which some are `positive` or `negative` examples.

    Its `weight` is how much one grounding counts in a prediction, and 1 in a definition. An
    `implication` is written with the w for which that is 1 - exp(-w), as a mined rule is.
    """

    rule: Template
    weight: float
    atoms: int
    positive: int
    negative: int
    implication: bool

    def __str__(self) -> str:
        if not self.positive + self.negative:
            return f"{self.rule}  % derives {self.atoms:,} atoms"
        text = f"{self.rule}  % {self.positive:,} right, {self.negative:,} wrong"
        return f"[{weight_of(self.weight)}]: {text}" if self.implication else text


@dataclass(frozen=True)
class LearnedRules:
    """A program that derives some `positive` and `negative` examples. Its `str` is a file."""

    rules: tuple[LearnedRule, ...]
    positive: int
    negative: int
    problem: Problem = field(repr=False)
    semantics: str = field(repr=False)

    _repr_html_ = shown_as("text")

    @classmethod
    def of(
        cls, weights: Mapping[Template, float], problem: Problem, semantics: str
    ) -> "LearnedRules":
        covered = coverage([*weights], problem)
        rules = tuple(
            LearnedRule(
                rule,
                weight,
                len(atoms),
                *tally(atoms, problem),
                rule.head.name not in problem.derived,
            )
            for (rule, weight), atoms in zip(weights.items(), covered, strict=True)
        )
        whole = reduce(np.union1d, covered, problem.positive[:0])
        return cls(rules, *tally(whole, problem), problem, semantics)

    def __str__(self) -> str:
        problem = self.problem
        if not self.rules:
            return f"% No rule was found that explains {problem.target!r} better than chance."
        fit = (
            f"% These rules derive {self.positive:,} of {len(problem.positive):,} positive "
            f"and {self.negative:,} of {problem.negatives:,} negative examples."
        )
        return "\n".join([fit, *map(str, self.rules)])

    def predict(
        self, facts: FactSource | None = None, rounds: int = 2
    ) -> dict[tuple[str, ...], float]:
        """Score each new atom of the target that follows, by its arguments. Others score 0.

        The rules read these facts, or else those that they were learned on. Definitions run to
        their fixpoint, and score 1. Weighted implications are chained for so many `rounds`.
        """
        if rounds < 1:
            raise UserError(f"rounds must be at least 1, not {rounds}.")
        problem = self.problem if facts is None else self.problem.on(read_atoms(facts))
        rules = [each.rule for each in self.rules]
        atoms = reduce(np.union1d, coverage(rules, problem), problem.positive[:0])
        invented = atoms[~problem.is_target(atoms)]
        atoms = np.setdiff1d(atoms, invented)
        scores = np.ones(len(atoms))
        if problem.observed and len(atoms):
            possible = invented
            for _ in range(rounds):
                proofs = ground(problem, rules, possible)
                possible = np.union1d(invented, proofs.heads)
            certain = np.where(problem.is_target(proofs.bodies), proofs.bodies, FACT)
            atoms = np.setdiff1d(possible, np.union1d(invented, problem.fact_keys))
            steps = plan(replace(proofs, bodies=certain), atoms, rounds)
            weights = np.array([[self.rules[at].weight] for at, _ in proofs.fillings])
            semantics = installed().find(self.semantics, "semantics").load()()
            scores = chain(semantics, weights, steps, rounds)[:, 0]
        return dict(zip(map(problem.arguments, atoms.tolist()), scores.tolist(), strict=True))
