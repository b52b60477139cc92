"""Telling from their names which columns place the cities, and which identify them."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ruleweave.io.ids import as_integers, unique_ids
from ruleweave.io.table import Table
from ruleweave.io.text import as_text, distinct, matches

_AXES = {
    "haversine": ("lat|latitude", "lon|lng|long|longitude"),
    "euclidean": ("x|xcoord|xpos|easting", "y|ycoord|ypos|northing"),
}
_HEIGHT = "z|zcoord|zpos"
_IDS = ("id", "name|city|town|node|stop|place|label")
_FIRST = "no|nr|num|number|index|idx|unnamed|code|zip|postcode|point|site|location|customer"
"""These name a key only in the first column. Further on, they may be a telephone's number."""


def find_axes(names: Collection[str]) -> tuple[str, list[list[str]]] | None:
    """Return the metric, and for each axis the columns that may be it."""
    for metric, patterns in _AXES.items():
        axes = [_named(names, pattern) for pattern in patterns]
        if all(axes) and axes[0] != axes[1]:
            # pos_z goes with pos_x, but z_score does not.
            alike = [[], _rest(axes[0][0], patterns[0])]
            heights = [name for name in _named(names, _HEIGHT) if _rest(name, _HEIGHT) in alike]
            return metric, [*axes, heights] if heights and metric == "euclidean" else axes
    return None


def find_key(table: Table, axes: Collection[str]) -> str | None:
    """Return the likeliest column that tells the cities apart."""
    cells = {name: as_text(cells) for name, cells in table.columns.items() if name not in axes}
    ids, names = (_named(cells, pattern) for pattern in _IDS)
    if certain := [name for name in ids if name.casefold() == "id"]:
        return certain[0]
    counts = [*map(str, range(1, len(table) + 1))]
    first = [
        name
        for name in cells.keys() & [*table.columns][:1]
        if _named([name], _FIRST) or cells[name].to_pylist() == counts
    ]
    worded = [
        name
        for name, text in cells.items()
        if np.all(matches(text, r"(?s).*\pL.*") & ~matches(text, r"[-+\d.,]+[eE][-+]?\d+"))
    ]
    likely = (*ids, *names, *first, *worded, *cells.keys() & {"index"})
    return next((name for name in likely if len(distinct(cells[name])[0]) == len(table)), None)


def read_ids(table: Table, key: str) -> list[int] | list[str]:
    """Give integers if all are whole numbers, and otherwise the text, as for 007."""
    ids: list[str] = unique_ids(table, key).tolist()
    if numbers := as_integers(ids):  # Two spellings may be one number.
        unique_ids(replace(table, columns={key: pa.array(numbers)}), key)
    return numbers or ids


def _named(names: Collection[str], pattern: str) -> list[str]:
    """Return the columns called by one of these words or, if none is, those that contain one."""
    exact = [name for name in names if re.fullmatch(pattern, "".join(_words(name)))]
    return exact or [name for name in names if _rest(name, pattern) != _words(name)]


def _rest(name: str, pattern: str) -> list[str]:
    return [word for word in _words(name) if not re.fullmatch(pattern, word)]


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)]
