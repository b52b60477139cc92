"""Printing the result of `solve`, or those of a series."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import click

from ruleweave.cli.terminal import say, show
from ruleweave.errors import UserError, counted
from ruleweave.problems.solving import Result
from ruleweave.report import summaries
from ruleweave.report.solutions import figure, spelt


def _fields(result: Result) -> dict[str, Any]:
    return {
        "problem": str(result.problem),
        "status": result.status,
        "objective": figure(result.objective),
        "method": result.method,
        "seconds": round(result.seconds, 2),
        "solution": result.solution,
    }


def print_one(result: Result, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(_fields(result)))
    else:
        show(summaries.result(result))
    if result.status == "unknown" and not result.interrupted:
        click.echo("Nothing was found in the time. Raise --time, or change --method.", err=True)


def print_array(results: Iterator[tuple[str, Result]]) -> None:
    """Print each result as it comes, and leave sound JSON however the run ends."""
    gap = "["
    try:
        for name, result in results:
            click.echo(f"{gap}{json.dumps({'name': name, **_fields(result)})}", nl=False)
            gap = ",\n "
    except KeyboardInterrupt:
        pass
    except UserError:
        if gap != "[":
            click.echo("]")
        raise
    click.echo("[]" if gap == "[" else "]")


def print_rows(results: Iterator[tuple[str, Result]], names: list[str]) -> None:
    width, statuses = max(map(len, names)), Counter[str]()
    with suppress(KeyboardInterrupt):
        for name, result in results:
            statuses[result.status] += 1
            say(f"{spelt(name):<{width}}  {_row(result)}".rstrip())
    tally = [f"{count:,} {status}" for status, count in statuses.items()]
    if left := len(names) - statuses.total():
        tally.append(f"{left:,} not tried")
    click.echo(f"{counted(len(names), 'instance')}: {', '.join(tally)}.", err=True)


def _row(result: Result) -> str:
    found = result.solution if result.problem.kind == "sudoku" else figure(result.objective)
    shown = "" if found is None or result.problem.kind == "sat" else spelt(found)
    return f"{result.status:<10} {result.seconds:6.2f} s  {shown}"
