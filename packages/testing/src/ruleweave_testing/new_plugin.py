"""`ruleweave new-plugin`."""

from pathlib import Path

import click

from ruleweave.plugins import KINDS


@click.command("new-plugin")
@click.argument("name")
@click.option(
    "--kind", type=click.Choice(KINDS), default="layer", show_default=True, help="What it gives."
)
def command(name: str, kind: str) -> None:
    """Write a working, tested plugin project into ./NAME, with one component called NAME."""
    from ruleweave_testing.project import Project

    project = Project(name, kind)
    project.write(Path(name))
    click.echo(
        f"Wrote the {kind} {project.component!r} to {Path(name, project.source)}. Next:\n\n"
        f"  pip install -e ./{name}\n  pytest {name}"
    )
