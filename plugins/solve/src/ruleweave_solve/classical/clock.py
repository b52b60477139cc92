"""Keeping loops within a search's time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from math import inf
from typing import TypeVar

from ruleweave.problems import Search

T = TypeVar("T")

FOREVER = Search(inf)


class OutOfTime(Exception):
    """A method has met its deadline, and what it has not finished proves nothing."""


def check(search: Search) -> None:
    if not search.remaining:
        raise OutOfTime


def watched(items: Iterable[T], search: Search, stride: int = 1024) -> Iterator[T]:
    """Give items until the deadline, looking at the clock after each `stride` of them."""
    items = iter(items)
    for first in items:
        yield first
        yield from islice(items, stride - 1)
        if not search.remaining:
            return
