"""What a run is made from, as plain values by key, and what differs between two runs."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from hashlib import file_digest, sha256
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ruleweave.errors import UserError
from ruleweave.experiment.document import Document
from ruleweave.experiment.fingerprint import fingerprint, fingerprints
from ruleweave.graph.graph import Graph
from ruleweave.logic.syntax import Theory
from ruleweave.plugins import installed
from ruleweave.workers import Team

Inputs = dict[str, Any]

_HASH, _LONGEST_LIST, _MOST_SHOWN = "sha256:", 100, 6


def resolved_inputs(settings: Mapping[str, Any], graph: Graph) -> Inputs:
    """Describe a resolved experiment. Its data may move, since hashes stand for it."""
    values = {**settings, "ruleweave": settings["ruleweave"]["plugins"], **fingerprints(graph)}
    layout = [(name, *rows.columns) for name, rows in graph.sets.items()]
    values["the list of sets and columns"] = _hash(layout)  # Weights are laid out in its order.
    if settings["data"] is None:
        values["data"] = {name: _flags(rows) for name, rows in graph.sets.items()}
    return {
        key: Path(value).name if key.startswith("data.") and str(value).startswith("..") else value
        for key, value in _flat(values.items())
    }


def written_inputs(document: Document) -> Inputs:
    """Describe an experiment that its task has yet to read, with a hash for each file it names."""
    plugin, _ = installed().offer(document.values["task"], "task")
    values = {**document.values, "ruleweave": {plugin.distribution: plugin.version}}
    return {
        key: _contents(value, document.folder) if key.startswith(("data", "rules")) else value
        for key, value in _flat(values.items())
    }


def common_inputs(team: Team, inputs: Inputs) -> Inputs:
    """Return what a run is made from, which is the same on all workers, and their number."""
    chiefs, *others = map(json.loads, team.gather(json.dumps(inputs).encode()))
    for index, theirs in enumerate(others, 1):
        if changed := changes(chiefs, theirs):
            raise UserError(
                f"going from the chief to worker {index}, the experiment differs:\n{changed}"
                "Give every worker the same files, command and versions."
            )
    return {**inputs, "workers": team.size}


def changes(old: Inputs, new: Inputs) -> str:
    """Return a line for each key whose value differs, or nothing if none does."""
    lines = []
    for key in {**old, **new}:
        was, now = _shown(old, key), _shown(new, key)
        if was != now:
            hashed = _HASH in was or _HASH in now
            lines.append(f"{key} has changed" if hashed else f"{key} was {was}, and is now {now}")
    if len(lines) > _MOST_SHOWN:
        lines[_MOST_SHOWN:] = [f"and {len(lines) - _MOST_SHOWN} more"]
    return "".join(f"  {line}\n" for line in lines)


def _shown(inputs: Inputs, key: str) -> str:
    if key in inputs:
        return json.dumps(inputs[key], ensure_ascii=False)
    return "given" if any(each.startswith(f"{key}.") for each in inputs) else "not given"


def _flags(rows: Any) -> dict[str, Any]:
    values = {each.name: getattr(rows, each.name) for each in fields(rows)}
    return {key: value for key, value in values.items() if isinstance(value, str | int | tuple)}


def _flat(items: Iterable[tuple[Any, Any]], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in items:
        key = f"{prefix}{name}"
        if isinstance(value, Mapping | list | tuple) and not value:
            yield key, {} if isinstance(value, Mapping) else []
        elif isinstance(value, Mapping):
            yield from _flat(value.items(), f"{key}.")
        elif isinstance(value, list | tuple) and len(value) <= _LONGEST_LIST:
            yield from _flat(enumerate(value), f"{key}.")
        elif isinstance(value, Theory | PathLike):
            yield key, str(value)
        else:
            yield key, value if isinstance(value, str | int | float | None) else _hash(value)


def _hash(value: Any) -> str:
    if isinstance(value, Graph):
        return fingerprint(value)
    if isinstance(value, pd.DataFrame):
        value = [(name, _hash(column)) for name, column in value.items()]
    elif hasattr(value, "to_numpy"):  # Its `repr` leaves out most rows.
        value = _hash(value.to_numpy())
    elif isinstance(value, np.ndarray):
        value = value.shape, value.tolist() if value.dtype == object else _hash(value.tobytes())
    elif is_dataclass(value):
        value = [_hash(getattr(value, each.name)) for each in fields(value)]
    data = value if isinstance(value, bytes) else repr(value).encode()
    return _HASH + sha256(data).hexdigest()[:32]


def _contents(value: Any, folder: Path) -> Any:
    """Return a hash of the file that a value names, or of the files of its folder, or the value."""
    if value and isinstance(value, str):
        with suppress(OSError, ValueError, RuntimeError):
            path, digests = folder / Path(value).expanduser(), []
            for each in filter(Path.is_file, sorted(path.iterdir()) if path.is_dir() else [path]):
                with each.open("rb") as file:
                    digests.append(file_digest(file, sha256).hexdigest())
            return _hash(digests) if digests else value
    return value
