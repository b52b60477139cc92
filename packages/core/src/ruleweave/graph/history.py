"""What a dated row knows of the earlier rows that share a node with it.

An account cannot pass its payments on as messages: it has one state for all time, which would carry
later payments to earlier ones. So each payment gets a summary of its own, of what came before it.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ruleweave.graph.encoding import End, Link
from ruleweave.graph.graph import Graph, Matrix
from ruleweave.graph.mapping import spans
from ruleweave.graph.roles import moments
from ruleweave.graph.transforms import Index

_SPANS = (0.25, 32)
"""How long a row is remembered, in usual gaps between rows: for a burst, and for a habit."""
_DEPTH = 32


def fit_links(graph: Graph, name: str) -> Iterator[Link]:
    """Yield each way in which rows of a dated set share a node at different times."""
    for key, edges in graph.edges.items():
        relays = edges.messages and edges.reverse and edges.source != edges.target
        others: dict[End, str] = {"source": edges.target, "target": edges.source}
        for end, other in others.items():
            if (key == name and edges.listed is None) or (other == name and relays):
                nodes, _, when = _events(graph, name, key, end)
                gaps = np.diff(when)[(np.diff(nodes) == 0) & (np.diff(when) > 0)]
                if len(gaps):
                    lengths = np.median(gaps) * np.array(_SPANS)
                    yield Link(edges=key, end=end, spans=lengths.tolist(), depth=_DEPTH)


def summaries(graph: Graph, name: str, links: Sequence[Link], inputs: Matrix) -> Matrix:
    """Return what each row of a set recalls of its `inputs`, link after link."""
    dense = inputs.toarray() if sparse.issparse(inputs) else inputs
    values = np.column_stack([np.ones(len(dense), np.float32), dense])
    return np.hstack([_recalled(graph, name, link, values) for link in links])


def _recalled(graph: Graph, name: str, link: Link, values: Matrix) -> Matrix:
    """Return for each row and span log(1 + Σ w), and Σ w x / (1 + Σ w) for each further column x.

    The sums are over the rows of its node's last `depth` moments that are strictly earlier, and
    w = exp(−age / span). So a row with no past gets zeros, and the order of tied rows is nothing.
    """
    nodes, rows, when = _events(graph, name, link.edges, link.end)
    new_node = np.diff(nodes, prepend=-1) != 0
    new_moment = new_node | (np.diff(when, prepend=np.nan) != 0)
    starts, moment = np.flatnonzero(new_moment), np.cumsum(new_moment) - 1
    values = np.add.reduceat(values[rows], starts, dtype=np.float64).astype(np.float32)
    now, dates = np.arange(len(starts)), when[starts]
    first = np.maximum.accumulate(now * new_node[starts])
    sums = np.zeros((len(now), len(link.spans), values.shape[1]), np.float32)
    for span in spans(len(now), link.depth * values.shape[1]):
        earlier = now[span, None] - np.arange(1, link.depth + 1)
        known = earlier >= first[span, None]
        earlier = np.maximum(earlier, first[span, None])
        ages = np.where(known, dates[span, None] - dates[earlier], np.inf)
        weights = np.exp(-ages[:, None] / np.array(link.spans)[:, None]).astype(np.float32)
        sums[span] = weights @ values[earlier]
    own, sums = moments(graph, name), sums[moment]
    sums[when > own[rows]] = 0  # The row does not yet know of this node.
    totals = np.zeros((len(own), *sums.shape[1:]), np.float32)
    np.add.at(totals, rows, sums)
    count = totals[..., :1]
    found = np.concatenate([np.log1p(count), totals[..., 1:] / (1 + count)], axis=2)
    return found.reshape(len(own), len(link.spans) * values.shape[1])


def _events(
    graph: Graph, name: str, key: str, end: End
) -> tuple[Index, Index, NDArray[np.float64]]:
    """Return each edge's node at `end`, its row of the set `name` and its time, in that order."""
    edges, when = graph.edges[key], moments(graph, key)
    ends = edges.senders, edges.receivers
    nodes, others = ends if end == "source" else ends[::-1]
    order = np.lexsort((when, nodes))
    return nodes[order], order if key == name else others[order], when[order]
