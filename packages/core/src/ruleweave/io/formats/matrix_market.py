"""The Matrix Market format, read by SciPy."""

import re
from io import BytesIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import io, sparse

from ruleweave.convert.matrices import matrix_edges
from ruleweave.errors import UserError
from ruleweave.graph.graph import Graph, NodeSet
from ruleweave.io.formats.assembly import assemble
from ruleweave.io.formats.lines import Lines, opened, read_lines
from ruleweave.io.formats.options import MatrixMarketOptions
from ruleweave.io.text import matches

_VALUES = {"pattern": "", "integer": r"[-+]?\d+", "real": r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"}
_BANNER = re.compile(
    rf"\s*%%?MatrixMarket\s+matrix\s+(coordinate|array)\s+({'|'.join(_VALUES)})\s+"
    r"(general|symmetric|skew-symmetric)\s",
    re.IGNORECASE,
)


def read_matrix_market(options: MatrixMarketOptions) -> Graph:
    """Read a square matrix as a graph whose nodes count from 1, as the file's rows do."""
    with opened(options.path) as file:
        banner = _BANNER.match(file.read(1024))
    if not banner:
        raise UserError(
            f"{options.path}:1: expected a line such as '%%MatrixMarket matrix coordinate real "
            "general'. The values may be real, integer or pattern."
        )
    layout, field, symmetry = map(str.lower, banner.groups())
    lines = read_lines(options.path)
    size = _declared_size(lines, layout, symmetry, options.isolated)
    # SciPy ignores whatever follows a number, so it would read 1,5 as 1.
    parts = [r"\d{1,18}"] * 2 * (layout == "coordinate") + [_VALUES[field]] * (field != "pattern")
    body = lines[1:]
    body.refuse(~matches(body.text, r"\s+".join(parts)), f"is no {field} entry. Mend the line.")
    plain = _joined(f"%%MatrixMarket matrix {layout} {field} {symmetry}", lines)
    try:
        matrix = io.mmread(BytesIO(plain), spmatrix=False)
    except (ValueError, OverflowError) as error:
        found = re.match(r"Line (\d+): (.*)", str(error))
        place, reason = (
            (lines.where(int(found[1]) - 2), found[2]) if found else (lines.origin, error)
        )
        raise UserError(f"{place}: {reason} Mend the entry, or the header.") from None
    undirected = symmetry == "symmetric"
    matrix = sparse.tril(matrix) if undirected else matrix
    edges = matrix_edges(matrix, options.node_set, lines.origin)
    return assemble(NodeSet(np.arange(size) + 1), edges, options, undirected)


def _joined(banner: str, lines: Lines) -> bytes:
    """Write the file as SciPy wants it, with no comments among the entries and no plus signs."""
    text = pa.LargeListArray.from_arrays([0, len(lines)], lines.text)
    body = pc.binary_join(text, pa.scalar("\n", pa.large_string()))[0].as_buffer()
    return b"\n".join([banner.encode(), body, b""]).replace(b"+", b"")


def _declared_size(lines: Lines, layout: str, symmetry: str, isolated: int) -> int:
    """Check the header against the file, before any memory is taken on its word."""
    if not len(lines):
        raise UserError(f"{lines.origin}: the file ends before the line of sizes. Fetch it again.")
    header, entries = lines[:1], len(lines) - 1
    wanted = ["rows", "columns", "entries"][: 3 if layout == "coordinate" else 2]
    sizes = r"\s+".join([r"\d{1,30}"] * len(wanted))
    header.refuse(~matches(header.text, sizes), f"should give the {', '.join(wanted)}. Mend it.")
    rows, columns, *counted = map(int, header.text[0].as_py().split())
    if rows != columns:
        raise UserError(f"{header.where(0)}: the matrix is {rows:,} × {columns:,}. Give a square.")
    below = rows * (rows - 1) // 2
    full = {"general": rows * rows, "symmetric": below + rows, "skew-symmetric": below}
    if (declared := counted[0] if counted else full[symmetry]) != entries:
        raise UserError(
            f"{header.where(0)}: the header declares {declared:,} entries, but the file has "
            f"{entries:,}. Mend the header, or fetch the file again."
        )
    if rows > 2 * entries + isolated:
        raise UserError(
            f"{header.where(0)}: the header declares {rows:,} nodes for only {entries:,} entries. "
            f"Mend it or, if it is right, raise `isolated:` from {isolated:,}."
        )
    return rows
