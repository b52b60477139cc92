"""The top-level keys of an experiment."""

from typing import Any, ClassVar

from pydantic import Field, field_validator

from ruleweave.graph.targets import TargetOptions
from ruleweave.limits import Limits
from ruleweave.options import Options

FORMAT = 1
"""The version of the run folder's layout. It rises when the last release could not read it."""


def newer_format(version: int) -> str:
    return (
        f"has format {version}, from a newer ruleweave, and this one reads up to {FORMAT}. "
        "Upgrade it"
    )


class Provenance(Options):
    """What wrote a run folder."""

    format: int
    """The version of the folder's layout."""
    plugins: dict[str, str] = Field(default_factory=dict)
    """The version of each distribution that took part."""
    components: dict[str, str] = Field(default_factory=dict)
    """The distribution behind each `kind/name` that loading the model needs."""
    fingerprint: str | None = None
    """A hash of the data, by which `explain` tells that it has changed."""
    files: tuple[str, ...] = ()
    """What a task with its own `data:` block wrote."""

    @field_validator("format")
    @classmethod
    def _known(cls, version: int) -> int:
        if version > FORMAT:
            raise ValueError(f"this file {newer_format(version)}")
        return version


class ExperimentOptions(Options):
    """An experiment: data and rules in, a model and a report out."""

    task: Any = "predict"
    """What to do, by the name of a `task` component."""
    data: Any
    """The settings of a reader, with its name under `format` unless it is `tables`.
    From Python, also a `Graph`. A task such as `link` has keys of its own."""
    predict: tuple[TargetOptions, ...] = ()
    """The columns to predict. Their blank cells are the unlabelled rows."""
    model: Any = None
    """A layer's, model's or learner's name, or its settings with the name under `name`.
    By default the reader's own, if any; `gcn` where edges carry messages, or `sage` if they join
    different node sets under `time`; and otherwise `mlp`."""
    rules: Any = None
    """A list of statements, a block of them, or the path of a rules file."""
    regularizer: Any = None
    """How rules enter the loss: a regularizer's name or settings. By default `logic`.
    A learner, such as `rbm`, takes none."""
    train: Any = None
    """The settings of the task."""
    folds: int | None = Field(default=None, ge=3, le=1000)
    """Also cross-validate: each of this many folds is tested once, with the next for validation."""
    limits: Limits = Limits()
    """Sizes past which work is refused."""
    ruleweave: Provenance | None = None
    """Written into a run folder's copy of the experiment. It changes nothing in a new run."""

    @field_validator("predict", mode="before")
    @classmethod
    def _listed(cls, given: Any) -> Any:
        return given if isinstance(given, list | tuple) else () if given is None else [given]


class TaskOptions(Options):
    """The base of every task's `train:` block."""

    data_block: ClassVar[type[Options] | None] = None
    """The task's own `data:` block, if it has one. The task is then a `Workflow`."""

    seed: int = Field(default=0, ge=0, lt=2**31)
    """Fixes the random split, the first weights and dropout: one seed gives one result."""
