"""The `inference` and `energy` components."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from ruleweave import Limits
from ruleweave.logic import Answer, Question
from ruleweave.logic import syntax as s
from ruleweave.logic.nesting import deep_recursion
from ruleweave.logic.reasoning.conflicts import said
from ruleweave.logic.reasoning.encoding import left_over
from ruleweave.logic.reasoning.question import atom_names
from ruleweave_rbm.assembly import assemble
from ruleweave_rbm.compiling import compile_rbm
from ruleweave_rbm.inference.options import Distribution, Encoding
from ruleweave_rbm.inference.reasoner import Reasoner
from ruleweave_rbm.machine import Group
from ruleweave_rbm.propositions import refuse_recursion
from ruleweave_rbm.shapes import number_atoms
from ruleweave_rbm.terms import Expander


def energy_model(
    rules: str, encoding: Encoding = "strict_dnf", distribution: Distribution = "rules", **more: Any
) -> Reasoner:
    return Reasoner(compile_rbm(rules, encoding), distribution, **more)


@deep_recursion()
def answer(
    question: Question, limits: Limits, encoding: Encoding = "strict_dnf", **effort: Any
) -> Answer:
    """Compile a question, with a hard rule for each definition and a group for each choice."""
    definitions = question.definitions
    refuse_recursion({name: [body] for name, body in definitions.items()}, _name)
    statements = [
        *question.statements,
        *(_definition(name, body) for name, body in definitions.items()),
        *(each for choice in question.choices for each in _chances(choice)),
    ]
    chosen = [name for choice in question.choices for name in choice]
    names = [*dict.fromkeys([*chosen, *question.queries, *question.variables, *definitions])]
    theory = number_atoms(statements, lambda a: (_name(a), True), names, Expander(encoding, limits))
    places = iter(range(len(chosen)))
    groups = [Group(tuple(next(places) for _ in each), False) for each in question.choices]
    # A choice has no name that its author knows, so a message names the atom that it leads to.
    unnamed = {*chosen} - {*question.queries, *question.given}
    causes = {a: f"a cause of {n}" for n, body in definitions.items() for a in atom_names(body)}
    shown = [causes.get(name, name) if name in unnamed else name for name in theory.variables]
    machine = assemble(theory._replace(variables=shown, groups=groups))
    found = Reasoner(machine, "rules", limits, **effort).posterior(question.given)
    found.log_doubts()
    queries = question.queries
    return Answer({n: found.marginals[n] for n in queries}, {n: found.best[n] for n in queries})


def _name(atom: s.Node) -> str:
    return next(atom_names(atom))


def _definition(name: str, body: s.Node) -> s.Statement:
    written = [each.span for each in body.children() if each.span.text]
    place = written[0] if written else said(f"the clauses for {name}", "program")
    return s.Statement(s.Iff(body, s.Call(name)), weight="hard", span=place)


def _chances(choice: Mapping[str, float]) -> Iterator[s.Statement]:
    """Give each outcome the log of its chance as a weight, shifted so that none is negative."""
    outcomes: dict[s.Node, float] = {s.Call(name): chance for name, chance in choice.items()}
    outcomes[s.Not(s.Or(tuple(outcomes)))] = left_over(choice)
    least = min(chance for chance in outcomes.values() if chance)
    text = "; ".join(f"{chance:g}::{name}" for name, chance in choice.items())
    for outcome, chance in outcomes.items():
        if not chance:
            yield s.Statement(s.Not(outcome), weight="hard", span=said(text, "choice"))
        elif (weight := math.log(chance) - math.log(least)) > 0:
            yield s.Statement(outcome, weight=weight, span=said(text, "choice"))
