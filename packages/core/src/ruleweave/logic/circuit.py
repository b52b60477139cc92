"""A rule as a circuit, whose leaves are known arrays and a model's predictions.

Every value in a circuit is [rows, cases]. A row is a grounding. A case is one combination of
values of the class variables in scope, the innermost varying fastest. Either axis may be 1.
"""

from dataclasses import dataclass

from ruleweave.graph.schema import Target
from ruleweave.logic import syntax as s
from ruleweave.logic.typed import Cell, Ranging, Rule

Axes = tuple[Ranging, ...]


@dataclass(frozen=True)
class Known(s.Node):
    """A formula or term that the data settles for each case, and so is an input array."""

    key: str
    source: s.Node
    axes: Axes
    per_row: bool
    is_term: bool = False
    branches = ("source",)


@dataclass(frozen=True)
class Predicted(s.Node):
    """A target's prediction at the rows in the input array `key`."""

    key: str
    cell: Cell
    target: Target
    branches = ("cell",)


@dataclass(frozen=True)
class Cases(s.Node):
    """Σ P(class) · body(class), over one cell's classes, within each of `width` cases."""

    subject: Predicted
    body: s.Node
    width: int
    branches = ("subject", "body")


@dataclass(frozen=True)
class Soft(s.Compare):
    """A comparison of predicted numbers. The rule wants it true (1), false (−1) or either (0)."""

    wanted: int = 0


@dataclass(frozen=True)
class OverRows(s.Quantified):
    """A quantifier whose own rows are grouped by the input arrays under `key`."""

    key: str = ""


@dataclass(frozen=True)
class OverClasses(s.Quantified):
    """A quantifier over `size` combinations of classes, within each of `width` cases."""

    size: int = 1
    width: int = 1


@dataclass(frozen=True)
class Unrolled(s.Node):
    """A body with too many cases, so that each grounding gets a decision diagram instead."""

    source: s.Node
    branches = ("source",)


@dataclass(frozen=True)
class Circuit:
    """A rule's `scope`, with a compiled body. Its input arrays' names start with `key`.

    Attributes:
        targets: Those that the rule reads.
        source: The body as it was, if decision diagrams take over where the compiled one errs.
    """

    rule: Rule
    key: str
    scope: s.Quantified
    targets: tuple[Target, ...] = ()
    source: s.Node | None = None
