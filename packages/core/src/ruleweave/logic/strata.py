"""Sorting definitions so that each comes after those that it uses."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from graphlib import TopologicalSorter


def strata(uses: Mapping[str, Collection[str]]) -> list[tuple[list[str], bool]]:
    """Group the names that use each other, lowest first, and tell which groups recur."""
    index = {name: position for position, name in enumerate(uses)}
    pairs = {(index[name], index[used]) for name in uses for used in uses[name] if used in index}
    if not pairs:
        return [([name], False) for name in uses]
    from scipy.sparse import coo_array, csgraph

    ends = tuple(zip(*pairs, strict=True))
    matrix = coo_array(([1] * len(pairs), ends), shape=(len(uses), len(uses)))
    group = csgraph.connected_components(matrix, connection="strong")[1].tolist()
    order: TopologicalSorter[int] = TopologicalSorter({each: [] for each in group})
    for user, used in sorted(pairs):
        if group[user] != group[used]:
            order.add(group[user], group[used])
    cyclic = {group[user] for user, used in pairs if group[user] == group[used]}
    members = defaultdict(list)
    for name, each in zip(uses, group, strict=True):
        members[each].append(name)
    return [(members[each], each in cyclic) for each in order.static_order()]
