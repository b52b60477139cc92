"""Checking a theory against a schema, which gives a program that can be grounded."""

from ruleweave.graph.schema import Schema
from ruleweave.limits import DEFAULT_LIMITS, Limits
from ruleweave.logic import syntax as s
from ruleweave.logic.derived import Definitions
from ruleweave.logic.nesting import deep_recursion
from ruleweave.logic.normal import scope, simplify
from ruleweave.logic.ranges import Ranges
from ruleweave.logic.resolve import Resolver
from ruleweave.logic.symbols import Symbol, Symbols
from ruleweave.logic.typed import Definition, Program, Related, Rule, learned_cells


@deep_recursion()
def typecheck(theory: s.Theory, schema: Schema, limits: Limits = DEFAULT_LIMITS) -> Program:
    """Resolve every name in `theory`. A constraint with no name is `rule_N`, by its position.

    Raises:
        UserError: For an unknown predicate or constant, a wrong arity, or a clash of types.
    """
    symbols = Symbols(schema)
    definitions = Definitions(theory, symbols, limits)
    recursive: dict[str, Symbol | None] = dict.fromkeys(definitions.recursive)

    def typed(formula: s.Node) -> s.Node:
        return simplify(Resolver(Ranges(formula, symbols, recursive)).formula(formula))

    strata = []
    for names in definitions.strata:
        written = [clause for name in names for clause in definitions.clauses[name]]
        clauses = [(head, definitions.expand(body)) for head, body in written]
        _find_signatures(clauses, symbols, recursive)
        strata.append(tuple(_definition(typed(s.Clause(*each)), names) for each in clauses))
    for body in definitions.unused:
        typed(definitions.expand(body))

    rules: dict[str, Rule] = {}
    for number, (statement, formula) in enumerate(definitions.constraints, start=1):
        name = statement.name or f"rule_{number}"
        if name in rules:
            raise statement.span.error(f"there is already a rule named {name!r}.")
        try:
            formula = typed(definitions.expand(formula))
        except RecursionError:
            raise statement.span.error("this rule is nested too deeply for Python.") from None
        if formula in (s.TRUE, s.FALSE):
            raise statement.span.error("this rule does not depend on the data.")
        rules[name] = Rule(name, statement.weight or 1.0, formula, statement.span)
    signatures = {name: symbol.keys for name, symbol in recursive.items() if symbol}
    return Program(schema, tuple(rules.values()), tuple(strata), signatures)


def _find_signatures(
    clauses: list[tuple[s.Call, s.Node]], symbols: Symbols, recursive: dict[str, Symbol | None]
) -> None:
    """Take the types of recursive predicates from the clauses whose bodies settle them."""
    untyped: list[tuple[s.Call, s.Node]] = []
    while untyped != (untyped := [each for each in clauses if not recursive[each[0].name]]):
        for head, body in untyped:
            known = Ranges(body, symbols, recursive).known
            found = [
                known.get(a.name) if isinstance(a, s.Variable) else None for a in head.arguments
            ]
            keys = tuple(each.set for each in found if each and each.set and each.is_node)
            if found and len(keys) == len(found) and not recursive[head.name]:
                recursive[head.name] = Symbol(head.name, None, keys)
    for _, body in untyped:
        # A misspelt atom is the likelier cause.
        ranges = Ranges(body, symbols, recursive)
        for atom in s.atoms(body):
            if isinstance(atom, s.Call) and atom.name not in recursive:
                ranges.symbol(atom, as_atom=True)
    if untyped:
        head, _ = untyped[0]
        raise head.span.error(
            f"{head.name!r} is recursive, so its arguments must be nodes, and one of its "
            "clauses must give them all from the data."
        )


def _definition(clause: s.Node, stratum: list[str]) -> Definition:
    assert isinstance(clause, s.Clause)
    assert isinstance(clause.head, Related)
    if cells := learned_cells(clause.body):
        raise cells[0].span.error(
            f"{clause.head.relation!r} is recursive, so it cannot use the target "
            f"{cells[0].column!r}."
        )
    _refuse_negation(clause.body, stratum)
    variables = clause.free_variables
    whole = s.Quantified("exists", variables, clause.body, span=clause.head.span)
    return Definition(clause.head, scope(whole))


def _refuse_negation(node: s.Node, stratum: list[str], positive: bool = True) -> None:
    if isinstance(node, Related) and node.relation in stratum and not positive:
        raise node.span.error(
            f"{node.relation!r} depends on its own negation or count here, so it has no least "
            "fixpoint. Recursion may pass through '&', '|' and 'exists' only."
        )
    existential = isinstance(node, s.Quantified) and node.quantifier == "exists"
    positive &= existential or isinstance(node, s.And | s.Or)
    for child in node.children():
        _refuse_negation(child, stratum, positive)
