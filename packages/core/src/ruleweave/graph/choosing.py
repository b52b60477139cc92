"""The sampler's loops: sorting messages by receiver, and choosing some of each node's."""

from typing import Any

from numpy.typing import NDArray

from ruleweave.jit import jit

Array = NDArray[Any]


@jit(nogil=True)
def file_by_receiver(receivers: Array, values: Array, ends: Array, filed: Array) -> None:
    """Append each value to its receiver's run of `filed`, which so far stops at `ends`."""
    for edge in range(len(receivers)):
        filed[ends[receivers[edge]]] = values[edge]
        ends[receivers[edge]] += 1


@jit(nogil=True)
def choose(
    nodes: Array,
    starts: Array,
    relation: Array,
    fanout: int,
    together: bool,
    draws: Array,
    chosen: Array,
    owners: Array,
    repeats: Array,
) -> int:
    """Choose `fanout` of each node's messages of each relation, and return how many in all.

    Floyd's algorithm makes every subset as likely, at one of `draws` for each message chosen.
    `relation` ascends within a node's run, and is empty if there is but one. If `together`, as
    many are chosen, but from all the node's messages alike.
    """
    count = 0
    for owner in range(len(nodes)):
        start, last = starts[nodes[owner]], starts[nodes[owner] + 1]
        while start < last:
            size = (_run_end(relation, start, last) if len(relation) else last) - start
            first, taken = count, min(size, fanout)
            while together and start + size < last:
                more = _run_end(relation, start + size, last) - start - size
                size, taken = size + more, taken + min(more, fanout)
            for most in range(size - taken, size):
                slot = start + (int(draws[count] * (most + 1)) if taken < size else most)
                for earlier in range(first, count if taken < size else first):
                    if chosen[earlier] == slot:
                        slot = start + most
                chosen[count], owners[count], repeats[count] = slot, owner, size / taken
                count += 1
            start += size
    return count


@jit(nogil=True)
def _run_end(values: Array, low: int, high: int) -> int:
    first = values[low]
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if values[middle] == first else (low, middle)
    return low
