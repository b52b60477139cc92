"""A project on disk, and a task that needs no TensorFlow."""

import json
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

import ruleweave as rw
from ruleweave.cli import main
from ruleweave.experiment.options import TaskOptions
from ruleweave.experiment.task import Fit
from ruleweave.plugins import Component, installed

NODES = """\
id,x,colour,label,split
007,0,red,low,train
NA,1,red,low,val
=1+1,2,blue,low,test
d,8,blue,high,train
e,9,red,high,val
f,10,blue,low,test
g,7,blue,,
"""
EDGES = "source,target\n007,NA\nNA,=1+1\nd,e\ne,f\nf,g\n"
EXPERIMENT = """\
task: nearest
data:
  nodes:
    paper: {path: nodes.csv, id: id, split: split, features: [x]}
  edges:
    cites: {path: edges.csv, messages: false}
predict: [label]
model: plain
regularizer: plain
rules:
  - "same: cites(X, Y) & label(X, C) -> label(Y, C)."
"""


class Nearest:
    """Predicts, with certainty, the label of the nearest training row."""

    def __init__(self, known):
        self.known = known

    def predict_graph(self, graph):
        found = {}
        for key, (rows, features, outputs) in self.known.items():
            gaps = graph.nodes[rows].features[:, None] - np.array(features)
            found[key] = np.array(outputs, np.float32)[(gaps**2).sum(axis=2).argmin(axis=1)]
        return found

    def save(self, path):
        path.write_text(json.dumps(self.known))


@pytest.fixture
def jobs():
    """Register the task `nearest`, and collect the jobs that it is given."""
    seen = []

    def fit(job):
        seen.append(job)
        known = {}
        for target in job.program.schema.targets:
            rows = job.graph.nodes[target.set]
            column = rows.columns[target.name]
            labels = column.values[~column.blank]
            outputs = (
                labels[:, None]
                if target.kind == "number"
                else np.eye(target.width)[labels.astype(int)]
            )
            known[target.key] = target.set, rows.features[~column.blank].tolist(), outputs.tolist()
        return Fit(Nearest(known))

    task = SimpleNamespace(fit=fit, load=lambda path, _: Nearest(json.loads(path.read_text())))
    installed().register(
        Component("task", "nearest", "", task, TaskOptions),
        Component("model", "plain", "", object),
        Component("regularizer", "plain", "", object),
    )
    yield seen
    installed.cache_clear()


@pytest.fixture
def project(tmp_path, monkeypatch, jobs):
    """Write the project into the working folder, and give ways to edit it and run commands."""
    monkeypatch.chdir(tmp_path)
    for name, text in {"nodes.csv": NODES, "edges.csv": EDGES, "e.yaml": EXPERIMENT}.items():
        (tmp_path / name).write_text(text)

    def edit(name, old, new):
        text = (tmp_path / name).read_text()
        assert old in text
        (tmp_path / name).write_text(text.replace(old, new))

    def command(*words):
        return CliRunner().invoke(main, words, catch_exceptions=False)

    return SimpleNamespace(folder=tmp_path, edit=edit, command=command)


class Stated:
    """Predicts for a target T what the columns T_0, T_1... say. A Boolean needs T_1 alone."""

    def __init__(self, schema):
        self.schema = schema

    def predict_graph(self, graph):
        found = {}
        for target in self.schema.targets:
            columns = graph.sets[target.set].columns
            names = (f"{target.name}_{code}" for code in range(target.width))
            given = [columns[name].values for name in names if name in columns]
            given = [1 - given[0], *given] if len(given) < target.width else given
            found[target.key] = np.column_stack(given).astype(np.float32)
        return found

    def save(self, path):
        path.write_text(self.schema.model_dump_json())


@pytest.fixture
def run_with(project, jobs):
    """Return a way to run settings with a model that is made from the schema, and not trained."""

    def run(make, settings, out=None):
        def fit(job):
            jobs.append(job)
            return Fit(make(job.program.schema))

        def load(path, _):
            return make(rw.Schema.model_validate_json(path.read_text()))

        name = "given" + str(len([*installed().offers("task")]))
        task = SimpleNamespace(fit=fit, load=load)
        installed().register(Component("task", name, "", task, TaskOptions))
        done = rw.run({"task": name, "model": "plain", "regularizer": "plain", **settings}, out)
        assert not out or b"Not explained" not in (done.path / "report.html").read_bytes()
        return done

    return run


@pytest.fixture
def stated(run_with):
    return partial(run_with, Stated)
