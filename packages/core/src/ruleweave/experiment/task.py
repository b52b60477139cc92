"""The contract between core and a `task` component."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ruleweave.experiment.validation import Choice
from ruleweave.graph.graph import Graph
from ruleweave.graph.predictions import Predictions
from ruleweave.limits import Limits
from ruleweave.logic.evidence import Evidence
from ruleweave.logic.typed import Program
from ruleweave.plugins import Component


class Score(NamedTuple):
    """How good predictions are on the validation rows: high `quality` and low `loss` are good."""

    quality: float
    loss: float


@dataclass(frozen=True)
class Job:
    """All that a task may know.

    Attributes:
        graph: The data with its features encoded, and with no label outside the training rows.
            Under a split by time, it ends with the last training row.
        evaluated: The graph to predict on: `graph`, and under a split by time the later rows too.
        program: The checked rules and the schema.
        rules: The text of the rules.
        options: The `train:` block.
        validate: Scores predictions for `evaluated` on the validation rows, if there are any.
    """

    graph: Graph
    evaluated: Graph
    program: Program
    rules: str
    model: Choice
    regularizer: Choice | None
    options: Any
    limits: Limits
    validate: Callable[[Predictions], Score] | None


@dataclass(frozen=True)
class Trial:
    """One training, with the rules at one `strength`.

    Attributes:
        curves: A value for each epoch, by name: the loss's terms, and `validation` if known.
        epoch: The epoch whose weights were kept, counted from 1.
    """

    strength: float
    curves: Mapping[str, Sequence[float]]
    epoch: int
    score: Score | None


class Model(Protocol):
    """What a task trains."""

    def predict_graph(self, graph: Graph) -> Predictions:
        """Predict every target for every row of a graph whose features are encoded."""

    def save(self, filepath: Path) -> None: ...


@dataclass(frozen=True)
class Fit:
    """What a task gives back.

    Attributes:
        baseline: The predictions of the same model trained without rules, if it can be.
        chosen: The trial that gave `model`.
        evidence: What was found for and against each rule, by name.
    """

    model: Model
    baseline: Predictions | None = None
    trials: Sequence[Trial] = ()
    chosen: Trial | None = None
    evidence: Mapping[str, Evidence] = field(default_factory=dict)


class Task(Protocol):
    """The object behind a `task` component: a module will do.

    It may also have `export(model, schema, missing, into)`, which writes a model for serving into
    an empty folder and returns its `Signature`s. `missing` has each set's markers of a blank.
    """

    def fit(self, job: Job) -> Fit: ...

    def load(self, path: Path, components: Sequence[Component]) -> Model:
        """Restore a saved model, which was built from these components."""
