"""The `data:` block of a table of documents."""

from pydantic import Field, NonNegativeInt, PositiveInt

from ruleweave import NodeTable


class TextOptions(NodeTable):
    """A table with one row for each document. Beside the text, a model reads only `features`."""

    text: str = "text"
    """The column that holds each document's text."""

    stop_words: tuple[str, ...] = ()
    """A list of words to leave out."""

    min_documents: PositiveInt = 2
    """The fewest documents in which a word must occur."""

    max_words: PositiveInt = 20_000
    """The most words to keep: those that occur in most documents."""

    window: int = Field(default=20, ge=2, le=100)
    """How many words in a row count as occurring together."""

    neighbours: NonNegativeInt | None = 4
    """How many words, those of highest PMI, each word hears from. `null` keeps all."""
