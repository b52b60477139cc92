"""Rule text, and errors that point into it."""

from typing import NamedTuple

from ruleweave.errors import UserError

_CONTEXT = 60


class Source(NamedTuple):
    """A text of rules, named for messages, and the place in its file where it starts."""

    text: str
    name: str = "<rules>"
    first_line: int = 1
    first_column: int = 1


class Span(NamedTuple):
    """A stretch of a source."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def place(self) -> str:
        """The file, line and column."""
        text, name, first_line, first_column = self.source
        line_start = text.rfind("\n", 0, self.start) + 1
        column = self.start - line_start + (1 if line_start else first_column)
        return ":".join([name, str(first_line + text.count("\n", 0, self.start)), str(column)])

    def to(self, last: "Span") -> "Span":
        return Span(self.source, self.start, last.end)

    def error(self, message: str) -> UserError:
        """Return an error with the file, line and column, and carets under this span."""
        text = self.source.text
        line_start = text.rfind("\n", 0, self.start) + 1
        line = text[line_start:].partition("\n")[0].rstrip().replace("\t", " ")
        column = self.start - line_start
        cut = max(column - _CONTEXT, 0)
        shown = line[cut : column + 2 * _CONTEXT]
        carets = "^" * max(min(self.end - self.start, len(shown) + cut - column), 1)
        return UserError(f"{self.place}: {message}\n  {shown}\n  {' ' * (column - cut)}{carets}")


NOWHERE = Span(Source(""), 0, 0)
