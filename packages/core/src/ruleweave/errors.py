"""The one way to tell users of their mistake."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice

from ruleweave.display import plain


class UserError(ValueError):
    """A mistake that the user can mend. The message says where, what, and what to do."""

    def _render_traceback_(self) -> list[str]:
        """Give IPython the message alone, as the command line does."""
        return [plain(f"{type(self).__name__}: {self}")]


def suggest(word: str, known: Iterable[str], most: int = 8) -> str:
    """Return a sentence, with a leading space, that offers the nearest known word or lists them."""
    spellings = {name.casefold(): name for name in islice(known, 5000)}
    if close := get_close_matches(word.casefold(), spellings, n=1):
        return f" Did you mean {spellings[close[0]]!r}?"
    return f" Choose from {listing(spellings.values(), most)}." if spellings else ""


def listing(words: Iterable[object], most: int = 8) -> str:
    """Quote the first few words, and count the rest."""
    quoted = [repr(text if len(text) <= 60 else text[:59] + "…") for text in map(str, words)]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
