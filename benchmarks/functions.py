"""The public functions whose work grows with their input, at three sizes, in a warm process."""

import gc
import re
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import ruleweave as rw
import ruleweave_keras as keras
import ruleweave_kg as kg
import ruleweave_rbm as rbm
from benchmarks import inputs, tables
from benchmarks.steps.case import peak

Case = Callable[[], Callable[[], object]]
"""Prepares the arguments, in the folder of the inputs, and returns the call to be timed."""


def _graph() -> rw.Graph:
    return rw.read("people.yaml")


def _chain() -> Any:
    return rw.logic.parse(Path("chain.rules").read_text())


def _formula() -> Any:
    return rw.problems.read("sat", "formula.cnf")


def _facts() -> Any:
    return kg.read_facts("facts.csv")


def _run() -> rw.Run:
    if not Path("run").exists():
        rw.run("people.yaml", "run", overrides=["train.epochs=2"])
    run = rw.load("run")
    run.predict(_graph())
    return run


def _triangles() -> list[rw.Graph]:
    triangle = rw.convert.from_arrays(np.eye(3), [[0, 1, 2], [1, 2, 0]])
    return [triangle] * (len(pd.read_csv("people.csv")) // 10)


def _labelled() -> tuple[pd.DataFrame, pd.Series]:
    people = pd.read_csv("people.csv").dropna().drop(columns=["id", "joined"])
    return people, people.pop("topic")


def _predictor() -> Any:
    return kg.RulePredictor(kg.mine(facts := _facts()), facts)


convert, logic, problems = rw.convert, rw.logic, rw.problems
CASES: dict[str, Case] = {
    "read": lambda: _graph,
    "read, molecules": lambda: partial(rw.read, {"format": "smiles", "path": "molecules.csv"}),
    "read, texts": lambda: partial(rw.read, {"format": "text", "path": "texts.csv"}),
    "check": lambda: partial(rw.check, "people.yaml"),
    "Run.predict": lambda: partial(_run().predict, _graph()),
    "Run.explain": lambda: partial(_run().explain, "p7"),
    "Sampler": lambda: partial(rw.Sampler, _graph()),
    "graph_tensors": lambda: partial(keras.graph_tensors, _graph()),
    "to_pandas": lambda: partial(convert.to_pandas, _graph()),
    "from_pandas": lambda: partial(convert.from_pandas, *convert.to_pandas(_graph())),
    "to_scipy": lambda: partial(convert.to_scipy, _graph()),
    "from_scipy": lambda: partial(convert.from_scipy, convert.to_scipy(_graph())),
    "to_networkx": lambda: partial(convert.to_networkx, _graph()),
    "from_networkx": lambda: partial(convert.from_networkx, convert.to_networkx(_graph())),
    "batch": lambda: partial(convert.batch, _triangles()),
    "parse": lambda: _chain,
    "audit": lambda: partial(logic.audit, inputs.RULES, _graph()),
    "infer": lambda: partial(logic.infer, _chain()),
    "compile_rbm": lambda: partial(rbm.compile_rbm, _chain()),
    "to_qubo": lambda: partial(rbm.to_qubo, rbm.compile_rbm(_chain())),
    "decompile": lambda: partial(rbm.decompile, rbm.compile_rbm(_chain())),
    "RBMClassifier.fit": lambda: partial(rbm.RBMClassifier().fit, *_labelled()),
    "problems.read": lambda: _formula,
    "reduce": lambda: partial(problems.reduce, _formula()),
    "literal_clause_graph": lambda: partial(problems.literal_clause_graph, _formula().clauses),
    "solve, sat": lambda: partial(rw.solve, "sat", _formula()),
    "read_facts": lambda: _facts,
    "mine": lambda: partial(kg.mine, _facts()),
    "measure": lambda: partial(kg.measure, kg.mine(_facts()), _facts()),
    "RulePredictor.scores": lambda: partial(_predictor().scores, range(32), [0] * 32),
    "learn_rules": lambda: partial(kg.learn_rules, _facts(), target="grandparent"),
}


def main(arguments: Namespace) -> None:
    with TemporaryDirectory() as scratch:
        folders = [inputs.write(Path(scratch, str(size)), size) for size in inputs.SIZES]
        sizes = (f"{size:,}" for size in inputs.SIZES)
        tables.header("Milliseconds", "Function", *sizes, "Added memory at the last, MB")
        for name, case in CASES.items():
            if re.search(arguments.only, name):
                _, *found = (_measure(case, folder) for folder in (folders[0], *folders))
                times = (f"{1000 * seconds:,.0f}" for seconds, _ in found)
                tables.row(f"`{name}`", *times, f"{found[-1][1]:,.0f}")


def _measure(case: Case, folder: Path) -> tuple[float, float]:
    """Return the seconds of a call, and by how many megabytes its peak exceeds its start."""
    with chdir(folder):
        work = case()
        gc.collect()  # Or this call might pay for the objects of the last.
        Path("/proc/self/clear_refs").write_text("5")  # The peak falls to the present size.
        before, start = peak(), time.perf_counter()
        work()
        return time.perf_counter() - start, max(1024 * (peak() - before), 0)
