"""The groundings for and against a prediction, found by trying other answers in its place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ruleweave.errors import UserError
from ruleweave.explain.subject import Subject
from ruleweave.explain.vicinity import vicinity
from ruleweave.graph.graph import Graph
from ruleweave.graph.predictions import Predictions, with_predictions
from ruleweave.limits import Limits
from ruleweave.logic import syntax as s
from ruleweave.logic.bindings import Bindings
from ruleweave.logic.fixpoint import derive
from ruleweave.logic.joins import holds
from ruleweave.logic.typed import Cell, Program, Rule, learned_cells
from ruleweave.logic.world import World
from ruleweave.repair.cells import listed_rows
from ruleweave.repair.groundings import Grounded
from ruleweave.repair.reading import highest, lacking, narrowed

_MOST_CASES = 5
_MOST_RIVALS = 20


@dataclass(frozen=True)
class Ground:
    """A grounding, by the id of each variable, and the likeliest `rival` that would turn it."""

    ids: Mapping[str, str]
    rival: str | float


@dataclass(frozen=True)
class Side:
    """A `count` of groundings, and the first few."""

    count: int = 0
    groundings: Sequence[Ground] = ()


@dataclass(frozen=True)
class RuleGrounds:
    """What one rule says of a prediction.

    Attributes:
        supporting: The groundings that hold, and would fail under another answer.
        opposing: Those that fail, and would hold under another.
        unexamined: Why the rule could not be tried, if it could not.
    """

    name: str
    text: str
    weight: s.Weight
    supporting: Side = Side()
    opposing: Side = Side()
    unexamined: str | None = None


def grounds(
    subject: Subject, graph: Graph, program: Program, predictions: Predictions, limits: Limits
) -> list[RuleGrounds]:
    """Return the rules that bear on a prediction, with every other prediction held as it is."""
    target, found = subject.target, []
    rules = [r for r in program.rules if any(_is_of(c, subject) for c in learned_cells(r.formula))]
    gaps = {rule.name: lacking(rule, program, graph) for rule in rules}
    graph = with_predictions(graph, program.schema, predictions)
    answer = graph.column(target.set, target.name).values[subject.row]
    tried = narrowed(program, [rule for rule in rules if not gaps[rule.name]])
    part, kept = vicinity(subject, graph, program, tried.rules)
    graph, own = part, (listed_rows(graph, target.set) == subject.row)[kept]
    world, column = derive(tried, graph, limits), graph.column(target.set, target.name)
    rivals = {}
    for rival in _rivals(subject, predictions, answer):
        other = replace(column, values=np.where(own, rival, column.values))
        rivals[subject.spelled(rival)] = world.on(graph.with_column(target.set, target.name, other))
    for rule in rules:
        record = RuleGrounds(rule.name, f"{rule.span.text}.", rule.weight)
        if gaps[rule.name]:
            found.append(replace(record, unexamined=f"the data lacks {gaps[rule.name]}"))
            continue
        try:
            supporting, opposing = _sides(rule, subject, own, world, rivals)
        except UserError as error:
            found.append(replace(record, unexamined=str(error).splitlines()[0].partition(": ")[2]))
            continue
        if supporting.count or opposing.count:
            found.append(replace(record, supporting=supporting, opposing=opposing))
    return found


def _rivals(subject: Subject, predictions: Predictions, answer: float) -> list[float]:
    """Return other classes, the likeliest first, or numbers a spread to either side."""
    target, predicted = subject.target, predictions[subject.target.key][subject.row]
    if target.kind == "number":
        own = [] if np.float32(answer) == predicted[0] else [float(str(predicted[0]))]
        return [*own, answer - target.spread, answer + target.spread]
    return [c for c in np.argsort(-predicted, kind="stable").tolist() if c != answer][:_MOST_RIVALS]


def _sides(
    rule: Rule,
    subject: Subject,
    own: NDArray[np.bool_],
    world: World,
    rivals: Mapping[str | float, World],
) -> tuple[Side, Side]:
    def is_subject(node: s.Node, table: Bindings) -> NDArray[np.float64] | None:
        if isinstance(node, Cell) and _is_of(node, subject):
            return np.append(own, False)[world.rows(node.row, table)].astype(np.float64)
        return None

    whole = Grounded.of(rule, world)
    body, reads = whole.scope.body, highest([whole.scope.body], is_subject, world, whole.table)
    near = replace(whole, table=whole.table.take(np.flatnonzero(reads > 0)))
    if not (len(near.table) and rivals):
        return Side(), Side()
    truth = holds(body, world, near.table)
    turned = np.array([holds(body, each, near.table) == 1 - truth for each in rivals.values()])

    def side(wanted: int) -> Side:
        rows = np.flatnonzero((truth == wanted) & turned.any(axis=0))
        first = turned[:, rows].argmax(axis=0)
        shown = np.argsort(first, kind="stable")[:_MOST_CASES]
        return Side(len(rows), [Ground(near.ids(rows[n]), [*rivals][first[n]]) for n in shown])

    return side(1), side(0)


def _is_of(cell: Cell, subject: Subject) -> bool:
    return (cell.set, cell.column) == (subject.target.set, subject.target.name)
