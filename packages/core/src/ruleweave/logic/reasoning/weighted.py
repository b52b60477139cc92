"""Reading a theory as weighted formulas over ground atoms."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from ruleweave.errors import suggest
from ruleweave.logic import syntax as s
from ruleweave.logic.reasoning.question import Question
from ruleweave.logic.reasoning.terms import ground_name


def weighted_question(theory: s.Theory, given: Mapping[s.Call, int], source: str) -> Question:
    """Ask about every atom. A clause with no weight defines its head, and with one implies it."""
    atoms: dict[str, None] = {}
    arities: dict[str, int] = {}

    def grounded(node: s.Node) -> s.Node:
        match node:
            case s.Call(name, ()) if name in s.TRUTHS:
                return s.TRUTHS[name]
            case s.Call(name, arguments):
                if (arity := arities.setdefault(name, len(arguments))) != len(arguments):
                    raise node.span.error(f"elsewhere, {name!r} has {arity} argument(s).")
                atoms[name := ground_name(node)] = None
                return s.Call(name, span=node.span)
            case s.Quantified():
                raise node.span.error("quantifiers are not supported without data to range over.")
            case s.Compare():
                raise node.span.error(
                    "comparisons are not supported without data, as every name is true or false. "
                    "Write an atom, such as colour(red)."
                )
        return node.map(grounded)

    statements, bodies = [], defaultdict(list)
    for statement in theory.statements:
        if statement.weight == "learn":
            raise statement.span.error("[learn] is not supported without data. Give a number.")
        formula = grounded(statement.formula)
        if isinstance(formula, s.Clause):
            if isinstance(formula.head, s.Call) and statement.weight is None:
                bodies[formula.head.name].append(formula.body)
                continue
            formula = s.Implies(formula.body, formula.head, span=formula.span)
        statements.append(replace(statement, formula=formula, weight=statement.weight or "hard"))
    facts = (each.formula for each in theory.statements if each.weight is None)
    # As in Prolog, a fact about a defined atom is one more clause, and says nothing of its bodies.
    for name in bodies.keys() & {ground_name(each) for each in facts if isinstance(each, s.Call)}:
        bodies[name].append(s.TRUE)
    for atom in given:
        if (name := ground_name(atom)) not in atoms:
            raise atom.span.error(f"the rules have no atom {name!r}.{suggest(name, atoms)}")
    return Question(
        queries=[*atoms],
        variables=[name for name in atoms if name not in bodies],
        statements=statements,
        given={ground_name(atom): truth for atom, truth in given.items()},
        definitions={name: s.Or(tuple(each)) for name, each in bodies.items()},
        source=source,
    )
