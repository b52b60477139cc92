"""Weighing soft rules against the training labels, so that a false one does no harm."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, logit

from ruleweave.graph.graph import Graph
from ruleweave.graph.predictions import Predictions, with_predictions
from ruleweave.limits import Limits
from ruleweave.logic.bindings import Bindings, Index, distinct_rows
from ruleweave.logic.fixpoint import derive
from ruleweave.logic.joins import holds, holds_or_sample, join_or_sample
from ruleweave.logic.normal import rule_scope
from ruleweave.logic.typed import Program, Rule, learned_cells
from ruleweave.logic.world import World

_SHUFFLES = 20
_SAMPLE = 50_000
_SIGNIFICANCE = 0.01
_HEAVIEST = 5.0


class Agreement(NamedTuple):
    """How often a rule holds, and how often it would with the targets shuffled among the rows.

    `distinct` counts groundings of the same nodes once, such as an edge and its reverse.
    """

    groundings: int
    satisfaction: float
    chance: float
    distinct: int | None = None

    def below(self, level: float) -> bool:
        """Tell whether the rule holds significantly less often than `level`."""
        trials = self.distinct or self.groundings
        held = round(self.satisfaction * trials)
        tail = betainc(trials - held, held + 1, 1 - level)
        return held < trials and bool(tail < _SIGNIFICANCE)

    def log_odds_ratio(self) -> float:
        """Return the weight under which independent groundings like these are likeliest."""
        prior = 0.5 / (self.groundings + 1)
        found, expected = (prior + share * (1 - 2 * prior) for share in self[1:3])
        return float(logit(found) - logit(expected))


@dataclass(frozen=True)
class Evidence:
    """What is known of one rule before it is trained with.

    Attributes:
        weight: The weight to train with, which is 0 if it is contradicted or has no groundings.
        labelled: Its record on the groundings that only involve training labels.
        contradicted_by: `labels`, or `features` for the predictions of a model that saw no edge.
    """

    weight: float
    labelled: Agreement
    contradicted_by: str | None = None


def weigh_rules(
    program: Program, graph: Graph, witness: Predictions | None, limits: Limits
) -> dict[str, Evidence]:
    """Weigh each rule about a target, given a graph that has training labels alone.

    Few labels seldom meet in one grounding. So where no validation rows can expose a false rule,
    pass `witness`, predicted from features alone: a rule that links rows must not fall below
    chance there either.
    """
    labels = derive(program, graph, limits)
    guessed = witness and labels.on(with_predictions(graph, program.schema, witness))
    return {
        rule.name: _weigh(rule, labels, guessed or None) for rule in program.rules if rule.learned
    }


def links_rows(rule: Rule) -> bool:
    """Tell whether a grounding involves the predictions of several rows."""
    return len({cell.row for cell in learned_cells(rule.formula)}) > 1


def _weigh(rule: Rule, labels: World, guessed: World | None) -> Evidence:
    cells, linking = learned_cells(rule.formula), links_rows(rule)
    labelled = _agreement(rule, labels)
    if not labelled.groundings and not len(join_or_sample(rule_scope(rule), labels)):
        return Evidence(0.0, labelled)
    # A rule about one row pushes that row all the way, so it must also hold more often than not.
    # Predicted numbers are compared loosely, so an equation that is never exact is not refuted.
    loose = any(t.kind == "number" for c in cells if (t := labels.schema.target(c.set, c.column)))
    if labelled.below(labelled.chance if linking or loose else max(labelled.chance, 0.5)):
        return Evidence(0.0, labelled, "labels")
    if guessed and linking and (found := _agreement(rule, guessed)).below(found.chance):
        return Evidence(0.0, labelled, "features")
    if isinstance(rule.weight, float):
        return Evidence(rule.weight, labelled)
    if rule.weight == "learn" and labelled.groundings:
        return Evidence(float(np.clip(labelled.log_odds_ratio(), 0, _HEAVIEST)), labelled)
    return Evidence(1.0, labelled)


def _agreement(rule: Rule, world: World) -> Agreement:
    scope, random = rule_scope(rule), np.random.default_rng(0)
    table, truth = holds_or_sample(scope, world)
    known = np.flatnonzero(~(table.blank | np.isnan(truth)))
    if not len(known):
        return Agreement(0, 1.0, 1.0)
    sample = table.take(np.sort(random.permutation(known)[:_SAMPLE]))
    shuffles = range(min(_SHUFFLES, max(_SAMPLE // len(known), 1)))
    chance = np.mean([holds(scope.body, _shuffled(world, random), sample) == 1 for _ in shuffles])
    if links_rows(rule) and truth[known].mean() < chance:
        # Frauds come in bursts, so a rule about bursts meets far more than their share of them.
        read = _rows_read(rule, world, sample)
        drawn = [holds(scope.body, _shuffled(world, random, read), sample) == 1 for _ in shuffles]
        chance = min(chance, np.mean(drawn))
    nodes = np.sort([table.values[variable][known] for variable in scope.variables], axis=0)
    distinct = len(distinct_rows([*nodes], len(known))[0])
    return Agreement(len(known), float(truth[known].mean()), float(chance), distinct)


def _rows_read(rule: Rule, world: World, table: Bindings) -> dict[tuple[str, str], Index]:
    """Return by set and target the row of each cell that groundings read outside quantifiers."""
    found: dict[tuple[str, str], list[Index]] = {}
    for cell in learned_cells(rule.formula):
        if (rows := table.values.get(cell.row)) is not None:
            found.setdefault((cell.set, cell.column), []).append(rows[rows >= 0])
    return {key: rows for key, own in found.items() if len(rows := np.concatenate(own))}


def _shuffled(
    world: World, random: np.random.Generator, among: Mapping[tuple[str, str], Index] = {}
) -> World:
    """Permute each target's labels, or draw them from the rows `among`."""
    graph = world.graph
    for target in world.schema.targets:
        column = graph.sets[target.set].columns[target.name]
        rows, labelled = np.arange(len(column)), np.flatnonzero(~column.blank)
        pool = among.get((target.set, target.name))
        rows[labelled] = (
            random.permutation(labelled) if pool is None else random.choice(pool, len(labelled))
        )
        graph = graph.with_column(target.set, target.name, column.take(rows))
    return world.on(graph)
