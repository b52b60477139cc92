"""Putting a question about rules to an `inference` component."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from ruleweave.errors import UserError
from ruleweave.files import read_text
from ruleweave.graph.graph import Graph
from ruleweave.limits import DEFAULT_LIMITS, Limits
from ruleweave.logic import syntax as s
from ruleweave.logic.nesting import deep_recursion, paused_collection
from ruleweave.logic.parser import parse
from ruleweave.logic.reasoning.confidences import as_program, has_confidences
from ruleweave.logic.reasoning.facts import GraphFacts
from ruleweave.logic.reasoning.problog import is_program, read_program
from ruleweave.logic.reasoning.question import Answer, Question
from ruleweave.logic.reasoning.relevance import program_question
from ruleweave.logic.reasoning.terms import ground_name
from ruleweave.logic.reasoning.weighted import weighted_question
from ruleweave.logic.source import Source
from ruleweave.options import validated
from ruleweave.plugins import installed

Rules = str | PathLike[str] | s.Theory


@deep_recursion()
def infer(
    rules: Rules,
    given: Mapping[str, int] | None = None,
    method: str = "exact",
    limits: Limits = DEFAULT_LIMITS,
    options: Mapping[str, Any] | None = None,
    *,
    facts: Graph | None = None,
    queries: Iterable[str] = (),
) -> Answer:
    """Return the marginals and a best world of a weighted theory or a ProbLog program.

    Args:
        rules: Rule text, a `Path` to it, or a parsed theory.
        given: The value, 0 or 1, of some ground atoms.
        method: The name of an `inference` component.
        limits: Sizes past which the question is refused.
        options: The method's own settings.
        facts: A graph whose edges and Boolean columns give atoms for clauses to apply to.
        queries: The atoms to ask such clauses or a program about, which may have variables.

    Raises:
        UserError: If the rules are not supported, or leave no world possible.
    """
    component = installed().find(method, "inference")
    settings = validated(component.options, options or {}, f"the method {method!r}")
    question = ask(rules, given, limits, facts=facts, queries=queries)
    found: Answer = component.load()(question, limits, **dict(settings))
    return found


@deep_recursion()
@paused_collection()
def ask(
    rules: Rules,
    given: Mapping[str, int] | None = None,
    limits: Limits = DEFAULT_LIMITS,
    *,
    facts: Graph | None = None,
    queries: Iterable[str] = (),
) -> Question:
    """Return the question that `infer` would put to its method."""
    name = "<rules>"
    if isinstance(rules, PathLike):
        rules, name = read_text(Path(rules)), str(rules)
    theory = parse(Source(rules, name), limits) if isinstance(rules, str) else rules
    if not theory:
        raise UserError(f"{name}: there are no rules. Write one, such as: [2]: rain -> wet.")
    atoms = _atoms(given or {})
    asked = parse(Source(f"query({text})", "query") for text in queries).statements
    statements = (*theory.statements, *asked)
    if facts:
        base = GraphFacts(facts)
        base.check((q.formula for q in asked), (*(r.formula for r in theory.statements), *atoms))
        restated = (replace(each, formula=base.restated(each.formula)) for each in statements)
        statements = (*restated, *base.statements())
        atoms = {base.restated(atom): truth for atom, truth in atoms.items()}
    theory = s.Theory(statements)
    if has_confidences(theory):
        known = (s.Statement(atom, span=atom.span) for atom, truth in atoms.items() if truth)
        theory = as_program(s.Theory((*theory.statements, *known)))
    if is_program(theory):
        return program_question(read_program(theory), atoms, limits, name)
    return weighted_question(theory, atoms, name)


def _atoms(given: Mapping[str, int]) -> dict[s.Call, int]:
    atoms: dict[s.Call, int] = {}
    truths: dict[str, int] = {}
    for text, truth in given.items():
        if truth not in (0, 1):
            raise UserError(f"{text!r} is given as {truth!r}, but an atom is 0 or 1.")
        match parse(Source(text, "given")).statements:
            case [s.Statement(s.Call() as atom, None, None)]:
                atoms[atom] = int(truth)
            case _:
                raise UserError(f"{text!r} is given, but it is no atom, as friend(ann, bob) is.")
        if truths.setdefault(ground_name(atom), truth) != truth:
            raise UserError(f"{text!r} is given as both 0 and 1.")
    return atoms
