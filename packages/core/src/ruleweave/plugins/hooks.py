"""The hooks that a plugin's entry-point module implements."""

from collections.abc import Iterable

import pluggy

from ruleweave.plugins.component import Component

API_VERSION = 1
"""A plugin states the version that it was written for, as `RULEWEAVE_API = 1`."""

hookspec = pluggy.HookspecMarker("ruleweave")
hookimpl = pluggy.HookimplMarker("ruleweave")


@hookspec
def ruleweave_components() -> Iterable[Component]:  # type: ignore[empty-body]
    """Describe what the plugin offers, without importing any of it."""
