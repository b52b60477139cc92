"""The nodes of a formula whose names have been resolved."""

from dataclasses import dataclass

from ruleweave.logic import syntax as s

Domain = str | tuple[s.Node, ...]
"""The name of an input or constant, whose rows are the individuals; or a list of terms."""


@dataclass(frozen=True)
class Each(s.Variable):
    """A variable that takes the rows of `domain` along an axis, which its diagonal shares."""

    domain: Domain
    axis: int


@dataclass(frozen=True)
class Number(s.Node):
    value: int | float


@dataclass(frozen=True)
class Named(s.Node):
    """A declared constant."""

    name: str


class Lookup(s.Call):
    """A cell of an input, which has an axis for each argument."""


class Applied(s.Call):
    """What a network gives for its arguments."""


class Distance(s.Call):
    """The Euclidean distance between two terms."""


@dataclass(frozen=True)
class Atom(s.Node):
    """The output of a predicate's network that `choice` picks."""

    call: Applied
    choice: s.Node
    branches = ("call", "choice")


class Smooth(s.Compare):
    """A comparison of learned values, which is true by degrees."""


@dataclass(frozen=True)
class Crisp(s.Node):
    """A formula that the data settles, and so is classically true or false."""

    formula: s.Node
    branches = ("formula",)


def axes_of(node: s.Node) -> tuple[int, ...]:
    """Return the axes of a node's free variables, by first appearance."""
    return tuple(dict.fromkeys(v.axis for v in node.free_variables if isinstance(v, Each)))


def is_identity(node: s.Node) -> bool:
    """Tell whether a node asks if two variables of one domain name the same row."""
    match node:
        case s.Compare("=" | "!=", Each(domain=one), Each(domain=other)):
            return one == other
    return False
