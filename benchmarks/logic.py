"""How fast are parsing, grounding, recursion, exact probability and `infer`?"""

import re
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import ruleweave as rw
from benchmarks import tables

TWO_HOPS = "link(X, Y) & link(Y, Z) & topic(X, C) -> topic(Z, C)."
CLOSURE = "up(X, Y) :- link(X, Y). up(X, Z) :- up(X, Y), link(Y, Z). ~up(X, X)."
REACH = "reach(0). reach(Y) :- reach(X), link(X, Y)."

Work = Callable[[], object]


def main(arguments: Namespace) -> None:
    tables.header("Logic, best of 3", "Case", "Seconds")
    with TemporaryDirectory() as scratch:
        for name, prepare in _cases(Path(scratch)).items():
            if re.search(arguments.only, name):
                work = prepare()
                tables.row(name, f"{min(_seconds(work) for _ in range(3)):.2f}")


def _cases(scratch: Path) -> dict[str, Callable[[], Work]]:
    random = np.random.default_rng(0)
    spokes, hub = np.arange(1, 100_001), np.zeros(100_000, int)
    rules = (f"r{n} [0.5]: link(X, Y) & topic(X, c{n}) -> topic(Y, c{n})." for n in range(10_000))
    tangle = [random.choice(300, 2, replace=False) for _ in range(1_500)]
    return {
        "Parse 10,000 rules": lambda: partial(rw.logic.parse, "\n".join(rules)),
        "Ground two hops over a million edges, 4 million groundings": lambda: _ground(
            _graph(*random.integers(0, 250_000, (2, 1_000_000)))
        ),
        "Ground two hops through a hub of degree 100,000, sampled": lambda: _ground(
            _graph(np.r_[spokes, hub], np.r_[hub, spokes])
        ),
        "Transitive closure of a chain of 2,000 nodes": lambda: partial(
            rw.logic.audit, CLOSURE, _graph(np.arange(1_999), np.arange(1, 2_000))
        ),
        "`ruleweave infer` on 3 atoms, with start-up": lambda: _command(scratch),
        "`infer`: a weighted chain of 10,000 atoms": lambda: _weighted(
            [(n, n + 1) for n in range(9_999)]
        ),
        "`infer`: a weighted binary tree of 1,000 atoms": lambda: _weighted(
            [((n - 1) // 2, n) for n in range(1, 1_000)]
        ),
        "`infer`: a weighted grid of 8 × 8 atoms": lambda: _weighted(_grid(8)),
        "`infer`: reach across a grid of 8 × 8, with 112 uncertain links": lambda: partial(
            rw.logic.infer,
            "".join(f"0.8::link({a}, {b}). " for a, b in _grid(8)) + REACH + " query(reach(63)).",
        ),
        "`infer`: refuse 1,500 random pairs of 300 atoms": lambda: _refused(_weighted(tangle)),
    }


def _graph(senders: np.ndarray, receivers: np.ndarray) -> rw.Graph:
    rows = np.arange(max(senders.max(), receivers.max()) + 1)
    topic = rw.Column("class", rows % 7.0, tuple("abcdefg"))
    nodes = {"node": rw.NodeSet(rows, columns={"topic": topic})}
    return rw.Graph(nodes, {"link": rw.EdgeSet("node", "node", senders, receivers)})


def _ground(graph: rw.Graph) -> Work:
    program = rw.logic.typecheck(rw.logic.parse(TWO_HOPS), rw.Schema.of(graph, ["topic"]))
    return lambda: rw.logic.ground(program, rw.logic.compile_program(program, exact=True), graph)


def _grid(side: int) -> list[tuple[int, int]]:
    cells = [*product(range(side), range(side - 1))]
    across = [(row * side + n, row * side + n + 1) for row, n in cells]
    return across + [(n * side + column, (n + 1) * side + column) for column, n in cells]


def _weighted(pairs: list) -> Work:
    return partial(rw.logic.infer, "".join(f"[1]: x{a} <-> x{b}. " for a, b in pairs) + "[2]: x0.")


def _refused(work: Work) -> Work:
    def attempt() -> None:
        with suppress(rw.UserError):
            work()
            raise AssertionError("it was answered")

    return attempt


def _command(scratch: Path) -> Work:
    (path := scratch / "small.rules").write_text("[5]: y <- x1 & ~x2.")
    words = [sys.executable, "-m", "ruleweave", "infer", str(path), "--given", "y=0"]
    return partial(subprocess.run, words, check=True, stdout=subprocess.DEVNULL)


def _seconds(work: Work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
