"""A function as a list of nodes, and the faults that can be planted in it."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np

from .control import ControlFlow, Step, Variable
from .syntax import descend, kind, spelling

_ASSIGNMENTS = (
    *(ast.Assign, ast.AugAssign, ast.AnnAssign, ast.NamedExpr),
    *(ast.For, ast.AsyncFor, ast.comprehension),
)
_RECEIVERS = {"self", "cls"}
"""Names that nobody mistakes for another."""


@dataclass(frozen=True)
class Function:
    """The nodes of a syntax tree, each after its parent.

    Only `names` depends on which variable a read mentions, and so only it can show a fault.

    Attributes:
        rows: The number of each node.
        mentions: The step of each row that reads or writes a variable.
        choices: For each read that could be misused, the variables that surely have a value there.
    """

    rows: dict[ast.AST, int]
    parents: list[int]
    roles: list[str]
    kinds: list[str]
    names: list[str]
    steps: list[Step]
    mentions: dict[int, int]
    choices: dict[int, list[str]]
    computed_from: list[tuple[int, int]]

    @classmethod
    def of(cls, tree: ast.AST) -> Self:
        nodes, above, roles = zip(*descend(tree), strict=True)
        rows = {node: row for row, node in enumerate(nodes)}
        steps = ControlFlow(tree).steps
        mentions = {rows[step.node]: number for number, step in enumerate(steps) if step.node}
        choices = {
            rows[step.node]: names
            for step, names in _assigned(steps)
            if step.reads and not step.writes and len(names) > 1 and spelling(step.node) in names
        }
        parents, computed_from = [rows[node] for node in above], [*_computed_from(rows, steps)]
        labels = [*roles], [*map(kind, nodes)], [*map(spelling, nodes)]
        return cls(rows, parents, *labels, steps, mentions, choices, computed_from)

    def __len__(self) -> int:
        return len(self.names)

    def rivals(self, row: int) -> list[str]:
        """Return the other variables that a read could mention."""
        return [name for name in self.choices[row] if name != self.names[row]]

    def repairs(self) -> list[tuple[int, str]]:
        """Return each read that could be misused, with each of its `rivals`."""
        return [(row, name) for row in self.choices for name in self.rivals(row)]

    def planted(self, random: np.random.Generator, count: int = 1) -> tuple[Self, dict[int, str]]:
        """Make `count` reads mention a rival. Return that function, and the right names by row."""
        names, rows = self.names.copy(), random.permutation([*self.choices])[:count].tolist()
        for row in rows:
            names[row] = (rivals := self.rivals(row))[random.integers(len(rivals))]
        return replace(self, names=names), {row: self.names[row] for row in rows}


Fault = tuple[Function, dict[int, str]]
"""What `Function.planted` gives."""


def _assigned(steps: list[Step]) -> Iterator[tuple[Step, list[str]]]:
    """Yield each step with the visible variables that every path to it has written."""
    written: list[set[Variable]] = []
    for number, step in enumerate(steps):
        # A way back to the head of a loop can only have written more.
        paths = [written[each] for each in step.previous if each < number]
        written.append(known := set.intersection(*paths) if paths else set())
        if step.writes:
            variable = (name := spelling(step.node)), step.scope[name]
            is_deleted = isinstance(getattr(step.node, "ctx", None), ast.Del)
            (known.discard if is_deleted else known.add)(variable)
        yield step, sorted({name for name, _ in known & step.scope.items()} - _RECEIVERS)


def _computed_from(rows: dict[ast.AST, int], steps: list[Step]) -> Iterator[tuple[int, int]]:
    """Pair each variable that is assigned with each that its value reads."""
    reads = {step.node for step in steps if step.reads}
    writes = {step.node for step in steps if step.writes}
    for node in rows:
        if isinstance(node, _ASSIGNMENTS) and (value := getattr(node, "iter", None) or node.value):
            sources = [rows[each] for each in ast.walk(value) if each in reads]
            for target in getattr(node, "targets", None) or [node.target]:
                yield from product([rows[n] for n in ast.walk(target) if n in writes], sources)
