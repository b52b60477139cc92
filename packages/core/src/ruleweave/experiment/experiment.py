"""Turning a document into a validated experiment, before anything heavy is imported."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

from ruleweave.errors import UserError
from ruleweave.experiment.document import Document
from ruleweave.experiment.options import ExperimentOptions, TaskOptions
from ruleweave.experiment.sources import choose_reader, load_graph
from ruleweave.experiment.validation import Choice, Validator
from ruleweave.files import read_text
from ruleweave.graph.graph import Graph
from ruleweave.graph.targets import TargetOptions
from ruleweave.limits import Limits
from ruleweave.logic.parser import parse
from ruleweave.logic.source import Source
from ruleweave.logic.syntax import Theory
from ruleweave.plugins.component import MODELS


@dataclass(frozen=True)
class Experiment:
    """Valid settings, and the data that they name.

    A choice is `None` if it is not needed, or if its plugin is missing and `missing` says so.
    """

    name: str
    graph: Graph
    theory: Theory
    predict: tuple[TargetOptions, ...]
    folds: int | None
    limits: Limits
    reader: Choice | None
    task: Choice | None
    model: Choice | None
    regularizer: Choice | None
    missing: tuple[str, ...] = ()

    @property
    def seed(self) -> int:
        options = self.task.options if self.task else None
        return options.seed if isinstance(options, TaskOptions) else 0


def load_experiment(document: Document, need_plugins: bool = True) -> Experiment:
    """Validate every setting, then read the rules and the data."""
    values, check = document.values, Validator(document)
    options = check.options(ExperimentOptions, values, ())
    data = choose_reader(values["data"], check) if "data" in values else None
    task = None
    if component := check.component(values.get("task", "predict"), ("task",), ("task",)):
        train = check.options(component.options, values.get("train"), ("train",))
        task = None if train is None else Choice(component, train)
    model = regularizer = None
    given = values.get("model")
    if named := given is not None and (not isinstance(given, Mapping) or "name" in given):
        model = check.choice(given, MODELS, ("model",), "mlp")
    learner = model.name if model and model.component.kind == "learner" else None
    if (wanted := values.get("regularizer")) is not None and learner:
        check.mistakes.append(
            f"{document.place(('regularizer',))}: the model {learner!r} takes the rules "
            "itself. Remove `regularizer`; to fix how much they count, set `model.strength`."
        )
    elif wanted is not None:
        regularizer = check.choice(wanted, ("regularizer",), ("regularizer",), "logic")
    check.finish(need_plugins)
    assert options is not None
    assert data is not None

    theory = parse(rule_sources(options.rules, document), options.limits)
    graph = load_graph(data)
    if options.predict and not named:
        own = getattr(data.options, "default_model", None) if isinstance(data, Choice) else None
        model = check.choice(given, MODELS, ("model",), own or _default_model(graph))
    if options.predict and theory and wanted is None and not learner:
        regularizer = check.choice(None, ("regularizer",), ("rules",), "logic")
    check.finish(need_plugins)
    reader = data if isinstance(data, Choice) else None
    settings = options.predict, options.folds, options.limits, reader, task, model, regularizer
    return Experiment(document.name, graph, theory, *settings, tuple(check.missing))


def _default_model(graph: Graph) -> str:
    """A convolution would average a dated row's own past away among things of other kinds."""
    linking = [edges for edges in graph.edges.values() if edges.messages]
    dated = any(rows.time for rows in graph.sets.values())
    if dated and any(edges.source != edges.target for edges in linking):
        return "sage"
    return "gcn" if linking else "mlp"


def rule_sources(rules: Any, document: Document) -> Iterator[Source]:
    """Yield the texts that the value of `rules:` gives or names."""
    if isinstance(rules, Theory):
        yield Source(str(rules))
    elif isinstance(rules, PathLike) or (isinstance(rules, str) and _is_path(rules, document)):
        path = document.folder / rules
        if not (text := read_text(path)).strip():
            raise UserError(f"{path}: the file is empty. Write a rule in it, or remove `rules:`.")
        yield Source(text, str(path))
    elif isinstance(rules, list | tuple):
        for position, entry in enumerate(rules):
            yield from _inline(entry, document, ("rules", position))
    elif rules is not None:
        yield from _inline(rules, document, ("rules",))


def _is_path(text: str, document: Document) -> bool:
    looks_like_rules = re.search(r"[\n(<>=&|→←↔]|:-|\.\s*$", text)
    return not looks_like_rules or (len(text) < 255 and (document.folder / text).is_file())


def _inline(entry: Any, document: Document, key: tuple[str | int, ...]) -> Iterator[Source]:
    if isinstance(entry, str):
        if key in document.marks:
            yield Source(entry, document.name, *document.marks[key])
        else:
            yield Source(entry, ".".join(map(str, key)))
    elif isinstance(entry, Mapping) and all(isinstance(text, str) for text in entry.values()):
        # Without quotes, YAML reads `name: formula` as a mapping.
        for header, text in entry.items():
            line, column = document.marks.get((*key, header), (1, len(header) + 3))
            yield Source(f"{header}: {text}", document.name, line, column - len(header) - 2)
    else:
        raise UserError(f"{document.place(key)}: expected a rule in quotes, or a file's path.")
