"""The trainer's progress bar: in a notebook, or on standard error if that is a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn


@contextmanager
def progress_bar(title: str, epochs: int, done: int) -> Iterator[Callable[[str], None]]:
    """Yield a function to call after each epoch, with a few words on how it went."""
    console = Console(stderr=True)
    if console.is_jupyter:  # There, rich's bar would need ipywidgets.
        from ruleweave.report.notebook import progress

        with progress(title, epochs, done) as advance:
            yield advance
        return
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.fields[status]}", markup=False),
    )
    hidden = not console.file.isatty()
    with Progress(*columns, console=console, transient=True, disable=hidden) as bar:
        task = bar.add_task(title, total=epochs, completed=done, status="")
        yield lambda status: bar.update(task, advance=1, status=status)
