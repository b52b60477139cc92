"""What this plugin offers to the registry."""

from collections.abc import Iterator

from ruleweave.plugins import Component, hookimpl
from ruleweave_ltn.options import LogicOptions

RULEWEAVE_API = 1


@hookimpl
def ruleweave_components() -> Iterator[Component]:
    logic = "Penalises the groundings that predictions break."
    yield Component("regularizer", "logic", logic, "ruleweave_ltn:LogicRegularizer", LogicOptions)
    probability = "The chance that a grounding holds."
    yield Component("semantics", "probability", probability, "ruleweave_ltn:Probability")
    yield Component("semantics", "product", "Product fuzzy logic.", "ruleweave_ltn:Product")
