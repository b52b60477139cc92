"""The syntax tree of the rule language."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import is_not
from typing import ClassVar, Literal, Self

from ruleweave.display import shown_as
from ruleweave.errors import counted, listing
from ruleweave.logic.source import NOWHERE, Span

Weight = float | Literal["hard", "learn"]
Quantifier = Literal["forall", "exists", "atleast", "atmost", "exactly"]


@dataclass(frozen=True)
class Node:
    """A term or formula. Two nodes are equal if they say the same, wherever they stand."""

    span: Span = field(default=NOWHERE, kw_only=True, compare=False, repr=False)
    branches: ClassVar[tuple[str, ...]] = ()
    """The fields that hold a node or a tuple of nodes."""

    def children(self) -> Iterator["Node"]:
        for name in self.branches:
            branch = getattr(self, name)
            yield from branch if isinstance(branch, tuple) else (branch,)

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all below it, in reading order."""
        stack: list[Node] = [self]
        while stack:
            yield (node := stack.pop())
            for name in node.branches[::-1]:
                branch = getattr(node, name)
                stack += branch[::-1] if isinstance(branch, tuple) else (branch,)

    @cached_property
    def free_variables(self) -> tuple["Variable", ...]:
        """The variables that no quantifier within this node binds, by first appearance."""
        if isinstance(self, Variable):
            return (self,)
        # From the leaves up: Python 3.12 has a fixed limit on recursion through a descriptor.
        stack = self._unvisited()
        while stack:
            if waiting := stack[-1]._unvisited():
                stack += waiting
            else:
                _ = stack.pop().free_variables
        bound = {*self.variables} if isinstance(self, Quantified) else ()
        found = (variable for child in self.children() for variable in child.free_variables)
        return tuple(dict.fromkeys(variable for variable in found if variable not in bound))

    def _unvisited(self) -> list["Node"]:
        return [child for child in self.children() if "free_variables" not in vars(child)]

    def map(self, change: Callable[["Node"], "Node"]) -> Self:
        """Return this node with each child changed."""
        changed = {}
        for name in self.branches:
            old = getattr(self, name)
            if isinstance(old, tuple):
                if any(map(is_not, new := tuple(map(change, old)), old)):
                    changed[name] = new
            elif (child := change(old)) is not old:
                changed[name] = child  # type: ignore[assignment]
        return replace(self, **changed) if changed else self  # type: ignore[arg-type]


@dataclass(frozen=True)
class Variable(Node):
    name: str

    @property
    def spelling(self) -> str:
        """The name as the user typed it, without the mark that keeps namesakes apart."""
        return self.name.partition("#")[0]


@dataclass(frozen=True)
class Constant(Node):
    """A number or quoted string, kept as spelt: `007` may be an id."""

    text: str

    @property
    def is_numeral(self) -> bool:
        """Whether it is written with no quotes."""
        return self.span.source.text[self.span.start] in "-−–.0123456789"


@dataclass(frozen=True)
class Call(Node):
    """`name(arguments)` or a lone word: an atom, a column's value or a constant."""

    name: str
    arguments: tuple[Node, ...] = ()
    branches = ("arguments",)


@dataclass(frozen=True)
class Arithmetic(Node):
    """Operands combined from left to right, with an operator between each two."""

    operators: tuple[str, ...]
    operands: tuple[Node, ...]
    branches = ("operands",)


@dataclass(frozen=True)
class Compare(Node):
    operator: str
    left: Node
    right: Node
    branches = ("left", "right")


@dataclass(frozen=True)
class Not(Node):
    operand: Node
    branches = ("operand",)


@dataclass(frozen=True)
class Chain(Node):
    """Any number of formulas under one connective."""

    operands: tuple[Node, ...]
    branches = ("operands",)


class And(Chain):
    """True if all operands are; with none, it is `true`."""


class Or(Chain):
    """True if some operand is; with none, it is `false`."""


class Xor(Chain):
    """True if an odd number of operands are."""


TRUE, FALSE = And(()), Or(())
TRUTHS = {"true": TRUE, "false": FALSE}


@dataclass(frozen=True)
class Implies(Node):
    body: Node
    head: Node
    branches = ("body", "head")


@dataclass(frozen=True)
class Iff(Node):
    left: Node
    right: Node
    branches = ("left", "right")


@dataclass(frozen=True)
class Quantified(Node):
    """A formula over the values of `variables` that satisfy every guard.

    Users write no guards: normalisation moves observed conditions there from the body.
    """

    quantifier: Quantifier
    variables: tuple[Variable, ...]
    body: Node
    count: int = 0
    guards: tuple[Node, ...] = ()
    branches = ("variables", "guards", "body")


@dataclass(frozen=True)
class Clause(Node):
    """`head :- body`: a definition if the head is not in the data, otherwise an implication."""

    head: Node
    body: Node
    branches = ("head", "body")


@dataclass(frozen=True)
class Chance(Node):
    """ProbLog's `probability::atom`."""

    probability: Node
    atom: Node
    branches = ("probability", "atom")


@dataclass(frozen=True)
class Statement:
    """A formula with its header. `name` and `weight` are `None` where the user gave none."""

    formula: Node
    name: str | None = None
    weight: Weight | None = None
    span: Span = field(default=NOWHERE, compare=False, repr=False)


@dataclass(frozen=True)
class Theory:
    """Statements in the order in which they were written. Its `str` parses to an equal theory."""

    statements: tuple[Statement, ...] = ()

    _repr_html_ = shown_as("text")

    def __repr__(self) -> str:
        names = listing((each.name or each.span.text for each in self.statements), 3)
        return f"Theory({counted(len(self), 'statement')}: {names})"

    def __len__(self) -> int:
        return len(self.statements)

    def __str__(self) -> str:
        return "\n".join(f"{statement.span.text}." for statement in self.statements)


def atoms(formula: Node) -> Iterator[Call | Compare]:
    """Yield the calls and comparisons that stand as formulas, and none of the terms in them."""
    if isinstance(formula, Call | Compare):
        yield formula
    else:
        for child in formula.children():
            yield from atoms(child)


def literal(term: Node) -> str | None:
    """Return the text of a number, string or lone word, and `None` for any other term."""
    if isinstance(term, Call) and not term.arguments:
        return term.name
    return term.text if isinstance(term, Constant) else None


def substitute(node: Node, replacements: "dict[Node, Node]") -> Node:
    """Replace whole subtrees. Bound variables must not share a name with any in `replacements`."""
    kinds = {type(old) for old in replacements}

    def visit(node: Node) -> Node:
        if type(node) in kinds and node in replacements:
            return replacements[node]
        return node.map(visit)

    return visit(node)
