"""`ruleweave infer`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from ruleweave.cli.pairs import pair, settings_and_limits
from ruleweave.cli.terminal import show
from ruleweave.errors import UserError
from ruleweave.names import BOOLEANS
from ruleweave.options import validated
from ruleweave.plugins import installed


@click.command("infer")
@click.argument("rules", type=Path)
@click.option("--given", multiple=True, metavar="ATOM=0|1", help="What is known, such as rain=1.")
@click.option("--facts", type=Path, metavar="FILE", help="Triples to apply the rules to.")
@click.option("--query", "queries", multiple=True, metavar="ATOM", help="Such as 'likes(ann, Y)'.")
@click.option("--method", default="exact", show_default=True, metavar="NAME", help="How to reason.")
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    help="A setting of the method, or a limit, such as limits.nodes=5000000.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(
    rules: Path,
    given: tuple[str, ...],
    facts: Path | None,
    queries: tuple[str, ...],
    method: str,
    settings: tuple[str, ...],
    as_json: bool,
) -> None:
    """Give each atom's probability, and its value in a most probable world.

    RULES is a file of weighted formulas over ground atoms, weighted clauses to apply to facts, or
    a ProbLog program.
    """
    from ruleweave.logic.reasoning.asking import infer
    from ruleweave.report import summaries

    options, limits = settings_and_limits(settings, "limits.nodes=5000000")
    graph = _graph(facts) if facts else None
    found = infer(rules, _truths(given), method, limits, options, facts=graph, queries=queries)
    if as_json:
        click.echo(json.dumps(asdict(found), indent=2))
    else:
        show(summaries.answer(found))


def _graph(path: Path) -> Any:
    reader = installed().find("facts", "reader")
    return reader.load()(validated(reader.options, {"path": path}, "--facts"))


def _truths(given: tuple[str, ...]) -> dict[str, int]:
    truths: dict[str, int] = {}
    for atom, text in (pair(each, "--given", "rain=1") for each in given):
        if (truth := BOOLEANS.get(text.casefold())) is None:
            raise UserError(f"{atom!r} is given as {text!r}, but an atom is 0 or 1.")
        if truths.setdefault(atom, truth) != truth:
            raise UserError(f"{atom!r} is given as both 0 and 1.")
    return truths
