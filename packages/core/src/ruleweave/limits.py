"""Sizes past which work is refused before the memory is taken."""

from pydantic import PositiveInt

from ruleweave.options import Options


class Limits(Options):
    """The `limits:` block of an experiment."""

    groundings: PositiveInt = 20_000_000
    """Groundings of one rule or quantifier."""
    states: PositiveInt = 2**22
    """Combinations of predicted classes that one grounding, or exact enumeration, weighs."""
    values: PositiveInt = 400_000_000
    """Values in one tensor of a rule's loss: its groundings times those combinations."""
    nesting: PositiveInt = 100
    """Depth of a formula. A chain of one operator is flat."""
    nodes: PositiveInt = 1_000_000
    """Size of one rule once its derived predicates are written out."""


DEFAULT_LIMITS = Limits()
