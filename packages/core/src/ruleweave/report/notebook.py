"""Summaries, the report and progress, as a notebook shows them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from html import escape
from importlib import import_module
from pathlib import Path
from time import monotonic
from typing import Self

from ruleweave.display import Code, Part, Tabular, plain
from ruleweave.errors import UserError
from ruleweave.files import read_text
from ruleweave.report.templating import environment

_MOST_LINES = 30
_SECONDS_APART = 0.25


def html(parts: Iterable[Part]) -> str:
    """Return a summary as HTML that takes the notebook's own style, and cut what is long."""
    template = environment().get_template("notebook.html")
    shown = [part for part in parts if part]
    kinds = [{Tabular: "table", Code: "code"}.get(type(part), "text") for part in shown]
    return template.render(parts=[*zip(kinds, shown, strict=True)], most=_MOST_LINES)


@dataclass(frozen=True)
class Report:
    """A run's report, which a notebook shows in place.

    Attributes:
        html: The whole page.
        path: Its file, if the run has a folder.
    """

    html: str = field(repr=False)
    path: Path | None = None

    @classmethod
    def of(cls, folder: Path | None) -> Self:
        """Read the report of a run folder."""
        if folder is None:
            raise UserError("this run has no folder, so it has no report. Give `rw.run` an `out`.")
        return cls(read_text(path := folder / "report.html"), path)

    def _repr_html_(self) -> str:
        # The frame keeps the page's style to itself, and runs no script from a stranger's folder.
        frame = 'title="Report" sandbox="allow-same-origin"'
        size = 'style="width:100%;height:42rem;resize:vertical;border:0"'
        return f'<iframe {frame} {size} srcdoc="{escape(self.html)}"></iframe>'


@contextmanager
def progress(title: str, epochs: int, done: int) -> Iterator[Callable[[str], None]]:
    """Yield a function to call after each epoch. It rewrites one line, which goes at the end."""
    line = import_module("IPython.display").DisplayHandle()
    line.display({"text/plain": plain(title)}, raw=True)
    shown = monotonic()

    def advance(status: str) -> None:
        nonlocal done, shown
        done += 1
        if monotonic() - shown >= _SECONDS_APART:
            line.update({"text/plain": plain(f"{title}  {done}/{epochs}  {status}")}, raw=True)
            shown = monotonic()

    try:
        yield advance
    finally:
        line.update({"text/plain": ""}, raw=True)
