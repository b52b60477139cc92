"""The `ruleweave` command, which finds its subcommands in the registry."""

import logging
import sys
from collections.abc import Sequence
from time import monotonic
from typing import Any

import click

from ruleweave.display import plain
from ruleweave.errors import UserError
from ruleweave.plugins import installed

BEGAN = "ruleweave.began"
"""The key in the context's `meta` of the moment before the command was imported."""


def _as_text(record: logging.LogRecord) -> bool:
    """A warning may quote a user's names."""
    record.msg, record.args = plain(record.getMessage()), ()
    return True


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*dict.fromkeys(component.name for _, component in installed().offers("command"))]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        ctx.meta[BEGAN] = monotonic()
        command: click.Command = installed().find(cmd_name, "command").load()
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        # From the descriptors, so that help imports no command.
        with formatter.section("Commands"):
            formatter.write_dl(
                [(each.name, each.summary) for _, each in installed().offers("command")]
            )

    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        words = [*(sys.argv[1:] if args is None else args)]
        logging.getLogger("ruleweave").addFilter(_as_text)
        try:
            return super().main([word for word in words if word != "--debug"], *more, **options)
        except UserError as error:
            if "--debug" in words:
                raise
            click.echo(plain(str(error)), err=True)
            sys.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--debug", is_flag=True, expose_value=False, help="Show a mistake's traceback.")
@click.version_option(package_name="ruleweave-core", prog_name="ruleweave")
def main() -> None:
    """Write what you know as rules, point at your data, and get a model that uses both."""
