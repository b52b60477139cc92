"""The leaves that the type check puts in place of names, and the rules that it gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ruleweave.graph.schema import Schema
from ruleweave.logic.source import Span
from ruleweave.logic.syntax import Node, Quantified, Variable, Weight


@dataclass(frozen=True)
class Ranging(Variable):
    """A variable with its range: a node set, the values of one of its columns, or any number.

    `classes` marks one that ranges over the classes of a target.
    """

    set: str | None = None
    column: str | None = None
    classes: bool = False

    @property
    def is_node(self) -> bool:
        return self.set is not None and self.column is None


@dataclass(frozen=True)
class Entity(Node):
    """One node, by the user's id."""

    set: str
    id: str


@dataclass(frozen=True)
class Value(Node):
    """A number, or the label of a class."""

    value: float | str


@dataclass(frozen=True)
class Related(Node):
    """An atom of an edge set or a recursive predicate."""

    relation: str
    arguments: tuple[Node, ...]
    branches = ("arguments",)


@dataclass(frozen=True)
class Edge(Node):
    """The row of an edge set between two nodes. A comparison that reads a missing one is false."""

    relation: str
    arguments: tuple[Node, ...]
    branches = ("arguments",)

    @property
    def atom(self) -> Related:
        return Related(self.relation, self.arguments, span=self.span)


@dataclass(frozen=True)
class Cell(Node):
    """The value of a column at a node or edge. It is `learned` if a model predicts the column."""

    set: str
    column: str
    row: Node
    learned: bool = False
    branches = ("row",)


@dataclass(frozen=True)
class Rule:
    """A constraint: `formula` holds for all values of its free variables."""

    name: str
    weight: Weight
    formula: Node
    span: Span

    @property
    def learned(self) -> bool:
        """Whether the rule says something about a target."""
        return bool(learned_cells(self.formula))


@dataclass(frozen=True)
class Definition:
    """One clause of a recursive predicate: `head` holds wherever `scope` has a grounding."""

    head: Related
    scope: Quantified


@dataclass(frozen=True)
class Program:
    """A theory that fits a schema.

    Attributes:
        rules: The constraints, with every derived predicate written out unless it is recursive.
        strata: The recursive definitions in groups, each using only itself and earlier groups.
        signatures: The node sets of each recursive predicate's arguments.
    """

    schema: Schema
    rules: tuple[Rule, ...]
    strata: tuple[tuple[Definition, ...], ...] = ()
    signatures: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


def learned_cells(node: Node) -> tuple[Cell, ...]:
    """Return the distinct cells below `node` that a model predicts, by first appearance."""
    cells = (each for each in node.walk() if isinstance(each, Cell) and each.learned)
    return tuple(dict.fromkeys(cells))


def edges_read(*nodes: Node) -> tuple[Edge, ...]:
    """Return the distinct edges whose columns are read below `nodes`."""
    below = (each for node in nodes for each in node.walk())
    return tuple(dict.fromkeys(each for each in below if isinstance(each, Edge)))
