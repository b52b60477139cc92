"""Graphs whose vertices are numbers: DIMACS, Gset, TSPLIB's HCP and plain lists of edges."""

import re

import numpy as np

from ruleweave.errors import UserError, counted
from ruleweave.io.problems.contents import Content
from ruleweave.io.problems.dimacs import Header, split_header
from ruleweave.io.problems.sections import dimension, read_parts
from ruleweave.io.problems.tokens import Indices, Tokens, scan
from ruleweave.problems.simple import SimpleGraph

_SIZES = re.compile(rb"\s*+\d+[ \t]+\d+[ \t]*\n\s*+\d+[ \t]+\d+[ \t]+[-+.\d]")
_EXPORTED = re.compile(rb"-?(0|[1-9]\d*)(\.0+|(\.\d+)?[eE]\+\d\d)")
_NUMERALS = b"0123456789+-.eE \t\n"


def read_dimacs(content: Content, text: bytes, weighted: bool) -> SimpleGraph:
    """Read `p edge N M`, then lines `e U V`, perhaps with a weight, and perhaps without the e."""
    header, body = split_header(content, text)
    if header is None:
        first = text.count(b"\n", 0, len(text) - len(text.lstrip())) + 1
        content.refuse("an edge comes before the header. Add one such as 'p edge 3 2'.", first)
    if header.format in ("cnf", "wcnf"):
        header.refuse("this is a formula, not a graph. Solve `sat` or `maxsat`.")
    tokens = scan(content, body, b"ean")
    rows, tagged = tokens.rows, tokens.tagged[tokens.rows]
    sized = np.frombuffer(body, np.uint8)[tokens.starts[rows]] == ord("n")
    tokens.forbid(rows, sized, "the line weighs a vertex, which is not supported. Delete it.")
    return _declared(header, tokens, rows + tagged, tokens.widths - tagged, weighted)


def read_numbered(content: Content, text: bytes, weighted: bool) -> SimpleGraph | None:
    """Read Gset's `N M` and lines `U V WEIGHT`, or else any list of edges between plain numbers."""
    if _SIZES.match(text):
        return _sized(scan(content, text), weighted)
    if text.translate(None, _NUMERALS):
        return None
    try:
        tokens = scan(content, text)
    except UserError:
        return None  # An id such as 10.0.0.1 is text.
    if not (tokens.widths == tokens.widths[0]).all() or tokens.widths[0] not in (2, 3):
        return None
    positions = np.column_stack([tokens.rows, tokens.rows + 1])
    if tokens.others and np.isin([*tokens.others], positions).any():
        return None
    ids, ends = np.unique(tokens.values[positions], return_inverse=True)
    spelt = np.char.str_len(ids.astype(str))[ends]
    odd = positions[spelt != (tokens.ends - tokens.starts)[positions]]
    words = (text[tokens.starts[at] : tokens.ends[at]] for at in odd)
    if not all(map(_EXPORTED.fullmatch, words)) or (abs(tokens.values[odd]) >= 2**53).any():
        return None  # An id such as 007 is text.
    (nodes, count), rest = ids[ends[0]], ids[ends[1:]]
    counts = count == len(rest)
    # A second number far above every vertex looks like a count, even if it is a wrong one.
    towers = len(rest) > 1 and count > nodes + 1
    if tokens.widths[0] == 2 and (counts or towers) and rest.max(initial=0) <= nodes:
        if not counts or 0 < count <= nodes or 0 in rest:
            tokens.refuse(
                0,
                f"the line may be an edge, or the graph's sizes. Write 'p edge {nodes} {count}' "
                "for sizes, or put 'source target' above an edge.",
            )
        return _sized(tokens, weighted)
    weights = tokens.weights(tokens.rows + 2) if weighted and tokens.widths[0] == 3 else None
    return SimpleGraph(len(ids), ends, weights, ids.tolist())


def read_hcp(content: Content) -> SimpleGraph:
    """Read the graph of one of TSPLIB's Hamiltonian cycle problems."""
    lines = content.text().decode(errors="replace").split("\n")
    parts = read_parts(lines, content.origin, "HCP", ("EDGE_DATA_FORMAT", "EDGE_DATA_SECTION"))
    if (layout := parts.get("EDGE_DATA_FORMAT")) and layout.word != "EDGE_LIST":
        layout.refuse("only the EDGE_DATA_FORMAT 'EDGE_LIST' is supported.")
    if not ((size := parts.get("DIMENSION")) and (section := parts.get("EDGE_DATA_SECTION"))):
        content.refuse("it needs a DIMENSION and an EDGE_DATA_SECTION. Fetch the file again.")
    if section.rows[-1:] != ["-1"]:
        section.refuse("the section does not end in a line -1. Add it, or fetch the file again.")
    rows = dict(zip(section.lines, section.rows[:-1], strict=False))
    tokens = scan(content, "\n".join(rows.get(n + 1, "") for n in range(len(lines))).encode())
    header = Header(content, size.line, "", [dimension(size), len(rows)])
    return _declared(header, tokens, tokens.rows, tokens.widths, weighted=False)


def _sized(tokens: Tokens, weighted: bool) -> SimpleGraph:
    header = Header(tokens.content, tokens.line(0), "", tokens.numbers(np.arange(2)).tolist())
    return _declared(header, tokens, tokens.rows[1:], tokens.widths[1:], weighted)


def _declared(
    header: Header, tokens: Tokens, firsts: Indices, widths: Indices, weighted: bool
) -> SimpleGraph:
    """Make the graph of lines with two ends and perhaps a weight, and hold it to the header."""
    fault = "an edge's line has its two ends, and a weight if the first has. Mend it."
    tokens.forbid(firsts + widths - 1, (widths != widths[:1]) | (widths < 2) | (widths > 3), fault)
    positions = np.column_stack([firsts, firsts + 1])
    ends = tokens.wholes(positions, "vertex")
    nodes = header.size(positions.size, "vertex", "vertices")
    mend = "Add 1 to each" if ends.max(initial=0) < nodes else "Mend either"
    fault = f"{{}} is no vertex: by line {header.line}, they count from 1 to {nodes:,}. {mend}."
    tokens.forbid(positions, (ends < 1) | (ends > nodes), fault)
    weights = tokens.weights(firsts + 2) if weighted and 3 in widths[:1] else None
    graph = SimpleGraph(nodes, ends - 1, weights, range(1, nodes + 1))
    # DIMACS files count each edge once or twice, whichever way they list it.
    edges = len(graph.edges)
    counts = (edges, edges + graph.loops, 2 * edges) if header.format else ()
    if header.sizes[1] not in (len(ends), *counts):
        header.disagree(counted(header.sizes[1], "edge"), len(ends))
    return graph
