"""`ruleweave solve`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from time import monotonic
from typing import Any

import click

from ruleweave.cli.group import BEGAN
from ruleweave.cli.outcomes import print_array, print_one, print_rows
from ruleweave.cli.pairs import pair
from ruleweave.display import plain
from ruleweave.errors import UserError
from ruleweave.problems import plotting
from ruleweave.problems.reading import instances
from ruleweave.problems.series import solve_each
from ruleweave.problems.solving import Result, solve, usual_time
from ruleweave.report.solutions import figure, spelt

_LEAST_SECONDS = 0.5
"""What a slow start leaves of the time limit, at the least."""


@click.command("solve")
@click.argument("problem")
@click.argument("file")
@click.option(
    "--time",
    type=float,
    metavar="SECONDS",
    help="The limit for each instance. By default 10, or 30 for a published network.",
)
@click.option("--method", default="auto", show_default=True, metavar="NAME", help="How to search.")
@click.option("--polish", is_flag=True, help="Improve the method's answer by local search.")
@click.option(
    "--target",
    metavar="OBJECTIVE",
    help="Ask only for an answer this good, such as one with 4 colours.",
)
@click.option("--member", metavar="NAME", help="One file of an archive, or one puzzle's number.")
@click.option("--seed", default=0, show_default=True, metavar="N", help="For random choices.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="A method's setting.")
@click.option("--plot", type=Path, metavar="FILE", help="Draw the answer, as PNG, SVG or PDF.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(
    problem: str,
    file: str,
    member: str | None,
    target: str | None,
    settings: tuple[str, ...],
    plot: Path | None,
    as_json: bool,
    **terms: Any,
) -> None:
    """Give the best verified answer to be had in the time, or until Ctrl-C.

    \b
    PROBLEM  Finds                            FILE
    sat      values that satisfy each clause  DIMACS CNF
    maxsat   the least violated weight        WCNF or CNF
    rules    a most probable world            rules, as for `infer`
    color    the fewest colours               a graph: DIMACS, Gset,
    maxcut   the heaviest cut                   an edge list or CSV,
    mis      a largest independent set          GML, GraphML, HCP
    mvc      a smallest vertex cover            or Matrix Market
    clique   a largest clique
    sudoku   the full grid                    lines, grids or CSV
    tsp      a shortest tour                  TSPLIB, or coordinates

    FILE may be compressed. Each instance in an archive or a list of puzzles is solved in turn.
    """
    options = dict(pair(each, "--set", "threads=1") for each in settings)
    readers = instances(problem, file, member)
    if plot:
        if len(readers) > 1:
            raise UserError(f"--plot draws one of the {len(readers):,} instances. Give --member.")
        (reader,) = readers.values()
        plotting.check_picture(instance := reader(), plot)
        readers = instances(problem, instance)
    terms |= {"options": options, "progress": _show_progress}
    terms["target"] = None if target is None else _number(target)
    if len(readers) > 1:
        results = _cleanly(solve_each(problem, readers, **terms))
        if as_json:
            print_array(results)
        else:
            print_rows(results, [*readers])
        return
    time = usual_time(problem, terms["method"]) if terms["time"] is None else terms["time"]
    # Importing this command and unpacking the file were part of the time.
    spent = monotonic() - click.get_current_context().meta.get(BEGAN, monotonic())
    terms["time"] = max(time - spent, min(time, _LEAST_SECONDS))
    try:
        result = solve(problem, *readers.values(), **terms)
    finally:
        _overwrite("")
    print_one(result, as_json)
    if plot and result.answer is not None:
        plotting.plot(result.problem, result.answer, plot, _title(result))


def _title(result: Result) -> str:
    score = "solved" if result.problem.decision else spelt(figure(result.objective))
    return f"{result.problem.kind}: {score} ({result.method}) for {result.problem}"


def _number(text: str) -> float:
    try:
        return int(text) if text.isdigit() else float(text)
    except ValueError:
        raise UserError(f"the target is {text[:40]!r}. Give a number.") from None


def _cleanly(results: Iterator[tuple[str, Result]]) -> Iterator[tuple[str, Result]]:
    """Wipe the line of progress before anything else is printed."""
    try:
        for each in results:
            _overwrite("")
            yield each
    finally:
        _overwrite("")


def _show_progress(best: Result) -> None:
    _overwrite(f"{spelt(figure(best.objective))} ({best.method}). Ctrl-C takes it.")


def _overwrite(line: str) -> None:
    if sys.stderr.isatty():
        click.echo(f"\r\x1b[K{plain(line)}", err=True, nl=False)
