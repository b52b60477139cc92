"""Ordering the variables of a decision diagram, whose size is exponential in a bad order."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Generic, TypeVar

V = TypeVar("V", bound=Hashable)

_FAR = 2


def orders(groups: Sequence[Sequence[V]]) -> list[list[V]]:
    """Return ways to keep the variables of each group close, the most promising first.

    The order as written suits what was written in order, breadth first suits bands and grids,
    and depth first suits trees. Each goes from the top of a diagram down, and is turned round
    unless that is far worse: a diagram is quickest to build from the bottom up.
    """
    written = [*dict.fromkeys(variable for group in groups for variable in group)]
    near = _Neighbours(groups)
    broad: dict[V, None] = {}
    deep: list[V] = []
    for variable in written:
        if variable not in broad:
            # Twice to the far end: the search then starts at the rim, on the side written first.
            tree = near.tree(variable)
            for _ in range(2):
                tree = near.tree(next(reversed(tree)))
            broad |= dict.fromkeys(tree)
            deep += _small_branches_first(tree)
    costs: dict[tuple[V, ...], int] = {}
    for order in dict.fromkeys(map(tuple, (written, broad, deep))):
        turned, as_it_is = _cost(order[::-1], groups), _FAR * _cost(order, groups)
        costs[order[::-1] if turned <= as_it_is else order] = min(turned, as_it_is)
    return [[*order] for order in sorted(costs, key=costs.__getitem__)]


class _Neighbours(Generic[V]):
    def __init__(self, groups: Sequence[Sequence[V]]) -> None:
        self.groups = groups
        self.memberships: dict[V, list[int]] = defaultdict(list)
        for number, group in enumerate(groups):
            for variable in group:
                self.memberships[variable].append(number)

    def tree(self, root: V) -> dict[V, list[V]]:
        """Return the children of each variable that `root` reaches, in breadth-first order."""
        tree: dict[V, list[V]] = {root: []}
        queue, entered = [root], set()
        for variable in queue:
            for number in self.memberships[variable]:
                if number not in entered:
                    entered.add(number)
                    new: dict[V, list[V]] = {v: [] for v in self.groups[number] if v not in tree}
                    tree |= new
                    tree[variable] += new
                    queue += new
        return tree


def _small_branches_first(tree: Mapping[V, list[V]]) -> Iterator[V]:
    """Leaving the largest branch for last keeps at most log n variables waiting."""
    sizes: dict[V, int] = {}
    for variable in reversed([*tree]):
        sizes[variable] = 1 + sum(sizes[child] for child in tree[variable])
    stack = [next(iter(tree))]
    while stack:
        yield (variable := stack.pop())
        stack += sorted(tree[variable], key=sizes.__getitem__)[::-1]


def _cost(order: Sequence[V], groups: Sequence[Sequence[V]]) -> int:
    """Estimate the nodes. At each cut, a diagram remembers the open groups or their variables."""
    place = {variable: position for position, variable in enumerate(order)}
    needed_until = [*range(len(order))]
    open_groups: Counter[int] = Counter()
    for places in ([place[variable] for variable in group] for group in groups if group):
        open_groups[min(places)] += 1
        open_groups[last := max(places)] -= 1
        for each in places:
            needed_until[each] = max(needed_until[each], last)
    done, cuts = Counter(needed_until), range(len(order))
    widths = accumulate(open_groups[cut] for cut in cuts), accumulate(1 - done[cut] for cut in cuts)
    return sum(1 << min(*width, 64) for width in zip(*widths, strict=True))
