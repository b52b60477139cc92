"""How long does exact repair take on 100,000 rows?"""

import re
import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks import tables
from ruleweave import Column, EdgeSet, Graph, NodeSet, Schema, UserError, logic
from ruleweave.graph.predictions import Predictions, changed, with_predictions
from ruleweave.repair.guarantee import repair

ROWS, EDGES = 100_000, 300_000


class Case(NamedTuple):
    """Rules, and for each target a class for every row that satisfies them."""

    rules: str
    truth: dict[str, np.ndarray]
    links: np.ndarray = np.zeros((2, 0), int)


def main(arguments: Namespace) -> None:
    title = f"Exact repair of {ROWS:,} rows, with grounding"
    tables.header(title, "Hard rules", "Wrong predictions", "Violations", "Changed", "Seconds")
    for name, make in CASES.items():
        for wrong in (0.05, 0.3) if re.search(arguments.only, name) else ():
            random = np.random.default_rng(0)
            tables.row(name, f"{wrong:.0%}", *_measure(make(random), wrong, random))


def _hierarchy(fine: int, coarse: int, random: np.random.Generator) -> Case:
    rules = (f"[hard]: kind(X, {n}) -> family(X, {n % coarse})." for n in range(fine))
    kinds = random.integers(fine, size=ROWS)
    return Case("\n".join(rules), {"kind": kinds, "family": kinds % coarse})


def _linked(
    rule: str, classes: int, fits: Callable[..., np.ndarray], random: np.random.Generator
) -> Case:
    """Link random pairs of rows whose classes fit the rule."""
    kinds, pairs = random.integers(classes, size=ROWS), random.integers(ROWS, size=(2, 10 * EDGES))
    pairs = pairs[:, fits(*kinds[pairs]) & (pairs[0] != pairs[1])][:, :EDGES]
    return Case(f"[hard]: {rule}.", {"kind": kinds}, pairs)


def _one_each(random: np.random.Generator) -> Case:
    rows = np.arange(ROWS)
    rule = "[hard]: link(_, G) -> exactly 1 X: link(X, G) & kind(X, 1)."
    return Case(rule, {"kind": (rows % 20 == 3).astype(int)}, np.array([rows, rows // 20 * 20]))


CASES = {
    "Hierarchy, 20 classes under 5": partial(_hierarchy, 20, 5),
    "Hierarchy, 100 classes under 20": partial(_hierarchy, 100, 20),
    "Linked rows share one of 7 classes": partial(
        _linked, "link(X, Y) & kind(X, C) -> kind(Y, C)", 7, np.equal
    ),
    "A flag passes along links": partial(
        _linked, "link(X, Y) & kind(X, 1) -> kind(Y, 1)", 2, np.less_equal
    ),
    "Linked rows differ, of 7 classes": partial(
        _linked, "link(X, Y) -> kind(X) != kind(Y)", 7, np.not_equal
    ),
    "Exactly one in each group of 20": _one_each,
}


def _measure(case: Case, wrong: float, random: np.random.Generator) -> list[str]:
    columns, predictions = {}, {}
    for name, truth in case.truth.items():
        classes = truth.max() + 1
        columns[name] = Column("class", truth, tuple(map(str, range(classes))))
        predictions[f"row.{name}"] = _noisy(truth, classes, wrong, random)
    rows = NodeSet(np.arange(ROWS), columns=columns)
    graph = Graph({"row": rows}, {"link": EdgeSet("row", "row", *case.links)})
    schema = Schema.of(graph, [*columns])
    program = logic.typecheck(logic.parse(case.rules), schema)

    def violations(answers: Predictions) -> int:
        audits = logic.audit(program, with_predictions(graph, schema, answers))
        return sum(each.violations for each in audits.values())

    before, start = f"{violations(predictions):,}", time.perf_counter()
    try:
        repaired = repair(program, graph, predictions)
    except UserError:
        return [before, "refused", f"{time.perf_counter() - start:.1f}"]
    seconds = time.perf_counter() - start
    assert not violations(repaired)
    count = sum(changed(target, repaired).sum() for target in schema.targets)
    return [before, f"{count:,}", f"{seconds:.1f}"]


def _noisy(
    truth: np.ndarray, classes: int, wrong: float, random: np.random.Generator
) -> np.ndarray:
    """Return a softmax of Gaussian scores, with the truth ahead in all but a share of the rows."""
    scores, rows = random.normal(size=(ROWS, classes)), np.arange(ROWS)
    own = scores[rows, truth].copy()
    scores[rows, truth] = -np.inf
    lead = np.quantile(scores.max(axis=1) - own, 1 - wrong)
    scores[rows, truth] = own + lead
    chances = np.exp(lead * scores)
    return (chances / chances.sum(axis=1, keepdims=True)).astype(np.float32)
