"""The solvers that are published systems. This module imports nothing heavy."""

from typing import ClassVar, Literal

from pydantic import FilePath, PositiveInt

from ruleweave import Options
from ruleweave.plugins import Component


class SystemOptions(Options):
    seconds: ClassVar[float] = 30.0
    """The usual time limit. Starting TensorFlow can take all of a shorter one."""
    weights: FilePath | None = None
    """A `.keras` file of your own network, in place of the shipped one."""
    size: PositiveInt = 5_000_000
    """The largest problem that it takes: variables, and their places in constraints."""


class TreeOptions(SystemOptions):
    guide: Literal["gcn", "random"] = "gcn"
    """What scores the vertices."""


def _solver(name: str, summary: str, options: type[Options] = SystemOptions) -> Component:
    target = f"{__package__}.solvers:{name.partition('.')[2]}"
    return Component("solver", name, summary, target, options)


COMPONENTS = (
    _solver("sat.neurosat", "An assignment decoded from NeuroSAT's states."),
    _solver("color.gnn", "A colouring decoded from the decision network's states."),
    _solver("sudoku.rrn", "The recurrent relational network."),
    *(
        _solver(f"{problem}.tree", "Tree search guided by a GCN.", TreeOptions)
        for problem in ("mis", "mvc", "clique")
    ),
)
