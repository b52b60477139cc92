"""What this plugin offers to the registry."""

from collections.abc import Iterator

from ruleweave.plugins import Component, hookimpl
from ruleweave_text.options import TextOptions

RULEWEAVE_API = 1


@hookimpl
def ruleweave_components() -> Iterator[Component]:
    summary = "A table of texts, as a graph of documents and words."
    yield Component("reader", "text", summary, "ruleweave_text.reader:read_text", TextOptions)
