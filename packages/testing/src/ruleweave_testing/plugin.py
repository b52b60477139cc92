"""What this package offers to the registry."""

from collections.abc import Iterator

from ruleweave.plugins import Component, hookimpl

RULEWEAVE_API = 1


@hookimpl
def ruleweave_components() -> Iterator[Component]:
    summary = "Write a working, tested plugin project."
    yield Component("command", "new-plugin", summary, "ruleweave_testing.new_plugin:command")
