"""`ruleweave explain`."""

import json
from pathlib import Path

import click

import ruleweave as rw
from ruleweave.cli.terminal import say, show


@click.command("explain", context_settings={"ignore_unknown_options": True})  # An id may be -5.
@click.argument("run", type=Path)
@click.argument("id_", metavar="ID")
@click.option("--target", metavar="COLUMN", help="Which prediction, if the row has several.")
@click.option(
    "--data",
    type=Path,
    metavar="NEW",
    help="A table, or YAML with a data: block, if not the run's.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(run: Path, id_: str, target: str | None, data: Path | None, as_json: bool) -> None:
    """Show the rules, neighbours and features behind the prediction of RUN for the row ID.

    After `task: link`, ID may also be a fact or a question, such as "parent(ann, ?)".
    """
    from ruleweave.report import summaries  # Help should not wait for NumPy.

    loaded = rw.load(run)
    found = loaded.explain(id_, target, data=data)
    if as_json:
        click.echo(json.dumps(found.as_dict(), indent=2))
        return
    if not isinstance(found, rw.Explanation):
        say(str(found))
        return
    show(summaries.explanation(found))
    others = [
        t.name for t in loaded.schema.targets if t.set == found.set and t.name != found.target
    ]
    if others and target is None:
        say(f"\nThe row's other predictions need --target: {', '.join(others)}.")
