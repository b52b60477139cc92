"""The graph, coloured by what was predicted for its nodes, its edges or its small graphs."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ruleweave.experiment.outcome import Outcome
from ruleweave.graph.graph import Graph, Split
from ruleweave.graph.labels import labels_of
from ruleweave.graph.predictions import decide
from ruleweave.graph.schema import Target
from ruleweave.graph.transforms import Masks, kept_rows, widened
from ruleweave.report.drawing import Places, canvas, draw_edges, draw_nodes
from ruleweave.report.figures import Key, embedded
from ruleweave.report.layout import connected_part, layout, undirected

_MOST_NODES = 2000
_MOST_LINKS = 12_000
_MOST_SEARCHED, _HOPS = 2_000_000, 8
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
    names = [target.set] if edges else [*graph.edges]
    senders, receivers = _ends(graph, starts, names, _district(graph, names))
    links = undirected(senders, receivers, total)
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
        ends, drawn = _ends(graph, starts, names)[:, : edges.listed], ~np.isnan(everywhere)
        count = len(inside := np.flatnonzero(drawn[ends].all(axis=0)))
        kept = np.random.default_rng(0).permutation(inside)[:_MOST_LINKS]
        axes = canvas(places, senders[:0], receivers[:0])
        legend = draw_edges(
            axes, everywhere[ends[0, kept]], everywhere[ends[1, kept]], target, predicted[kept]
        )
    counts = len(nodes), total, len(kept), count, int(trained[nodes].sum())
    return Picture(embedded(axes, dpi=170), target.name, legend, *counts)


def _collection(
    graph: Graph, target: Target, predicted: NDArray[np.float64], starts: dict[str, int], total: int
) -> Picture:
    """Draw a few small graphs on a grid, each in the colour of its prediction."""
    pools = [name for name, e in graph.edges.items() if e.pool and e.target == target.set]
    parts, wholes = _ends(graph, starts, pools) - np.array([[0], [starts[target.set]]])
    bonds = [name for name, edges in graph.edges.items() if not edges.pool]
    senders, receivers = _ends(graph, starts, bonds)
    links = undirected(senders, receivers, total)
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


def _district(graph: Graph, names: list[str]) -> Masks | None:
    """Mark a part of a large graph to choose the picture from: all around its first edges."""
    graph = Graph(graph.nodes, {name: graph.edges[name] for name in names})
    if sum(map(len, graph.edges.values())) <= _MOST_SEARCHED:
        return None
    edges = max(graph.edges.values(), key=len)
    near = {name: np.zeros(len(nodes), bool) for name, nodes in graph.nodes.items()}
    near[edges.source][edges.senders[0]] = True
    for hop in range(_HOPS):
        if sum(map(np.sum, (near := widened(graph, near)).values())) >= _MOST_NODES:
            break
        if hop == _HOPS // 2:  # That edge may lie in a small component.
            near[edges.source][edges.senders[:_MOST_NODES]] = True
    return near


def _ends(
    graph: Graph, starts: dict[str, int], names: list[str], among: Masks | None = None
) -> NDArray[np.int32]:
    """Return the edges of some sets as [2, edges], with all nodes on one axis."""
    found = [np.zeros((2, 0), np.int32)]
    for name, e in ((name, graph.edges[name]) for name in names if len(graph.edges[name])):
        rows = kept_rows(graph, among, name) if among else slice(None)
        ends = np.array([e.senders[rows], e.receivers[rows]], np.int32)
        found.append(ends + np.array([[starts[e.source]], [starts[e.target]]], np.int32))
    return np.hstack(found)
