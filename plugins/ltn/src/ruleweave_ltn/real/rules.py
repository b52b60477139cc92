"""From text to the formulas that `RealLogic` evaluates."""

import warnings
from typing import NamedTuple

from ruleweave import Limits, UserError
from ruleweave.logic import parse
from ruleweave.logic import syntax as s
from ruleweave_ltn.real.analysis import one_sided, with_guards
from ruleweave_ltn.real.resolve import Resolver
from ruleweave_ltn.real.symbols import Symbols


class Axiom(NamedTuple):
    formula: s.Node
    weight: float


def read_axioms(rules: str, symbols: Symbols, limits: Limits) -> dict[str, Axiom]:
    """Return each statement, closed by "for all". One with no name is `rule_N`, by its position."""
    resolver, found = Resolver(symbols), {}
    for number, statement in enumerate(parse(rules, limits).statements, 1):
        name, weight = statement.name or f"rule_{number}", statement.weight or 1.0
        if name in found:
            raise statement.span.error(f"there is already a rule named {name!r}.")
        if isinstance(weight, str):
            raise statement.span.error(
                f"[{weight}] needs labelled rows, and so `ruleweave run`. Here, give a number."
            )
        found[name] = Axiom(with_guards(resolver.closed(statement.formula), symbols), weight)
    if not found:
        raise UserError("there are no rules. Write at least one statement.")
    for name, truth in one_sided([each.formula for each in found.values()], symbols).items():
        always, needed = ("true", "negative") if truth else ("false", "positive")
        warnings.warn(
            f"the rules are best met by making {name!r} always {always}. Add {needed} examples, "
            f"or close the world, as in `{name}(X) <-> known(X)`.",
            stacklevel=3,
        )
    return found


def read_query(text: str, symbols: Symbols, limits: Limits) -> s.Node:
    """Return one formula, with its free variables left free."""
    if len(statements := parse(text, limits).statements) != 1:
        raise UserError(f"a query is one formula, but this has {len(statements)}.")
    return with_guards(Resolver(symbols).open(statements[0].formula), symbols)
