"""The `link` task, as core sees it. Importing this module does not import Keras."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import ruleweave_keras.task  # noqa: F401  # It quiets TensorFlow's start.
from ruleweave import Check, Schema, UserError
from ruleweave.experiment.document import Document
from ruleweave.logic import audit, typecheck
from ruleweave_kg.link.experiment import load_link
from ruleweave_kg.link.fitting import fit
from ruleweave_kg.link.grounding import trainable
from ruleweave_kg.link.guarantee import guarantees
from ruleweave_kg.link.outcome import Outcome
from ruleweave_kg.link.runs import LinkRun
from ruleweave_kg.link.splits import joined
from ruleweave_kg.link.storing import write_folder


def run(document: Document, out: Path | None) -> tuple[LinkRun, Callable[[Path], None]]:
    experiment = load_link(document)
    outcome = Outcome.of(experiment, fit(experiment))
    finished = LinkRun(out, experiment.resolved(out or Path()), outcome.metrics)
    finished.facts, finished.predictions = outcome.facts, outcome.predictions
    finished.model = outcome.fit.kept.model
    return finished, partial(write_folder, outcome)


def check(document: Document) -> Check:
    """Audit all the facts together. A conclusion that they lack counts as a violation."""
    experiment = load_link(document, training=False)
    theory, splits, limits = experiment.theory, experiment.splits, experiment.limits
    schema = Schema.of(graph := joined(splits.train, splits.val, splits.test).graph())
    rules = audit(program := typecheck(theory, schema, limits), graph, limits, sample=True)
    obstacles = experiment.missing
    try:
        if splits.train.relations != splits.test.relations:  # Training knows only its own.
            program = typecheck(theory, Schema.of(splits.train.graph()), limits)
        trainable(program, splits.train)
        guarantees(program, splits, limits)
    except UserError as error:
        obstacles += (str(error),)
    return Check(graph, schema, rules, obstacles)


def load(path: Path, settings: Mapping[str, Any], metrics: Mapping[str, Any]) -> LinkRun:
    return LinkRun(path, settings, metrics)
