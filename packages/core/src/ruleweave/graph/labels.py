"""Targets: finding their columns, settling their kinds, and reading their labels."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ruleweave.errors import UserError, listing, suggest
from ruleweave.graph.column import Column, Kind
from ruleweave.graph.copies import copies
from ruleweave.graph.graph import Graph, Split
from ruleweave.graph.schema import Target
from ruleweave.graph.targets import TargetOptions
from ruleweave.names import find_name, label_key

_MOST_CODES = 100
_MOST_LEVELS = 10
_MOST_CLASSES = 10_000


@dataclass(frozen=True)
class Declared:
    """A target's place in a graph, and its classes if the user listed them."""

    set: str
    name: str
    values: tuple[str, ...] | None


def declare_targets(
    graph: Graph, predict: Iterable[str | TargetOptions]
) -> tuple[Graph, list[Declared]]:
    """Give each target's column its final name and kind, and add it blank if the data lacks it."""
    declared: list[Declared] = []
    for entry in predict:
        options = TargetOptions.model_validate(entry)
        rows, name, found = _locate(graph, options)
        if any((each.set, each.name) == (rows, name) for each in declared):
            raise UserError(f"predict: {options.name!r} is listed twice.")
        if name in ("id", "source", "target")[: 3 if rows in graph.edges else 1]:
            raise UserError(f"predict: {name!r} is a key of predictions.csv. Rename the column.")
        columns = dict(graph.sets[rows].columns)
        blank = Column("number", np.full(len(graph.sets[rows]), np.nan))
        column = columns.pop(found) if found else blank
        columns[name] = column = column.as_kind(_kind(column, options), name)
        if options.values and column.kind == "class":
            _check_values(column, options.values, name)
        graph = graph.update(rows, columns=columns)
        declared.append(Declared(rows, name, options.values))
    return graph, declared


def describe_target(graph: Graph, declared: Declared) -> Target:
    """Take a target's classes or scale from its training labels, and from no others."""
    rows, name = graph.sets[declared.set], declared.name
    column = rows.columns[name]
    known = column.values[~column.blank & (rows.split is None or rows.split == Split.TRAIN)]
    if column.kind == "boolean":
        return Target(set=declared.set, name=name, kind="boolean", labels=column.labels)
    if column.kind == "class":
        labels = declared.values or tuple(column.labels[int(code)] for code in np.unique(known))
        if len(labels) > _MOST_CLASSES:
            raise UserError(
                f"predict: {name!r} has {len(labels):,} classes, and the limit is "
                f"{_MOST_CLASSES:,}. Is it an id, or a number with text in some cells?"
            )
        return Target(set=declared.set, name=name, kind="class", labels=labels)
    center, spread = (known.mean(), known.std()) if len(known) else (0, 1)
    spread = spread or abs(center) or 1
    return Target(set=declared.set, name=name, kind="number", center=center, spread=spread)


def labels_of(graph: Graph, target: Target) -> Column:
    """Return a target's column, numbered as its predictions are. Other classes follow those."""
    rows = graph.sets[target.set]
    if (found := find_name(target.name, rows.columns)) is None:
        return Column(target.kind, np.full(len(rows), np.nan), target.labels)
    column = rows.columns[found].as_kind(target.kind, target.name)
    if target.kind != "class":
        return column
    known = set(map(label_key, target.labels))
    others = (label for label in column.labels if label_key(label) not in known)
    return column.recode((*target.labels, *others))


def _locate(graph: Graph, options: TargetOptions) -> tuple[str, str, str | None]:
    """Return a target's set, its name, and its column's name if it has one."""
    prefix, _, rest = options.name.partition(".")
    sets, name = (
        ([prefix], rest) if rest and prefix in graph.sets else ([*graph.sets], options.name)
    )
    found = {rows: key for rows in sets if (key := find_name(name, graph.sets[rows].columns))}
    if len(found) > 1:
        repeats = {(each.edges, each.key) for each in copies(graph)}
        found = {rows: key for rows, key in found.items() if (rows, key) not in repeats}
    if len(found) > 1:
        choices = listing(f"{rows}.{name}" for rows in found)
        raise UserError(f"predict: several sets have a column {name!r}. Write one of {choices}.")
    if found:
        return next((rows, name, key) for rows, key in found.items())
    homes = [rows for rows in sets if rows in graph.nodes or len(sets) == 1]
    if not (options.values or options.type in ("boolean", "number")):
        columns = (key for rows in sets for key in graph.sets[rows].columns)
        raise UserError(f"predict: the data has no column {name!r}.{suggest(name, columns)}")
    if len(homes) != 1:
        raise UserError(f"predict: {name!r} is not in the data. Say its node set, as SET.{name}.")
    return homes[0], name, None


def _kind(column: Column, options: TargetOptions) -> Kind:
    if options.type:
        return options.type
    if options.values:
        return "class"
    if column.trusted().kind == "date":
        raise UserError(f"predict: {options.name!r} holds dates. Predict a number of days instead.")
    if column.kind != "number":
        return column.kind
    distinct, counts = np.unique(column.values[~column.blank], return_counts=True)
    if not len(distinct):
        return "class"
    if (distinct != np.round(distinct)).any():
        return "number"
    # Codes count up from 0 or 1 without a gap; levels, such as doses, are few and each recur.
    codes = distinct[0] in (0, 1) and np.ptp(distinct) + 1 == len(distinct) <= _MOST_CODES
    levels = len(distinct) <= _MOST_LEVELS and counts.mean() >= 2
    return "class" if codes or levels else "number"


def _check_values(column: Column, values: tuple[str, ...], name: str) -> None:
    keys = set(map(label_key, values))
    if len(keys) < len(values):
        raise UserError(f"predict: `values` of {name!r} lists a class twice.")
    if others := [label for label in column.labels if label_key(label) not in keys]:
        raise UserError(
            f"predict: {name!r} holds {listing(others)}, which `values` lacks. "
            "Add it there or, if it means a blank, under `missing`."
        )
