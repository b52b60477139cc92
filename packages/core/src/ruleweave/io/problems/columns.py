"""Which columns of a table of edges are their ends, and which is their weight."""

import re
from collections.abc import Iterable, Sequence

from ruleweave.errors import UserError, listing
from ruleweave.io.formats.edgelist import end_columns
from ruleweave.names import find_name

_COUNTER = re.compile(r"|index|idx|no\.?|key|edge|(edge[ _]?)?id|unnamed: \d+|column ?_?1", re.I)
_WEIGHTS = ("weight", "weights", "w", "cost", "value")


def choose_ends(names: Sequence[str], rows: int, origin: str) -> list[str]:
    """Return the columns that are named like ends, or else the first two.

    Those are no ends if one counts the rows, or if the table is square like a matrix.
    """
    ends, named = end_columns([*names]), all(end_columns(["", "", *names]))
    square = len(names) > 3 and len(names) - rows in (0, 1)
    if not named and (square or (len(names) > 2 and _COUNTER.fullmatch(ends[0]))):
        raise UserError(
            f"{origin}: which of the columns {listing(names)} are an edge's ends? "
            "Name them source and target."
        )
    return ends


def choose_weight(names: Sequence[str], numeric: Iterable[str], origin: str) -> str | None:
    """Return the column that is named like a weight. Refuse to pass over other numbers."""
    found = next(filter(None, (find_name(each, names) for each in _WEIGHTS)), None)
    if not found and (others := [name for name in numeric if not _COUNTER.fullmatch(name)]):
        raise UserError(
            f"{origin}: the edges have numbers under {listing(others)}. Rename one to weight, "
            "or delete them for an unweighted cut."
        )
    return found
