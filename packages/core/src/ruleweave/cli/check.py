"""`ruleweave check`."""

import json
from pathlib import Path

import click

import ruleweave as rw
from ruleweave.cli.run import overrides_option
from ruleweave.cli.terminal import plain, say, table


@click.command("check")
@click.argument("experiment", type=Path)
@overrides_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(experiment: Path, overrides: tuple[str, ...], as_json: bool) -> None:
    """Validate EXPERIMENT and audit its data against its rules, without training.

    The exit status is 1 if the data breaks a hard rule.
    """
    found = rw.check(experiment, overrides=overrides)
    sizes = {name: len(rows) for name, rows in found.graph.sets.items()}
    for note in found.missing:
        click.echo(plain(f"To run it, more is needed. {note}"), err=True)
    if as_json:
        rules = {
            n: each.summary() | {"examples": each.examples()} for n, each in found.rules.items()
        }
        targets = {target.key: target.kind for target in found.schema.targets}
        click.echo(json.dumps({"sets": sizes, "targets": targets, "rules": rules}, indent=2))
    else:
        say("Data: " + ", ".join(f"{name} ({size:,} rows)" for name, size in sizes.items()))
        for target in found.schema.targets:
            kind = f"{target.width} classes" if target.kind == "class" else target.kind
            say(f"Target: {target.key} ({kind})")
        _print_rules(found)
    raise SystemExit(1 if found.broken else 0)


def _print_rules(found: "rw.Check") -> None:
    if not found.rules:
        return
    say()
    rows = [
        [
            name,
            each.rule.weight if isinstance(each.rule.weight, str) else f"{each.rule.weight:g}",
            *(f"{count:,}" for count in (each.groundings, each.violations, each.skipped)),
            f"{each.satisfaction:.1%}" if each.groundings else "-",
        ]
        for name, each in found.rules.items()
    ]
    table(["rule", "weight", "groundings", "violations", "skipped", "holds"], rows)
    if violated := {name: each for name, each in found.rules.items() if each.violations}:
        say()
    for name, each in violated.items():
        verb = "is hard, and is broken" if name in found.broken else "fails"
        say(f"{name} {verb} at {each.cases(3)}{'; ...' if each.violations > 3 else ''}")
