"""Applying weighted clauses with variables to facts, by restating them as a ProbLog program.

A clause of weight w whose body is known makes its head true with probability 1 - exp(-w), once,
however many ways the body holds. What it predicts feeds no other clause.
"""

import logging
import math
from dataclasses import replace

from ruleweave.errors import suggest
from ruleweave.logic import syntax as s
from ruleweave.logic.reasoning.problog import BUILT_IN, Predicate, is_request, predicate
from ruleweave.logic.reasoning.terms import number_term
from ruleweave.logic.source import Span


def has_confidences(theory: s.Theory) -> bool:
    """Tell whether a theory is facts and clauses, of which one has a weight and variables."""
    weighted = (each for each in theory.statements if isinstance(each.weight, float))
    return any(each.formula.free_variables for each in weighted) and all(
        isinstance(_parts(each)[0], s.Call) and each.weight != "learn" for each in theory.statements
    )


def as_program(theory: s.Theory) -> s.Theory:
    """Return the program. With no query, it asks about the heads of the weighted clauses."""
    formulas: list[tuple[s.Node, Span]] = []
    atoms: dict[Predicate, s.Call] = {}
    defined, predicted, asks = set[Predicate](), set[Predicate](), False
    for number, statement in enumerate(theory.statements):
        (head, body), span = _parts(statement), statement.span
        assert isinstance(head, s.Call)
        if is_request(head):
            formulas.append((statement.formula, span))
            asks |= head.name == "query"
            continue
        for atom in (head, *s.atoms(body)):
            if isinstance(atom, s.Call) and predicate(atom) not in BUILT_IN:
                atoms.setdefault(predicate(atom), atom)
        if isinstance(statement.weight, float):
            fires = replace(head, name=f" clause {number}")
            chance = s.Chance(number_term(repr(-math.expm1(-statement.weight))), head)
            formulas += (s.Clause(fires, _known(body)), span), (s.Clause(chance, fires), span)
            predicted.add(predicate(head))
        else:
            formulas.append((s.Clause(_known(head), _known(body)), span))
            defined.add(predicate(head))
    if not defined:
        variables = (each for rule in theory.statements for each in rule.formula.free_variables)
        raise next(variables).span.error(
            "variables are not supported without facts to range over. Give some with --facts "
            "or --given, or write out each ground atom."
        )
    for (name, arity), atom in atoms.items():
        blanks = tuple(s.Variable(f"_#{at}", span=atom.span) for at in range(arity))
        every = replace(atom, arguments=blanks)
        formulas.append((s.Clause(every, _known(every)), atom.span))
        if (name, arity) not in defined:
            if (name, arity) not in predicted:
                _check_absent(atom, defined | predicted)
            formulas.append((s.Clause(_known(every), s.Call("fail")), atom.span))
        if not asks and (name, arity) in predicted:
            formulas.append((s.Call("query", (every,)), atom.span))
    return s.Theory(tuple(s.Statement(formula, span=span) for formula, span in formulas))


def _check_absent(atom: s.Call, present: set[Predicate]) -> None:
    """Let rules be about more relations than these facts have, but say that they are."""
    arities = dict(sorted(present))
    if atom.name in arities:
        raise atom.span.error(
            f"{atom.name!r} takes {arities[atom.name]} argument(s), not {len(atom.arguments)}."
        )
    logging.getLogger("ruleweave").warning(
        f"{atom.name!r} has no facts, so it is empty.{suggest(atom.name, arities)}"
    )


def _parts(statement: s.Statement) -> tuple[s.Node, s.Node]:
    if isinstance(formula := statement.formula, s.Clause | s.Implies):
        return formula.head, formula.body
    return formula, s.TRUE


def _known(node: s.Node) -> s.Node:
    """Make a formula read only what facts and unweighted clauses give."""
    # The names in a file of facts have no space round them, so none is taken for one of these.
    if isinstance(node, s.Call):
        return node if predicate(node) in BUILT_IN else replace(node, name=f"{node.name} ")
    return node if isinstance(node, s.Compare) else node.map(_known)
