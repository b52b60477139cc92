"""The graph, coloured by what was predicted for its nodes, its edges or its small graphs."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ruleweave.experiment.outcome import Outcome
from ruleweave.graph.graph import Graph, Matrix, Split
from ruleweave.graph.labels import labels_of
from ruleweave.graph.predictions import decide
from ruleweave.graph.schema import Target
from ruleweave.logic.bindings import Index
from ruleweave.report.drawing import Places, canvas, draw_edges, draw_nodes
from ruleweave.report.figures import Key, embedded
from ruleweave.report.layout import connected_part, layout, undirected

_MOST_NODES = 2000
_MOST_LINKS = 12_000
_ROWS, _COLUMNS = 4, 5


@dataclass(frozen=True)
class Picture:
    """An image of `nodes` of the graph's `all_nodes`, and `links` of the `all_links` among them.

    With `wholes`, each of those nodes is a small graph, and is drawn as its parts.
    """

    image: str
    target: str
    legend: list[Key]
    nodes: int
    all_nodes: int
    links: int
    all_links: int
    labelled: int = 0
    wholes: bool = False


def picture(outcome: Outcome) -> Picture | None:
    """Draw the first target that is on edges or linked nodes, if there is one."""
    graph, schema = outcome.dataset.graph, outcome.dataset.schema
    linked = {n for name, e in graph.edges.items() if len(e) for n in (name, e.source, e.target)}
    if not (target := next((t for t in schema.targets if t.set in linked), None)):
        return None
    sizes = {name: len(rows) for name, rows in graph.nodes.items() if name in linked}
    starts = dict(zip(sizes, accumulate(sizes.values(), initial=0), strict=False))
    predicted, total = decide(target, outcome.predictions).values, sum(sizes.values())
    draw = _collection if schema.is_whole(target.set) else _network
    return draw(graph, target, predicted, starts, total)


def _network(
    graph: Graph, target: Target, predicted: NDArray[np.float64], starts: dict[str, int], total: int
) -> Picture:
    values, trained = np.full(total, np.nan), np.zeros(total, bool)
    if (edges := graph.edges.get(target.set)) is None:
        own = starts[target.set] + np.arange(len(predicted))
        values[own] = predicted
        trained[own] = ~labels_of(graph, target).blank & (
            graph.sets[target.set].split == Split.TRAIN
        )
    links = _links(graph, starts, total, [target.set] if edges else [*graph.edges])
    nodes = connected_part(links, trained, _MOST_NODES)
    senders, receivers = sparse.triu(links[nodes][:, nodes]).nonzero()
    kept = np.random.default_rng(0).permutation(len(senders))[:_MOST_LINKS]
    places = layout(undirected(senders[kept], receivers[kept], len(nodes)))
    if edges is None:
        axes, count = canvas(places, senders[kept], receivers[kept]), len(senders)
        legend = draw_nodes(axes, places, target, values[nodes], trained[nodes])
    else:
        everywhere = np.full(total, np.nan, complex)
        everywhere[nodes] = places
        ends = everywhere[_ends(graph, starts, [target.set])[:, : edges.listed]]
        count = len(inside := np.flatnonzero(~np.isnan(ends).any(axis=0)))
        kept = np.random.default_rng(0).permutation(inside)[:_MOST_LINKS]
        axes = canvas(places, senders[:0], receivers[:0])
        legend = draw_edges(axes, ends[0, kept], ends[1, kept], target, predicted[kept])
    counts = len(nodes), total, len(kept), count, int(trained[nodes].sum())
    return Picture(embedded(axes, dpi=170), target.name, legend, *counts)


def _collection(
    graph: Graph, target: Target, predicted: NDArray[np.float64], starts: dict[str, int], total: int
) -> Picture:
    """Draw a few small graphs on a grid, each in the colour of its prediction."""
    pools = [name for name, e in graph.edges.items() if e.pool and e.target == target.set]
    parts, wholes = _ends(graph, starts, pools) - np.array([[0], [starts[target.set]]])
    links = _links(graph, starts, total, [name for name, e in graph.edges.items() if not e.pool])
    chosen = np.random.default_rng(0).permutation(np.unique(wholes))[: _ROWS * _COLUMNS]
    chosen = chosen[np.argsort(predicted[chosen], kind="stable")]
    members = [parts[wholes == whole][: _MOST_NODES // len(chosen)] for whole in chosen]
    own = [links[each][:, each] for each in members]
    places = np.concatenate([_in_cell(layout(each), number) for number, each in enumerate(own)])
    senders, receivers = sparse.triu(sparse.block_diag(own)).nonzero()
    axes, values = (
        canvas(places, senders, receivers),
        np.repeat(predicted[chosen], [*map(len, members)]),
    )
    legend = draw_nodes(axes, places, target, values, np.zeros(len(places), bool))
    counts = len(chosen), len(predicted), len(senders), len(senders)
    return Picture(embedded(axes, dpi=170), target.name, legend, *counts, wholes=True)


def _in_cell(places: Places, number: int) -> Places:
    centred = places - places.mean()
    row, column = divmod(number, _COLUMNS)
    return np.asarray(0.4 * centred / (np.abs(centred).max() or 1) + complex(column, -row))


def _ends(graph: Graph, starts: dict[str, int], names: list[str]) -> Index:
    """Return the edges of some sets as [2, edges], with all nodes on one axis."""
    edges = (graph.edges[name] for name in names if len(graph.edges[name]))
    ends = ([starts[e.source] + e.senders, starts[e.target] + e.receivers] for e in edges)
    return np.hstack([np.zeros((2, 0), np.int64), *map(np.array, ends)])


def _links(graph: Graph, starts: dict[str, int], total: int, names: list[str]) -> Matrix:
    senders, receivers = _ends(graph, starts, names)
    return undirected(senders, receivers, total)
