"""Reading a travelling salesman problem from whatever holds it."""

import re
from typing import Any

import numpy as np

from ruleweave.errors import UserError
from ruleweave.files import text_lines
from ruleweave.io.problems.contents import Content
from ruleweave.io.problems.tsplib import read_tsplib
from ruleweave.problems.tsp import TSP

_TSPLIB = re.compile(
    r'[\s"]*+(DIMENSION\s*:|TYPE\s*:\s*TSP\s*$|EDGE_WEIGHT_TYPE|[A-Z_]+_SECTION\s*+:?\s*$)', re.I
)


def read_tsp(source: Any) -> TSP:
    """Read a TSPLIB file, a table in a file or a DataFrame, or an array of coordinates."""
    if isinstance(source, Content):
        problem = _from_file(source)
    else:
        problem = _from_table(source) if hasattr(source, "columns") else TSP(source)
    points = problem.coordinates
    # Any larger table of distances has too many columns to pass for coordinates.
    square = problem.metric == "euclidean" and np.array_equal(points, points.T)
    if square and np.array_equal(points > 0, 1 - np.eye(3)) and not points.trace():
        raise UserError("these look like distances, not coordinates. Give TSP(weights=...).")
    return problem


def _from_file(content: Content) -> TSP:
    with content.file() as path:
        lines = text_lines(path) if content.is_text else None
        if lines and any(map(_TSPLIB.match, lines[:200])):
            return read_tsplib(lines, str(path))
        return _from_table(path, lines)


def _from_table(source: Any, lines: list[str] | None = None) -> TSP:
    # Only a table pays for importing pandas.
    from ruleweave.io.problems.coordinates import read_coordinates

    return read_coordinates(source, lines)
