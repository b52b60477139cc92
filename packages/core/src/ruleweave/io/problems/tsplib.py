"""Symmetric instances in the format of TSPLIB (Reinelt, 1995)."""

from dataclasses import replace

import numpy as np

from ruleweave.errors import UserError, listing, suggest
from ruleweave.io.problems.sections import Part, dimension, read_parts
from ruleweave.names import number_text
from ruleweave.problems.distances import METRICS, Floats
from ruleweave.problems.tsp import TSP

_KEYWORDS = (
    *("EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE"),
    *("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION", "FIXED_EDGES_SECTION"),
)
_TYPES = ("EXPLICIT", *filter(str.isupper, METRICS))
_LAYOUTS = (
    "FULL_MATRIX",
    *(f"{s}_{d}{w}" for s in ("UPPER", "LOWER") for d in ("", "DIAG_") for w in ("ROW", "COL")),
)


def read_tsplib(lines: list[str], origin: str) -> TSP:
    """Read an instance. DIMENSION is only compared with the body, and never sizes anything."""
    parts = read_parts(lines, origin, "TSP", _KEYWORDS)
    problem, fixed = _cities(parts, origin), parts.get("FIXED_EDGES_SECTION")
    return _with_edges(problem, fixed) if fixed else problem


def _with_edges(problem: TSP, section: Part) -> TSP:
    positions = {str(city): position for position, city in enumerate(problem.ids)}
    ends = [*map(number_text, section.numbers())]
    if len(ends) % 2 == 0 or ends.pop() != "-1":
        section.refuse("the section needs pairs of cities, and then -1. Mend it.")
    for at, city in enumerate(ends):
        if city not in positions or city == ends[at ^ 1]:
            fault = "is joined to itself" if city in positions else "is no city of the problem"
            section.refuse(f"{city} {fault}. Mend the edge.", section.line_of(at))
    try:
        return replace(problem, fixed=np.reshape([positions[city] for city in ends], (-1, 2)))
    except UserError as error:
        section.refuse(str(error))


def _cities(parts: dict[str, Part], origin: str) -> TSP:
    def need(keyword: str) -> Part:
        if keyword not in parts:
            raise UserError(f"{origin}: there is no {keyword}. Add it, or fetch the file again.")
        return parts[keyword]

    size, kind = need("DIMENSION"), need("EDGE_WEIGHT_TYPE")
    if (metric := kind.word) not in _TYPES:
        choices = listing(_TYPES, len(_TYPES))
        kind.refuse(f"the EDGE_WEIGHT_TYPE {metric[:40]!r} is not supported. These are: {choices}.")
    name = parts["NAME"].value if "NAME" in parts else ""
    if metric != "EXPLICIT":
        if stray := parts.get("EDGE_WEIGHT_SECTION"):
            stray.refuse(f"distances are listed, but line {kind.line} says {metric}, not EXPLICIT.")
        ids, points = _places(need("NODE_COORD_SECTION"), size, 3 if metric.endswith("3D") else 2)
        return TSP(points, metric, ids=ids, name=name)
    weights = _weights(need("EDGE_WEIGHT_SECTION"), need("EDGE_WEIGHT_FORMAT"), size)
    if (shown := parts.get("DISPLAY_DATA_SECTION") or parts.get("NODE_COORD_SECTION")) is None:
        return TSP(weights=weights, ids=range(1, len(weights) + 1), name=name)
    solid = "NODE_COORD_TYPE" in parts and parts["NODE_COORD_TYPE"].word == "THREED_COORDS"
    ids, points = _places(shown, size, 3 if solid and shown.keyword.startswith("NODE") else 2)
    return TSP(points[np.argsort(ids)], weights=weights, ids=sorted(ids), name=name)


def _places(section: Part, size: Part, axes: int) -> tuple[list[int], Floats]:
    first_lines: dict[int, int] = {}
    numbers = section.numbers()
    for row, line in zip(section.rows, section.lines, strict=True):
        label, *coordinates = row.split()
        if len(coordinates) != axes or float(label) % 1 or abs(float(label)) >= 2**53:
            problem = f"{row[:40]!r} should be a city's whole number and {axes} coordinates."
            section.refuse(problem, line)
        if (first := first_lines.setdefault(int(float(label)), line)) != line:
            section.refuse(f"the city {label} is already on line {first}.", line)
    if len(first_lines) != dimension(size):
        _disagree(size, f"but {section.keyword} has {len(first_lines):,} cities")
    return [*first_lines], numbers.reshape(-1, 1 + axes)[:, 1:]


def _weights(section: Part, layout: Part, size: Part) -> Floats:
    if (name := layout.word) not in _LAYOUTS:
        layout.refuse(f"the EDGE_WEIGHT_FORMAT {name!r} is not supported.{suggest(name, _LAYOUTS)}")
    n, numbers, diagonal = dimension(size), section.numbers(), "DIAG" in name
    wanted = n * n if name == "FULL_MATRIX" else n * (n - 1) // 2 + n * diagonal
    if len(numbers) != wanted:
        _disagree(size, f"for which {name} has {wanted:,} weights, but there are {len(numbers):,}")
    listed = np.ones((n, n), bool) if name == "FULL_MATRIX" else np.tri(n, n, diagonal - 1, bool)
    # One triangle by columns is the other by rows.
    listed = listed.T if name.startswith("UPPER") == name.endswith("ROW") else listed
    table = np.zeros((n, n))
    table[listed] = numbers
    np.fill_diagonal(table, 0)
    table = np.where(listed, table, table.T)
    faults = {"is negative": table < 0, "differs from the way back": table != table.T}
    for fault, wrong in faults.items():
        if (wrong := wrong & listed).any():
            a, b = np.argwhere(wrong)[0] + 1
            problem = f"the distance from city {a} to {b} {fault}, which is not supported."
            section.refuse(problem, section.line_of(wrong[listed].argmax()))
    return table


def _disagree(size: Part, body: str) -> None:
    size.refuse(f"DIMENSION is {dimension(size):,}, {body}. Mend it, or fetch the file again.")
