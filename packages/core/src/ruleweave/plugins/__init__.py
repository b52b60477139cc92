"""Finding components: what a plugin declares, and how the rest of ruleweave asks for it."""

from ruleweave.plugins.component import KINDS, Component
from ruleweave.plugins.hooks import API_VERSION, hookimpl
from ruleweave.plugins.registry import Plugin, Registry, installed

__all__ = ["API_VERSION", "KINDS", "Component", "Plugin", "Registry", "hookimpl", "installed"]
