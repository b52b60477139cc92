"""Outcomes with chosen predictions, and no training."""

from types import SimpleNamespace

import numpy as np
import pytest

from ruleweave.experiment.dataset import prepare
from ruleweave.experiment.experiment import Experiment
from ruleweave.experiment.outcome import Outcome
from ruleweave.experiment.task import Fit, Trial
from ruleweave.graph.column import Column
from ruleweave.graph.graph import EdgeSet, Graph, NodeSet, Split
from ruleweave.graph.hiding import for_training
from ruleweave.graph.targets import TargetOptions
from ruleweave.limits import DEFAULT_LIMITS
from ruleweave.logic.evidence import weigh_rules
from ruleweave.logic.parser import parse

SPLITS = {"T": Split.TRAIN, "v": Split.VAL, "t": Split.TEST, "-": Split.UNUSED}


def _assess(graph, predict, rules, after, before=None, strengths=(0.0, 1.0), kept=-1, **settings):
    targets = tuple(map(TargetOptions.model_validate, predict))
    choices = dict.fromkeys(("reader", "task", "model", "regularizer")) | settings
    experiment = Experiment(
        "/home/ada/x.yaml", graph, parse(rules), targets, None, DEFAULT_LIMITS, **choices
    )
    dataset = prepare(experiment)
    seen = for_training(dataset.graph, dataset.schema)
    trials = [Trial(strength, {"labels": [1.0, 0.5]}, 2, None) for strength in strengths]
    evidence = weigh_rules(dataset.program, seen, None, DEFAULT_LIMITS)

    def predict_graph(part):
        """Look each row up by its id, so that any part of the graph can be predicted."""
        return {
            t.key: after[t.key][[graph.nodes[t.set].rows[id_] for id_ in part.nodes[t.set].ids]]
            for t in dataset.schema.targets
        }

    model = SimpleNamespace(predict_graph=predict_graph)
    fit = Fit(model, before, trials, trials[kept] if trials else None, evidence)
    return Outcome.of(experiment, dataset, seen, fit)


def _chances(letters, sure):
    second = np.where([letter == "b" for letter in letters], sure, 1 - np.asarray(sure))
    return {"paper.topic": np.column_stack([1 - second, second]).astype(np.float32)}


def _chain(
    truth="aaaabbbb",
    split="TttttttT",
    before="abbabbbb",
    after="aaaaabbb",
    rules="alike: cites(X, Y) & topic(X, C) -> topic(Y, C).",
    sure=0.9,
    classes=("a", "b"),
    ids=None,
    **settings,
):
    size = len(truth)
    columns = {
        "topic": Column("class", [float(letter == "b") for letter in truth], classes),
        "year": Column("number", [*range(size - 1), np.nan]),
    }
    papers = NodeSet(
        ids or [f"p{row}" for row in range(size)], columns=columns, split=[SPLITS[s] for s in split]
    )
    cites = EdgeSet("paper", "paper", np.arange(size - 1), np.arange(1, size))
    graph = Graph({"paper": papers}, {"cites": cites})
    predict = [{"name": "topic", "values": classes}]
    baseline = before and _chances(before, 0.9)
    return _assess(graph, predict, rules, _chances(after, sure), baseline, **settings)


def _table(rules="", **targets):
    """Each target is its column, then its predictions with and without rules. Two rows train."""
    size = len(next(iter(targets.values()))[0])
    columns = {name: column for name, (column, _, _) in targets.items()}
    columns["x"] = Column("number", np.arange(size))
    rows = NodeSet(
        range(size), columns=columns, split=[Split.TRAIN] * 2 + [Split.TEST] * (size - 2)
    )
    predict = [
        {"name": name, "values": c.labels} if c.kind == "class" else {"name": name, "type": c.kind}
        for name, (c, _, _) in targets.items()
    ]
    after, before = (
        {f"row.{name}": np.float32(each[at]).reshape(size, -1) for name, each in targets.items()}
        for at in (1, 2)
    )
    return _assess(Graph({"row": rows}), predict, rules, after, before)


@pytest.fixture
def assess():
    return _assess


@pytest.fixture
def chain():
    """Papers in a line, each citing the next, with a letter for each one's topic and split."""
    return _chain


@pytest.fixture
def table():
    return _table
