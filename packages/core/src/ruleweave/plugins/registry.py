"""Discovering plugins, each behind a guard, and finding their components by name."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Literal

import pluggy

from ruleweave.errors import UserError, suggest
from ruleweave.plugins import catalogue, hooks
from ruleweave.plugins.component import Component

BLOCK_VARIABLE = "RULEWEAVE_BLOCK"


@dataclass(frozen=True)
class Plugin:
    """An entry point and what came of loading it. `reason` says why it is broken."""

    name: str
    distribution: str
    version: str
    status: Literal["ok", "broken", "blocked"] = "ok"
    components: tuple[Component, ...] = ()
    reason: str | None = None

    def answers_to(self, names: Iterable[str]) -> bool:
        return not {_plain(self.name), _plain(self.distribution)}.isdisjoint(map(_plain, names))


class Registry:
    """The plugins behind some entry points. Those named in `blocked` are never imported."""

    def __init__(self, points: Iterable[EntryPoint] = (), blocked: Iterable[str] = ()) -> None:
        self.plugins: list[Plugin] = []
        blocked = [*blocked]
        for point in sorted(points, key=lambda each: (each.name, each.value)):
            found = point.dist.metadata.json if point.dist else {}  # Empty, if half installed.
            owner = str(found.get("name", point.value)), str(found.get("version", ""))
            if (plugin := Plugin(point.name, *owner)).answers_to(blocked):
                self.plugins.append(replace(plugin, status="blocked"))
            else:
                self.plugins.append(_guarded(plugin, point.load))

    def register(self, *components: Component, name: str = "notebook") -> None:
        """Add components from code, replacing any of the same name that were added this way."""
        new = {(each.kind, each.name) for each in components}
        old = [each for each in self.plugins if (each.name, each.distribution) == (name, "code")]
        kept = [c for plugin in old for c in plugin.components if (c.kind, c.name) not in new]
        self.plugins = [each for each in self.plugins if each not in old]
        self.plugins.append(Plugin(name, "code", "", components=(*kept, *components)))

    def block(self, name: str) -> None:
        """Withdraw a plugin, by the name of its entry point or its distribution."""
        if not any(plugin.answers_to([name]) for plugin in self.plugins):
            raise UserError(f"no plugin {name!r}.{suggest(name, (p.name for p in self.plugins))}")
        self.plugins = [
            replace(each, status="blocked", components=()) if each.answers_to([name]) else each
            for each in self.plugins
        ]

    def offers(self, *kinds: str) -> list[tuple[Plugin, Component]]:
        return [(p, each) for p in self.plugins for each in p.components if each.kind in kinds]

    def find(self, name: str, *kinds: str) -> Component:
        """Return the one component of this name and one of these kinds."""
        return self.offer(name, *kinds)[1]

    def offer(self, name: str, *kinds: str) -> tuple[Plugin, Component]:
        """Like `find`, and also return the plugin that the component comes from."""
        found = [offer for offer in self.offers(*kinds) if offer[1].name == name]
        if not found:
            raise self._missing(name, kinds)
        if len(found) > 1:
            owners = " and ".join(plugin.distribution for plugin, _ in found)
            raise UserError(
                f"the {kinds[0]} {name!r} is given by both {owners}. Uninstall one, or block it "
                f"with {BLOCK_VARIABLE}={found[-1][0].distribution}."
            )
        return found[0]

    def _missing(self, name: str, kinds: tuple[str, ...]) -> UserError:
        ours = catalogue.offered(kinds)
        idle = [plugin for plugin in self.plugins if plugin.status != "ok"]
        if folder := ours.get(name):
            idle = [each for each in idle if each.answers_to([folder.rpartition("/")[2]])]
            if not idle:
                advice = catalogue.how_to_install(folder)
                return catalogue.MissingPlugin(f"the {kinds[0]} {name!r} comes from {advice}")
        hint = "" if folder else suggest(name, [*(c.name for _, c in self.offers(*kinds)), *ours])
        for plugin in idle:
            reason = f": {plugin.reason}" if plugin.reason else "."
            hint += f" The plugin {plugin.distribution} is {plugin.status}{reason}"
        return UserError(f"no {kinds[0]} {name!r}.{hint}")


@cache
def installed() -> Registry:
    """Return this process's registry: every installed plugin, less those in `RULEWEAVE_BLOCK`."""
    blocked = os.environ.get(BLOCK_VARIABLE, "").replace(",", " ").split()
    return Registry(entry_points(group="ruleweave"), blocked)


def _guarded(plugin: Plugin, load: Callable[[], object]) -> Plugin:
    try:
        return replace(plugin, components=_components(load()))
    except UserError as error:
        return replace(plugin, status="broken", reason=str(error))
    except (Exception, SystemExit) as error:
        return replace(plugin, status="broken", reason=f"{type(error).__name__}: {error}")


def _components(module: object) -> tuple[Component, ...]:
    if (wanted := getattr(module, "RULEWEAVE_API", hooks.API_VERSION)) != hooks.API_VERSION:
        raise UserError(f"it wants plugin API {wanted!r}, and this is API {hooks.API_VERSION}.")
    # A manager of its own tells which plugin gave what, and keeps its mistakes from the others.
    manager = pluggy.PluginManager("ruleweave")
    manager.add_hookspecs(hooks)
    manager.register(module)
    known = [name for name in vars(hooks) if name.startswith("ruleweave_")]
    for caller in manager.get_hookcallers(module) or ():
        if not caller.has_spec() and not all(each.optionalhook for each in caller.get_hookimpls()):
            raise UserError(f"there is no hook {caller.name!r}.{suggest(caller.name, known)}")
    if not (results := manager.hook.ruleweave_components()):
        raise UserError("it has no function ruleweave_components, marked @hookimpl, that returns.")
    components = tuple(each for result in results for each in result)
    if strays := [each for each in components if not isinstance(each, Component)]:
        raise UserError(f"ruleweave_components gave {strays[0]!r}, which is no Component.")
    return components


def _plain(name: str) -> str:
    return name.casefold().replace("_", "-")
