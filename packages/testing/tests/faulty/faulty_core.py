"""Components that need no Keras, each with one fault."""

from itertools import count
from types import SimpleNamespace

import click
import numpy as np
import pandas as pd

from ruleweave import Check, Graph, NodeSet, as_column
from ruleweave.energy import enumerate_states
from ruleweave.experiment.resolved import provenance
from ruleweave.experiment.task import Fit
from ruleweave.experiment.validation import chosen
from ruleweave.logic import Answer, Semantics
from ruleweave.problems import Found

_calls = count(1)

undescribed = click.Command("undescribed")
helpless = click.Command("helpless", help="It has no --help.", add_help_option=False)


def deaf_method(question, limits):
    found = enumerate_states(question)
    return Answer(found.marginals, found.best)


def sound_solver(problem, search):
    yield Found(np.arange(len(problem)))


def homecoming_solver(problem, search):
    yield Found([*range(len(problem)), 0])


def silent_solver(problem, search):
    yield from ()


def boastful_solver(problem, search):
    yield Found(np.arange(len(problem)), "optimal")


def scaling_solver(problem, search):
    problem.coordinates[:] /= 2
    yield from sound_solver(problem, search)


def unlinking_solver(problem, search):
    problem.graph.adjacency.neighbours[:] = 0
    yield Found(np.zeros(problem.graph.nodes, bool))


def read_a_dict(options):
    return {"row": [1, 2]}


def read_twins(options):
    return Graph({"row": NodeSet(["a", "a"])})


def read_a_counter(options):
    return Graph({"row": NodeSet(["a"], columns={"call": as_column([next(_calls) + 0.5])})})


def read_unguarded(options):
    return Graph({"row": NodeSet(options.path.read_text().split())})


class Godel(Semantics):
    def conjunction(self, a, b):
        return self.ops.minimum(a, b)


class Averaging(Semantics):
    def conjunction(self, a, b):
        return (a + b) / 2


class EmptyGroupsForgotten(Godel):
    def exists(self, values, groups):
        return self.ops.segment_max(values, groups.ids, groups.count)


class CountingAsExists(Godel):
    def between(self, values, groups, least, most):
        return self.exists(values, groups)


class Unclipped(Semantics):
    def conjunction(self, a, b):
        return a + b - 1


class Wavy(Semantics):
    def conjunction(self, a, b):
        return a * b * (2 * a - 1) ** 2


class Rewarding(Godel):
    def penalty(self, truth):
        return truth


class FalselyExact(Godel):
    exact = True


class OnNumPy(Semantics):
    def conjunction(self, a, b):
        return np.minimum(a, b)


class Rooted(Semantics):
    def conjunction(self, a, b):
        return self.ops.sqrt(a * b)


class Chain:
    variables = ("a", "b", "c")

    def energy(self, states):
        return 2.0 * (states[:, 1:] != states[:, :-1]).sum(axis=1) - states[:, 0]

    def marginals(self, given):
        return enumerate_states(self, given).marginals

    def best(self, given):
        return enumerate_states(self, given).best


class Namesakes(Chain):
    variables = ("a", "a", "c")


class NotANumber(Chain):
    def energy(self, states):
        return np.where(states[:, 0], np.nan, 0.0)


class Centred(Chain):
    def energy(self, states):
        return super().energy(states) - super().energy(states).mean()


class Spins(Chain):
    def energy(self, states):
        states[states == 0] = -1
        return super().energy(states)


class Deaf(Chain):
    def marginals(self, given):
        return super().marginals({}) | given

    def best(self, given):
        return super().best({}) | given


class Constant:
    """A model that gives every row the same three numbers."""

    def __init__(self, shares):
        self.shares = np.array(shares, np.float32)

    def predict_graph(self, graph):
        return {"row.label": np.tile(self.shares, (len(graph.nodes["row"]), 1))}

    def save(self, filepath):
        np.savetxt(filepath, self.shares)


def _task(shares, load=lambda path, components: Constant(np.loadtxt(path))):
    return SimpleNamespace(fit=lambda job: Fit(Constant(shares())), load=load)


sound_task = _task(lambda: [0.5, 0.3, 0.2])
unloadable_task = _task(lambda: [0.5, 0.3, 0.2], load=None)
unnormalised_task = _task(lambda: [0.5, 0.5, 0.5])
unseeded_task = _task(lambda: np.roll([0.5, 0.3, 0.2], next(_calls)))
forgetful_task = _task(lambda: [0.5, 0.3, 0.2], load=lambda *_: Constant([1, 0, 0]))


def _workflow(
    score=lambda: 1, loaded=1, files=("report.html",), checked=lambda: Check(None, None, {}, ())
):
    def finished(value, settings):
        table = pd.DataFrame({"score": [value]})
        return SimpleNamespace(settings=settings, metrics={}, predict=lambda new: table)

    def write(folder):
        for name in ("schema.json", *files):
            (folder / name).write_text("")

    def run(document, out):
        return finished(score(), {"ruleweave": provenance([chosen("mine", "task")], [])}), write

    return SimpleNamespace(
        run=run, check=lambda _: checked(), load=lambda _, settings, __: finished(loaded, settings)
    )


sound_workflow = _workflow()
unreported_workflow = _workflow(files=())
unchecking_workflow = _workflow(checked=lambda: None)
unseeded_workflow = _workflow(score=lambda: next(_calls))
forgetful_workflow = _workflow(loaded=2)
