"""`ruleweave check`."""

import json
from pathlib import Path

import click

import ruleweave as rw
from ruleweave.cli.run import overrides_option
from ruleweave.cli.terminal import show
from ruleweave.display import plain


@click.command("check")
@click.argument("experiment", type=Path)
@overrides_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(experiment: Path, overrides: tuple[str, ...], as_json: bool) -> None:
    """Validate EXPERIMENT and audit its data against its rules, without training.

    The exit status is 1 if the data breaks a hard rule.
    """
    from ruleweave.report import summaries  # Help should not wait for NumPy.

    found = rw.check(experiment, overrides=overrides)
    for note in found.missing:
        click.echo(plain(f"To run it, more is needed. {note}"), err=True)
    if as_json:
        sizes = {name: len(rows) for name, rows in found.graph.sets.items()}
        rules = {
            n: each.summary() | {"examples": each.examples()} for n, each in found.rules.items()
        }
        targets = {target.key: target.kind for target in found.schema.targets}
        click.echo(json.dumps({"sets": sizes, "targets": targets, "rules": rules}, indent=2))
    else:
        show(summaries.check(found))
    raise SystemExit(1 if found.broken else 0)
