"""Sizes past which work is refused before the memory is taken."""

from pydantic import PositiveInt

from ruleweave.options import Options


class Limits(Options):
    """The `limits:` block of an experiment."""

    groundings: PositiveInt = 20_000_000
    """Groundings of one rule or quantifier."""
    sample: PositiveInt = 1_000_000
    """Groundings that training draws from a rule that has more than `groundings`."""
    states: PositiveInt = 2**22
    """Combinations of predicted classes that one grounding, or exact inference, weighs."""
    values: PositiveInt = 400_000_000
    """Values in one tensor of a rule's loss: its groundings times those combinations."""
    cells: PositiveInt = 256
    """Predicted cells of one grounding whose exact probability needs a decision diagram."""
    nesting: PositiveInt = 100
    """Depth of a formula. A chain of one operator is flat."""
    nodes: PositiveInt = 1_000_000
    """Size of one rule or program when written out, and of its decision diagrams."""
    terms: PositiveInt = 4_096
    """Conjunctions that one rule becomes in disjunctive normal form, as in an RBM."""
    literals: PositiveInt = 20_000_000
    """Literals in those conjunctions over all ground rules: the weights of an RBM."""
    conflicts: PositiveInt = 200_000
    """Conflicts in which a SAT solver must tell whether an RBM's hard rules can hold."""
    steps: PositiveInt = 1_000_000
    """Steps of resolution in grounding a ProbLog program."""
    batch_nodes: PositiveInt = 1_000_000
    """Nodes of a graph that a model takes whole. A larger one is sampled."""
    batch_edges: PositiveInt = 10_000_000
    """Likewise its edges that carry messages, counted once for each direction."""
    repair_seconds: PositiveInt = 60
    """Time to search for the most probable predictions that satisfy the hard rules."""


DEFAULT_LIMITS = Limits()
