"""Repairing a model's predictions, and finding out before training whether that can be done."""

from collections.abc import Sequence
from contextlib import suppress
from time import monotonic

import numpy as np
from numpy.typing import NDArray

from ruleweave.errors import UserError
from ruleweave.graph.graph import Graph
from ruleweave.graph.predictions import Predictions, Repaired, unrepaired
from ruleweave.graph.schema import Target
from ruleweave.limits import DEFAULT_LIMITS, Limits
from ruleweave.logic.auditing import audit
from ruleweave.logic.fixpoint import derive
from ruleweave.logic.typed import Program, Rule, learned_cells
from ruleweave.names import name_key
from ruleweave.repair.bounds import clipped, comparisons, reads_numbers
from ruleweave.repair.conflicts import narrowest
from ruleweave.repair.encoding import Encoded
from ruleweave.repair.groundings import Grounded, case_error, conflict
from ruleweave.repair.problem import Infeasible, OutOfTime, Problem
from ruleweave.repair.reading import lacking, narrowed, observed, target_of
from ruleweave.repair.search import optimise
from ruleweave.repair.timing import refuse_hindsight

_FORESIGHT = 3
"""Seconds to look for a conflict before training."""
_DIAGNOSIS = 10
"""Seconds to narrow a conflict."""


class TooHard(UserError):
    """Exact repair passed `limits.repair_seconds`."""


def hard_rules(program: Program) -> list[Rule]:
    """Return the hard rules that say something about a target."""
    return [rule for rule in program.rules if rule.weight == "hard" and rule.learned]


def guaranteed(program: Program) -> set[Target]:
    """Return the targets that hard rules read."""
    cells = (cell for rule in hard_rules(program) for cell in learned_cells(rule.formula))
    return {target_of(cell, program.schema) for cell in cells}


def repair(
    program: Program, graph: Graph, predictions: Predictions, limits: Limits = DEFAULT_LIMITS
) -> Predictions:
    """Return the most probable answers that satisfy every hard rule. No label is read.

    Raises:
        UserError: If there are none, or if they are not found within the limits.
    """
    if not (rules := hard_rules(program)):
        return predictions
    for rule in rules:
        if missing := lacking(rule, program, graph):
            raise rule.span.error(f"the hard rule {rule.name!r} needs {missing} in the data.")
    world = derive(narrowed(program, rules), graph, limits)
    grounded = [Grounded.of(rule, world) for rule in rules]
    for each in grounded:
        refuse_hindsight(each)
    numeric = [each for each in grounded if reads_numbers(each.rule, program.schema)]
    answers = {target.key: unrepaired(target, predictions) for target in guaranteed(program)}
    answers |= clipped(numeric, predictions)
    if discrete := [each for each in grounded if each not in numeric]:
        answers |= _most_probable(discrete, predictions, limits.repair_seconds)
    return Repaired(predictions, answers)


def check_rules(program: Program, graph: Graph) -> None:
    """Refuse a hard rule that no repair could guarantee, whatever the rows."""
    for rule in hard_rules(program):
        if reads_numbers(rule, program.schema):
            list(comparisons(rule, program.schema))
        for name, column in observed(rule, program):
            if column and name_key(column) in map(name_key, graph.sets[name].train_only):
                raise rule.span.error(
                    f"the hard rule {rule.name!r} cannot be guaranteed, as {column!r} is "
                    "`train_only` and so unknown when predicting. Give the rule a weight."
                )


def check_data(program: Program, graph: Graph, limits: Limits) -> None:
    """Refuse data that breaks a hard rule about observed columns that it has."""
    hard = (rule for rule in program.rules if rule.weight == "hard" and not rule.learned)
    rules = [rule for rule in hard if not lacking(rule, program, graph)]
    for found in audit(narrowed(program, rules), graph, limits).values():
        if found.violations:
            raise found.rule.span.error(
                f"the data breaks the hard rule {found.rule.name!r} in {found.violations:,} "
                f"grounding(s), whatever is predicted: {found.cases()}."
            )


def check_satisfiable(program: Program, graph: Graph, limits: Limits) -> None:
    """Refuse rules that no predictions can satisfy, if a short search shows it."""
    guesses = {
        target.key: np.ones((len(graph.sets[target.set]), target.width), np.float32)
        for target in guaranteed(program)
    }
    brief = limits.model_copy(update={"repair_seconds": min(limits.repair_seconds, _FORESIGHT)})
    with suppress(TooHard):
        repair(program, graph, guesses, brief)


def _most_probable(
    rules: Sequence[Grounded], predictions: Predictions, seconds: float
) -> dict[str, NDArray[np.float64]]:
    encoded = Encoded.of(rules, predictions)
    try:
        return encoded.cells.answers(optimise(encoded.problem, monotonic() + seconds))
    except Infeasible as stuck:
        raise _conflict(encoded, stuck.part, predictions) from None
    except OutOfTime as stuck:
        cells = len(np.unique(stuck.part.cell[stuck.part.indicators]))
        error = case_error(
            f"exact repair for the {{rules}} passed its limit of {seconds:,} s, "
            f"at {cells:,} predictions that these groundings link:",
            encoded.cases(stuck.part),
            "Narrow a rule, give it a weight in place of [hard], or raise `limits.repair_seconds`.",
        )
        raise TooHard(str(error)) from None


def _conflict(encoded: Encoded, part: Problem, predictions: Predictions) -> UserError:
    """Merged cells hide the groundings that made them equal, so look again without merging."""
    deadline, flat = monotonic() + _DIAGNOSIS, {k: np.ones_like(v) for k, v in predictions.items()}
    with suppress(UserError, OutOfTime):
        try:
            optimise((apart := Encoded.of(encoded.rules, flat, merge=False)).problem, deadline)
        except Infeasible as stuck:
            encoded, part = apart, stuck.part
    return conflict(encoded.cases(narrowest(part, deadline)))
