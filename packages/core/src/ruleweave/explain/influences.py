"""The neighbours and features that matter to a prediction, under the user's own names."""

from dataclasses import dataclass

import numpy as np

from ruleweave.explain.occlusion import Candidates, Occluder
from ruleweave.graph.encoding import Encoding, Link
from ruleweave.graph.graph import Rows
from ruleweave.graph.schema import Schema
from ruleweave.logic.bindings import Index
from ruleweave.names import find_name

_MOST_SHOWN = 5
_FARTHEST = 2


@dataclass(frozen=True)
class Neighbour:
    """A node that is `hops` away, with the model's output `without` it."""

    set: str
    id: str
    hops: int
    without: float


@dataclass(frozen=True)
class Feature:
    """An input of a set, with the model's output `without` it in any row.

    `value` is the cell of the explained row, if the feature is one of its columns.
    """

    set: str
    name: str
    value: str | None
    without: float


def neighbours(occluder: Occluder) -> list[Neighbour]:
    """Return the nodes whose removal moves the prediction most."""
    graph, hops = occluder.near.graph, occluder.near.hops
    rings = [
        [(name, row) for name, own in hops.items() for row in np.flatnonzero(own == hop).tolist()]
        for hop in range(1, _FARTHEST + 1)
    ]
    nodes = [node for ring in rings for node in ring]
    owners = {name: np.full(len(own), -1) for name, own in hops.items()}
    for number, (name, row) in enumerate(nodes):
        owners[name][row] = number
    found = []
    for number, without in occluder.strongest(Candidates([*map(len, rings)], nodes=owners)):
        name, row = nodes[number]
        found.append(Neighbour(name, graph.nodes[name].ids[row], int(hops[name][row]), without))
    return found[:_MOST_SHOWN]


def features(occluder: Occluder, schema: Schema) -> list[Feature]:
    """Return the inputs whose blanking, in the whole neighbourhood, moves the prediction most."""
    graph, subject = occluder.near.graph, occluder.near.subject
    inputs: list[tuple[str, int]] = []
    owners, cells = {}, {}
    for name, rows in graph.sets.items():
        if rows.features is None or not rows.features.size:
            continue
        sources = _sources(schema.sets[name].encoding)
        present = np.unique(sources[np.asarray(abs(rows.features).sum(axis=0)) > 0])
        places = len(inputs) + np.searchsorted(present, sources)
        owners[name] = np.where(np.isin(sources, present), places, -1)
        cells[name] = _cell_owners(rows, schema.sets[name].encoding, owners[name])
        inputs += [(name, source) for source in present.tolist()]
    found, strongest = [], occluder.strongest(Candidates([len(inputs)], {}, owners, cells))
    for number, without in strongest[:_MOST_SHOWN]:
        name, source = inputs[number]
        title, column = _name(schema, name, source)
        value = None
        if column and name == subject.target.set:
            value = graph.column(name, column).take(np.array([subject.row])).spelled()[0]
        found.append(Feature(name, title, value, without))
    return found


def _cell_owners(rows: Rows, encoding: Encoding, owners: Index) -> dict[str, Index]:
    """Given the owner of each encoded column, return that of each cell behind them."""
    start = encoding.matrix.width if encoding.matrix else 0
    found = {key: np.full(len(rows), owners[start + n]) for n, key in enumerate(encoding.numbers)}
    start += encoding.scaling.width if encoding.scaling else 0
    names = {key: find_name(key, rows.columns) or key for key in (*found, *encoding.classes)}
    for key, labels in encoding.classes.items():
        codes = rows.columns[names[key]].as_kind("class", key).recode(labels).values
        own = np.append(owners[start : (start := start + len(labels))], -1)
        found[key] = own[np.nan_to_num(codes, nan=-1).astype(np.int64)]
    return {names[key]: own for key, own in found.items()}


def _sources(encoding: Encoding) -> Index:
    """Number the inputs, and return the one behind each encoded column.

    The mark for a blank goes with its number. Each class is an input, and all ids are one. So is
    all that is recalled through one link.
    """
    parts, start = [], 0
    for scaling in filter(None, (encoding.matrix, encoding.scaling)):
        parts.append(start + np.append(np.arange(scaling.columns), scaling.gaps).astype(np.int64))
        start += scaling.columns
    end = start + sum(map(len, encoding.classes.values()))
    parts += [np.arange(start, end), np.full(len(encoding.ids), end)]
    if history := encoding.history:
        links = end + 1 + np.arange(len(history.links))
        parts.append(np.repeat(links, history.scaling.width // len(links)))
    return np.concatenate(parts)


def _name(schema: Schema, name: str, source: int) -> tuple[str, str | None]:
    """Return the name of one of `_sources`, and the column that it comes from, if any."""
    encoding = schema.sets[name].encoding
    if source < (matrix := encoding.matrix.columns if encoding.matrix else 0):
        return f"features[{source}]", None
    classes = ((f"{k} = {label}", k) for k, labels in encoding.classes.items() for label in labels)
    links = encoding.history.links if encoding.history else ()
    pasts = ((f"past of its {_shared(link, schema)}", None) for link in links)
    own = ((key, key) for key in encoding.numbers)
    return [*own, *classes, ("id", None), *pasts][source - matrix]


def _shared(link: Link, schema: Schema) -> str:
    """Name the node that a link's rows share: by its set, unless both ends are of one."""
    source, target = schema.sets[link.edges].ends or ("", "")
    return link.end if source == target else {"source": source, "target": target}[link.end]
