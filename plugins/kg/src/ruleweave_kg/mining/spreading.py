"""Walking many paths from many entities, into one sparse matrix."""

import numpy as np
from scipy import sparse

from ruleweave_kg.mining.kernels import Kernel
from ruleweave_kg.mining.links import Edges, Floats, Ints, Links, Sparse
from ruleweave_kg.mining.table import Table
from ruleweave_kg.mining.walks import Reached, walk

ALLOWANCE = 2_000_000
"""The edges that one rule may read for one query. Only paths through several hubs need more."""
_ROOM = 2**18


def spread(links: Links, starts: Ints, spans: Ints, table: Table, weights: Floats) -> Sparse:
    """Return [starts, entities]: the sum of weight × √(ways there) over some rules.

    The rules of `starts[i]` are the rows `spans[i, 0]:spans[i, 1]` of the table.
    """
    jobs = np.column_stack([starts, spans]).astype(np.int64, order="C")
    paths, apart = table["path"].copy(), table["apart"].copy()
    reached, totals = Reached.empty(links.size), np.zeros(links.size)
    sizes, done = np.zeros(len(jobs) + 1, np.int64), 0
    ends, sums = [np.zeros(0, np.int64)], [np.zeros(0)]
    while done < len(jobs):
        room = np.empty(_ROOM + links.size, np.int64), np.empty(_ROOM + links.size)
        rest = links.edges, jobs[done:], sizes[done + 1 :]
        count, used = _spread(links, *rest, paths, apart, weights, reached, totals, *room)
        ends.append(room[0][:used].copy())
        sums.append(room[1][:used].copy())
        done += count
    cells = np.concatenate(sums), np.concatenate(ends), np.cumsum(sizes)
    return sparse.csr_array(cells, (len(jobs), links.size))


@Kernel
def _spread(
    edges: Edges,
    jobs: Ints,
    sizes: Ints,
    paths: Ints,
    apart: Ints,
    weights: Floats,
    reached: Reached,
    totals: Floats,
    ends: Ints,
    sums: Floats,
) -> tuple[int, int]:
    """Do jobs while another surely has room. Return how many, and the room that they used."""
    used = 0
    for job in range(len(jobs)):
        if (first := used) + len(totals) > len(ends):
            return job, used
        for rule in range(jobs[job, 1], jobs[job, 2]):
            count, _ = walk(edges, jobs[job, 0], paths[rule], apart[rule], reached, ALLOWANCE)
            for at in range(count):
                end = reached.ends[at, 0]
                if not totals[end]:
                    ends[used], used = end, used + 1
                totals[end] += weights[rule] * np.sqrt(reached.ways[end])
                reached.ways[end] = 0
        for at in range(first, used):
            sums[at], totals[ends[at]] = totals[ends[at]], 0
        sizes[job] = used - first
    return len(jobs), used
