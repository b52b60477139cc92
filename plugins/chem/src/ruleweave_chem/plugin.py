"""What this plugin offers to the registry."""

from collections.abc import Iterator

from ruleweave.plugins import Component, hookimpl
from ruleweave_chem.options import DMPNNOptions, SmilesOptions

RULEWEAVE_API = 1


@hookimpl
def ruleweave_components() -> Iterator[Component]:
    summary = "A table of molecules as SMILES."
    yield Component("reader", "smiles", summary, "ruleweave_chem.reader:read_smiles", SmilesOptions)
    summary = "Messages along directed bonds, for molecules."
    yield Component("model", "dmpnn", summary, "ruleweave_chem.dmpnn:dmpnn", DMPNNOptions)
