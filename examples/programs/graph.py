"""A function as a graph of syntax and data flow (Allamanis, Brockschmidt and Khademi, 2018)."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np

import ruleweave as rw

from .dataflow import LastAccess
from .function import Function

RELATIONS = "child", "next_token", "same_spelling", "computed_from", "last_read", "last_write"
CODES = 4096
"""How many numbers the labels of nodes are hashed to."""


class Program:
    """What follows from the names that a function has now, be they right or wrong."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.last_read, self.last_write = (LastAccess(function, by) for by in ("reads", "writes"))
        self.tokens = [row for row, name in enumerate(function.names) if name]
        self.spelt: dict[str, list[int]] = defaultdict(list)
        for row in self.tokens:
            self.spelt[_stem(function.names[row])].append(row)

    def edges(self) -> Iterator[list[tuple[int, int]]]:
        """Yield the pairs of rows in each of `RELATIONS`."""
        function = self.function
        yield [(parent, row) for row, parent in enumerate(function.parents) if row]
        yield [*pairwise(self.tokens)]
        yield [pair for rows in self.spelt.values() for pair in pairwise(rows)]
        yield function.computed_from
        for last in self.last_read, self.last_write:
            yield [
                (row, end) for row in function.mentions for end in last(row, function.names[row])
            ]

    def links(self, row: int, name: str) -> tuple[list[int], ...]:
        """Return a read, and the rows that it would be linked to if it were of `name`."""
        return [row], self.last_read(row, name), self.last_write(row, name), self.spelt[_stem(name)]

    def codes(self, row: int, name: str) -> tuple[int, ...]:
        """Label a node: its kind, role and last word, and how far off its `name` recurs."""
        rows = self.spelt[_stem(name)] if name else []
        before, after = bisect_left(rows, row), bisect_right(rows, row)
        back = row - rows[before - 1] if before else 0
        ahead = rows[after] - row if after < len(rows) else 0
        return (
            _code("kind", self.function.kinds[row]),
            _code("role", self.function.roles[row]),
            _code("word", name.rpartition("_")[2].lower()),
            _code("back", (back**2).bit_length()),
            _code("ahead", (ahead**2).bit_length()),
        )


def as_graph(programs: Sequence[Program]) -> rw.Graph:
    """Put programs side by side. The features of a node are its `codes`."""
    pairs: dict[str, list[int]] = {name: [] for name in RELATIONS}
    codes: list[tuple[int, ...]] = []
    for program in programs:
        start, names = len(codes), program.function.names
        for relation, edges in zip(RELATIONS, program.edges(), strict=True):
            pairs[relation] += [start + row for edge in edges for row in edge]
        codes += map(program.codes, range(len(names)), names)
    return rw.Graph(
        {"node": rw.NodeSet(range(len(codes)), features=np.array(codes))},
        {
            relation: rw.EdgeSet("node", "node", ends[::2], ends[1::2], reverse=True)
            for relation, ends in pairs.items()
        },
    )


def _stem(name: str) -> str:
    """`self._size = size` spells one thing twice."""
    return name.strip("_")


@lru_cache(2**16)
def _code(*label: object) -> int:
    return crc32(repr(label).encode()) % CODES
