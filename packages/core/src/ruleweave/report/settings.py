"""The data and the settings in brief, without the places of files on the author's machine."""

from collections.abc import Mapping
from pathlib import PurePath, PureWindowsPath
from typing import Any, NamedTuple

import numpy as np

from ruleweave.errors import counted
from ruleweave.experiment.dataset import Dataset
from ruleweave.experiment.validation import Choice
from ruleweave.graph.graph import EdgeSet, Split
from ruleweave.graph.labels import labels_of
from ruleweave.report.wording import clip


class SetSummary(NamedTuple):
    """A node or edge set, with a line on each of its targets."""

    name: str
    size: str
    targets: list[tuple[str, str]]


def data_sets(dataset: Dataset) -> list[SetSummary]:
    summaries = []
    for name, rows in dataset.graph.sets.items():
        if isinstance(rows, EdgeSet):
            size = f"{counted(len(rows), 'directed edge')} from {clip(rows.source)}"
            read = dataset.schema.reads(name)
            role = ", from parts to wholes" if rows.pool else "" if read else ", for rules alone"
            size += f" to {clip(rows.target)}{role}"
        else:
            size = counted(len(rows), "row")
            if (left := len(rows.listing.get("id", rows.ids)) - len(rows)) > 0:
                size += f", without {left:,} that could not be read"
        targets = []
        for target in (each for each in dataset.schema.targets if each.set == name):
            assert rows.split is not None
            known = ~labels_of(dataset.graph, target).blank
            sizes = np.bincount(rows.split[known], minlength=len(Split))
            kind = {"class": f"{target.width:,} classes", "boolean": "Boolean"}
            line = (
                f"{kind.get(target.kind, 'a number')}; labelled in {sizes[Split.TRAIN]:,} "
                f"training, {sizes[Split.VAL]:,} validation and {sizes[Split.TEST]:,} test rows"
            )
            targets.append((target.name, line))
        summaries.append(SetSummary(name, size, targets))
    return summaries


def settings(
    model: Choice | None, regularizer: Choice | None, task: Choice | None
) -> list[tuple[str, str, str]]:
    """Return the role, name and options of each component. Options left open are left out."""
    roles = {"Model": model, "Regularizer": regularizer, "Task": task}
    return [
        (role, choice.name, _spelled(choice.options.model_dump(by_alias=True)))
        for role, choice in roles.items()
        if choice
    ]


def _spelled(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{key}: {_spelled(v)}" for key, v in value.items() if v is not None)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_spelled, value))}]"
    # A Windows path knows both separators and both kinds of root.
    if isinstance(value, PurePath) or (isinstance(value, str) and PureWindowsPath(value).root):
        return PureWindowsPath(value).name
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | int | float) else "…"
