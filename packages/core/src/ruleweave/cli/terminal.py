"""Printing users' text so that it stays text."""

import sys
from collections.abc import Iterable, Sequence

import click

from ruleweave.display import Part, Tabular, plain


def say(text: str = "") -> None:
    click.echo(plain(text))


def show(parts: Iterable[Part]) -> None:
    """Print a summary."""
    for part in parts:
        if isinstance(part, Tabular):
            table(*part)
        else:
            say(part)


def emit(text: str) -> None:
    """Print the text of a file, which stays as it is unless a terminal shows it."""
    click.echo(plain(text) if sys.stdout.isatty() else text, color=True)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> None:
    """Print aligned columns, text to the left and figures to the right. No cell is ever cut."""
    from rich.cells import cell_len

    lines = [[plain(cell).replace("\n", " ") for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = (
            cell + gap if column < text_columns else gap + cell
            for column, (cell, gap) in enumerate(zip(line, gaps, strict=True))
        )
        click.secho("  ".join(cells).rstrip(), bold=number == 0 or None)
