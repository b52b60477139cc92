"""What this plugin offers to the registry."""

from collections.abc import Iterator

from ruleweave.plugins import Component, hookimpl

RULEWEAVE_API = 1


@hookimpl
def ruleweave_components() -> Iterator[Component]:
    yield from ()
