"""How long do the homophily rule's loss and gradient take, here and in LTNtorch?"""

import re
import sys
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import graphs, peers, tables

CLASSES = 7
DIAGONAL = ("diagonal+ids", "diagonal+chances", "diagonal+dot")
CASES = {
    # The guarded form takes every pair of nodes, which on the larger graph is 10¹⁰.
    (2_700, 13_000, "symmetric"): (*DIAGONAL, "guarded"),
    (100_000, 1_000_000, "symmetric"): DIAGONAL,
    (2_700, 13_000, "directed"): DIAGONAL,
    (100_000, 1_000_000, "directed"): DIAGONAL,
}
"""LTNtorch's ways, by nodes, edges and kind. We fold an edge and its reverse into one grounding,
which a directed graph does not allow."""


def main(arguments: Namespace) -> None:
    python = peers.python_in(arguments.peers)
    columns = "Edges", "Library", "Way", "Step, ms", "Times ours", "Peak, GB"
    tables.header(f"Loss and gradient of the homophily rule, with {CLASSES} classes", *columns)
    with TemporaryDirectory() as scratch:
        for (nodes, edges, kind), ways in CASES.items():
            ways = [way for way in ways if re.search(arguments.only, f"{edges} {kind} {way}")]
            if not ways:
                continue
            _save(path := Path(scratch) / f"{edges}.npz", nodes, edges, kind)
            ours = peers.timed(sys.executable, "weave_logic", path, "homophily", "default")
            _row(f"{edges:,} {kind}", "ruleweave", "default", ours, ours)
            for way in ways:
                found = peers.timed(python, "ltntorch", path, "homophily", way)
                _row(f"{edges:,} {kind}", "LTNtorch", way, found, ours)


def _save(path: Path, nodes: int, edges: int, kind: str) -> None:
    """Store a graph whose features are the logits to differentiate by."""
    graphs.power_law(path, nodes, 2 * edges if kind == "directed" else edges)
    arrays = dict(np.load(path))
    if kind == "directed":
        arrays["edges"] = arrays["edges"][:, np.less(*arrays["edges"])]
    logits = arrays["features"][:, :CLASSES]
    np.savez(path, **arrays | {"features": logits, "labels": logits.argmax(axis=1)})


def _row(edges: str, library: str, way: str, found: dict, ours: dict) -> None:
    step, ratio = 1000 * found["step"], found["step"] / ours["step"]
    tables.row(edges, library, way, f"{step:,.2f}", f"{ratio:,.1f}", f"{found['peak']:.2f}")
