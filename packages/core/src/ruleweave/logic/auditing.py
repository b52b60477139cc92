"""The Boolean audit: which groundings of each rule hold in a graph."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruleweave.display import shown_as
from ruleweave.graph.graph import Graph
from ruleweave.graph.schema import Schema
from ruleweave.limits import DEFAULT_LIMITS, Limits
from ruleweave.logic.checking import typecheck
from ruleweave.logic.fixpoint import derive
from ruleweave.logic.joins import holds, holds_or_sample, join
from ruleweave.logic.normal import rule_scope
from ruleweave.logic.parser import parse
from ruleweave.logic.syntax import Theory
from ruleweave.logic.typed import Program, Ranging, Rule
from ruleweave.logic.world import World


@dataclass(frozen=True, eq=False)
class RuleAudit:
    """One rule's groundings: the tuples of nodes that meet its observed conditions.

    Attributes:
        nodes: For each of the rule's node variables, its row in each grounding.
        holds: Whether each grounding satisfies the rule.
        skipped: How many more groundings read a blank cell.
        sampled_from: About how many groundings there are, if these are a sample of them.
    """

    rule: Rule = field(repr=False)
    graph: Graph = field(repr=False)
    nodes: Mapping[Ranging, NDArray[np.int32]] = field(repr=False)
    holds: NDArray[np.bool_] = field(repr=False)
    skipped: int
    sampled_from: int | None = None

    def __repr__(self) -> str:
        return f"RuleAudit({', '.join(f'{k}={v!r}' for k, v in self.summary().items())})"

    @property
    def groundings(self) -> int:
        return len(self.holds)

    @property
    def violations(self) -> int:
        return int((~self.holds).sum())

    @property
    def satisfaction(self) -> float:
        """The share of groundings that hold, which is 1 if there are none."""
        return float(self.holds.mean()) if self.groundings else 1.0

    def examples(self, most: int = 5) -> list[dict[str, str]]:
        """Return the first violations, each as the user's id for each variable."""
        return [self.ids(grounding) for grounding in np.flatnonzero(~self.holds)[:most]]

    def ids(self, grounding: int) -> dict[str, str]:
        return {
            variable.spelling: self.graph.nodes[variable.set or ""].ids[rows[grounding]]
            for variable, rows in self.nodes.items()
        }

    def cases(self, most: int = 5) -> str:
        """Return the first violations as text, such as `X=7, Y=12; X=9, Y=3`."""
        spelled = (", ".join(f"{k}={v}" for k, v in ids.items()) for ids in self.examples(most))
        return "; ".join(each or "the data as a whole" for each in spelled)

    def summary(self) -> dict[str, Any]:
        """Return the rule's entry in `metrics.json`."""
        return {
            "groundings": self.groundings,
            "satisfaction": self.satisfaction,
            "violations": self.violations,
            "skipped": self.skipped,
            "weight": self.rule.weight,
        } | ({"sampled_from": self.sampled_from} if self.sampled_from else {})


class Audit(dict[str, RuleAudit]):
    """Each rule's findings, by its name."""

    _repr_html_ = shown_as("audit")


def audit(
    rules: str | Theory | Program,
    graph: Graph,
    limits: Limits = DEFAULT_LIMITS,
    sample: bool = False,
) -> Audit:
    """Check a graph against rules, and return each rule's findings by its name.

    A rule with more than `limits.groundings` is refused. With `sample`, one that is not hard is
    checked on a uniform sample.
    """
    if not isinstance(rules, Program):
        theory = parse(rules, limits) if isinstance(rules, str) else rules
        rules = typecheck(theory, Schema.of(graph), limits)
    world = derive(rules, graph, limits)
    return Audit({rule.name: _audit_rule(rule, world, sample) for rule in rules.rules})


def _audit_rule(rule: Rule, world: World, sample: bool) -> RuleAudit:
    scope = rule_scope(rule)
    if sample and rule.weight != "hard":
        table, truth = holds_or_sample(scope, world)
    else:
        truth = holds(scope.body, world, table := join(scope, world))
    known = ~(table.blank | np.isnan(truth))
    variables = (each for each in scope.variables if isinstance(each, Ranging))
    nodes = {each: table.values[each][known].astype(np.int32) for each in variables}
    skipped, whole = int((~known).sum()), table.sampled_from(int(known.sum()))
    return RuleAudit(rule, world.graph, nodes, truth[known] == 1, skipped, whole)
