"""The systems as solvers. Keras starts in a process of its own, which the clock can stop."""

import json
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from zipfile import BadZipFile, ZipFile

from ruleweave import UserError
from ruleweave.problems import Found, IndependentSet, Problem, Search
from ruleweave_keras.chatter import silence_tensorflow
from ruleweave_solve.classical import forms, repair
from ruleweave_solve.classical.jobs import Job
from ruleweave_solve.classical.race import race
from ruleweave_solve.classical.record import Record, Report

NETWORKS = {"neurosat": "NeuroSAT", "gnn": "ColoringGNN", "rrn": "SudokuRRN", "tree": "GuideGCN"}
SMALL = 100_000
"""Up to this size, each step is short enough to run here if Keras has started already."""


class NetworkJob(Job):
    """Its `target` is the path of the network's file, or empty for the shipped one."""

    def run(self, problem: Problem, search: Search) -> Iterator[Report]:
        silence_tensorflow()
        network = _load(self.name, self.target) if self.target else shipped(self.name)
        return ((self.name, Found(answer)) for answer in network.answers(problem, search))


@forms.in_form
def neurosat(form: Any, search: Search, weights: Path | None, size: int) -> Iterator[Found]:
    return _solve("neurosat", form, search, weights, _within(forms.size(form), size))


@forms.in_form
def gnn(form: Any, search: Search, weights: Path | None, size: int) -> Iterator[Found]:
    colors = len({*repair.coloring(form.graph, search=search).tolist()})
    return _solve("gnn", form, search, weights, _within(forms.size(form) * colors, size))


@forms.in_form
def rrn(form: Any, search: Search, weights: Path | None, size: int) -> Iterator[Found]:
    return _solve("rrn", form, search, weights, _within(forms.size(form), size))


@forms.in_form
def tree(form: Any, search: Search, weights: Path | None, size: int, guide: str) -> Iterator[Found]:
    if form.kind == "clique":
        form = IndependentSet(form.graph.complement())
    parts = _within(forms.size(form), size)
    if guide == "random":
        from ruleweave_solve.systems.tree import random_guide, tree_search  # It imports numba.

        return map(Found, tree_search(form.graph, random_guide(search.seed), search))
    return _solve("tree", form, search, weights, parts)


def _within(parts: int, size: int) -> int:
    if parts > size:
        raise UserError(
            f"the problem's size is {parts:,}, and this method takes at most {size:,}. "
            f"Leave out --method, or raise the limit with --set size={parts}."
        )
    return parts


def _solve(
    method: str, form: Any, search: Search, weights: Path | None, parts: int
) -> Iterator[Found]:
    if weights and _class_in(weights) != NETWORKS[method]:
        raise UserError(f"{weights} holds no {NETWORKS[method]}. Write one with its `save`.")
    job, record = NetworkJob(method, str(weights or "")), Record(form, search)
    if "keras" in sys.modules and parts <= SMALL:
        return record.judge(job.run(form, search))
    return race(record, [job], threads=1)


def _class_in(path: Path) -> str | None:
    try:
        with ZipFile(path) as archive:
            return str(json.loads(archive.read("config.json"))["class_name"])
    except (OSError, BadZipFile, KeyError, TypeError, ValueError):
        return None


@cache
def shipped(method: str) -> Any:
    return resolve_name(f"ruleweave_solve:{NETWORKS[method]}").pretrained()


def _load(method: str, path: str) -> Any:
    from ruleweave_keras import load_model

    return load_model(path, [resolve_name(f"ruleweave_solve:{NETWORKS[method]}")])
