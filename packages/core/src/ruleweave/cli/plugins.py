"""`ruleweave plugins`."""

import json
from collections import Counter
from typing import Any

import click

from ruleweave.cli.terminal import say
from ruleweave.errors import UserError
from ruleweave.plugins import Plugin, Registry, installed


@click.command("plugins")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(as_json: bool) -> None:
    """List what is installed, what each plugin gives, and what is broken and why."""
    registry = installed()
    conflicts = _conflicts(registry)
    if as_json:
        plugins = [_entry(plugin) for plugin in registry.plugins]
        click.echo(json.dumps({"plugins": plugins, "conflicts": conflicts}, indent=2))
        return
    for plugin in registry.plugins:
        status = "" if plugin.status == "ok" else f": {plugin.status}"
        say(f"{plugin.name} ({plugin.distribution} {plugin.version}){status}")
        if plugin.reason:
            say(f"  {plugin.reason}")
        for each in plugin.components:
            say(f"  {each.kind:<12} {each.name:<12} {each.summary}")
    for conflict in conflicts:
        say(f"Conflict: {conflict}")


def _entry(plugin: Plugin) -> dict[str, Any]:
    components = [{"kind": c.kind, "name": c.name, "summary": c.summary} for c in plugin.components]
    return vars(plugin) | {"components": components}


def _conflicts(registry: Registry) -> list[str]:
    names = Counter((c.name, c.rivals) for plugin in registry.plugins for c in plugin.components)
    found = []
    for name, kinds in (key for key, times in names.items() if times > 1):
        try:
            registry.find(name, *kinds)
        except UserError as error:
            found.append(str(error))
    return found
