"""The groundings of a hard rule, and naming them in the user's own ids."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ruleweave.errors import UserError, listing
from ruleweave.logic import syntax as s
from ruleweave.logic.bindings import Bindings
from ruleweave.logic.joins import join
from ruleweave.logic.normal import rule_scope
from ruleweave.logic.typed import Ranging, Rule
from ruleweave.logic.world import World

_MOST_CASES = 8


@dataclass(frozen=True, eq=False)
class Grounded:
    """A rule, with a row of `table` for each tuple of nodes that meets its observed conditions."""

    rule: Rule
    scope: s.Quantified
    table: Bindings
    world: World

    @classmethod
    def of(cls, rule: Rule, world: World) -> Self:
        table = join(scope := rule_scope(rule), world)
        return cls(rule, scope, table.take(np.flatnonzero(~table.blank)), world)

    def ids(self, grounding: int) -> dict[str, str]:
        """Return the user's id for each variable."""
        nodes = self.world.graph.nodes
        return {
            variable.spelling: nodes[variable.set or ""].ids[self.table.values[variable][grounding]]
            for variable in self.scope.variables
            if isinstance(variable, Ranging)
        }


Case = tuple[Grounded, int]
"""One grounding of one rule."""


def case_error(complaint: str, cases: Iterable[Case], advice: str) -> UserError:
    """Return an error at the first rule, that lists each rule's groundings under `complaint`.

    The names of the rules take the place of `{rules}` there.
    """
    by_rule: dict[Grounded, dict[int, None]] = {}
    for grounded, grounding in cases:
        by_rule.setdefault(grounded, {})[grounding] = None
    names = listing(each.rule.name for each in by_rule)
    lines = [complaint.replace("{rules}", f"hard rule{'s' * (len(by_rule) > 1)} {names}")]
    for grounded, groundings in by_rule.items():
        shown = "; ".join(spelled(grounded.ids(each)) for each in [*groundings][:_MOST_CASES])
        more = len(groundings) - _MOST_CASES
        lines.append(f"  {grounded.rule.name} at {shown}{f'; and {more:,} more' * (more > 0)}")
    return next(iter(by_rule)).rule.span.error("\n".join([*lines, advice]))


def conflict(cases: Iterable[Case]) -> UserError:
    """Return the error for groundings that cannot all hold."""
    return case_error(
        "no predictions can satisfy the {rules}. These groundings conflict:",
        cases,
        "Correct those rows, narrow a rule, or give it a weight in place of [hard].",
    )


def spelled(ids: dict[str, str]) -> str:
    return ", ".join(f"{name}={id_}" for name, id_ in ids.items()) or "the data as a whole"
