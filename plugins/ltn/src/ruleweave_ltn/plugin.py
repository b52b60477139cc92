"""What this plugin offers to the registry."""

from collections.abc import Iterator

from ruleweave import Options
from ruleweave.plugins import Component, hookimpl
from ruleweave_ltn import operators
from ruleweave_ltn.options import LogicOptions

RULEWEAVE_API = 1

_SEMANTICS = (
    ("probability", "The chance that a grounding holds.", "Probability", Options),
    ("product", "Product fuzzy logic.", "Product", operators.ProductOptions),
    (
        "stable_product",
        "Product logic with power means, as in Logic Tensor Networks.",
        "StableProduct",
        operators.StableProductOptions,
    ),
    ("godel", "Gödel fuzzy logic.", "Godel", operators.GodelOptions),
    ("lukasiewicz", "Łukasiewicz fuzzy logic.", "Lukasiewicz", operators.LukasiewiczOptions),
    ("log", "Product logic in log space, as in logLTN.", "Log", operators.LogOptions),
)


@hookimpl
def ruleweave_components() -> Iterator[Component]:
    logic = "Penalises the groundings that predictions break."
    yield Component("regularizer", "logic", logic, "ruleweave_ltn:LogicRegularizer", LogicOptions)
    for name, summary, target, options in _SEMANTICS:
        yield Component("semantics", name, summary, f"ruleweave_ltn:{target}", options)
