"""Reading a graph problem from whatever holds its graph."""

import re
from functools import partial
from typing import Any

from ruleweave.io.problems import edges
from ruleweave.io.problems.contents import Content
from ruleweave.io.problems.dimacs import dimacs_text
from ruleweave.io.problems.matrices import read_matrix
from ruleweave.io.problems.objects import from_object
from ruleweave.io.problems.tokens import without_comments
from ruleweave.problems.graphs import (
    Clique,
    Coloring,
    GraphProblem,
    IndependentSet,
    MaxCut,
    VertexCover,
)
from ruleweave.problems.simple import SimpleGraph

_SIGNS = {
    "graphml": re.compile(rb"\A\s*<(\?xml|graphml)"),
    "gml": re.compile(rb"^[ \t]*+graph\s*\[", re.M),
    "matrix_market": re.compile(rb"\A\s*%%?MatrixMarket", re.I),
}
_HCP = re.compile(rb"^[ \t]*+(EDGE_DATA_|DIMENSION\s*:)", re.M | re.I)
_DIMACS = re.compile(rb"\s*+(p[ \t]+(edges?|col|w?cnf|[a-z]+\s+\d+[ \t]+\d+)\b|e\s+\d+\s+\d+)")
_NUMBERS = re.compile(rb'.*+(?>(?:[#%].*+|[-+.\deE,;|"\s]++)*)')
"""A file of numbers, perhaps with a header and comments. Names stay as they are written."""
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {0x3000: 0x20}


def _read(kind: type[GraphProblem], source: Any) -> GraphProblem:
    """Read a file, or a graph in memory. Only a cut has use for weights."""
    if isinstance(source, GraphProblem):
        source = source.graph
    if isinstance(source, SimpleGraph):
        return kind(source)
    return kind(
        (_from_file if isinstance(source, Content) else from_object)(source, kind is MaxCut)
    )


read_color, read_maxcut, read_mis, read_mvc, read_clique = (
    partial(_read, each) for each in (Coloring, MaxCut, IndependentSet, VertexCover, Clique)
)


def _narrowed(text: bytes) -> bytes:
    """Turn full-width digits and marks into plain ones."""
    return text.decode(errors="surrogateescape").translate(_NARROW).encode(errors="surrogateescape")


def _from_file(content: Content, weighted: bool) -> SimpleGraph:
    text = content.text()
    if name := next((name for name, sign in _SIGNS.items() if sign.search(text[:10_000])), None):
        from ruleweave.io.problems.tables import read_format

        return read_format(name, content, weighted)
    if b"\xef\xbc" in text and _NUMBERS.fullmatch(narrow := _narrowed(text)):
        content = Content(content.origin, text := narrow)
    if _HCP.search(text[:10_000]):
        return edges.read_hcp(content)
    if _DIMACS.match(body := dimacs_text(content)):
        return edges.read_dimacs(content, body, weighted)
    if content.suffix in (".cnf", ".wcnf"):
        content.refuse("this is a formula, not a graph. Solve `sat` or `maxsat`.")
    if not (body := without_comments(text, b"#%")).strip():
        content.refuse("there is no header and no edge. Check the file.")
    if graph := read_matrix(body, weighted) or edges.read_numbered(content, body, weighted):
        return graph
    # Only the other formats pay for importing pandas.
    from ruleweave.io.problems.tables import read_table

    return read_table(content, body.decode(errors="replace"), weighted)
