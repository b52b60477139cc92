"""The graph, coloured by what was predicted."""

from dataclasses import dataclass
from itertools import accumulate, cycle
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy import sparse

from ruleweave.experiment.outcome import Outcome
from ruleweave.graph.graph import Graph, Matrix, Split
from ruleweave.graph.labels import labels_of
from ruleweave.graph.predictions import decide
from ruleweave.graph.schema import Target
from ruleweave.logic.bindings import Index
from ruleweave.report.figures import COLOURS, FAINT, INK, Key, embedded
from ruleweave.report.layout import connected_part, layout, undirected
from ruleweave.report.wording import number

_MOST_NODES = 2000
_MOST_LINKS = 12_000
_BANDS = 5
_MARKERS = {"●": "o", "■": "s", "▲": "^", "◆": "D", "▼": "v", "✚": "P"}
_REST = "#c3c8d0"


@dataclass(frozen=True)
class Picture:
    """An image of `nodes` of the graph's `all_nodes`, and `links` of the `all_links` among them."""

    image: str
    target: str
    legend: list[Key]
    nodes: int
    all_nodes: int
    links: int
    all_links: int
    labelled: int


def picture(outcome: Outcome) -> Picture | None:
    """Draw the first target that is on linked nodes, if there is one."""
    graph = outcome.dataset.graph
    linked = {end for e in graph.edges.values() if len(e) for end in (e.source, e.target)}
    if not (target := next((t for t in outcome.dataset.schema.targets if t.set in linked), None)):
        return None
    sizes = {name: len(rows) for name, rows in graph.nodes.items() if name in linked}
    starts = dict(zip(sizes, accumulate(sizes.values(), initial=0), strict=False))
    total, own = sum(sizes.values()), starts[target.set] + np.arange(sizes[target.set])
    values, trained = np.full(total, np.nan), np.zeros(total, bool)
    values[own] = decide(target, outcome.predictions).values
    trained[own] = ~labels_of(graph, target).blank & (graph.sets[target.set].split == Split.TRAIN)

    links = _links(graph, starts, total)
    nodes = connected_part(links, trained, _MOST_NODES)
    senders, receivers = sparse.triu(links[nodes][:, nodes]).nonzero()
    kept = np.random.default_rng(0).permutation(len(senders))[:_MOST_LINKS]
    ends = senders[kept], receivers[kept]
    places = layout(undirected(*ends, len(nodes)))

    groups = _groups(target, values[nodes])
    axes = _canvas(places, *ends)
    area = float(np.clip(16_000 / len(nodes), 10, 70))
    for key, members in groups:
        for marked in (False, True):
            shown = places[members & (trained[nodes] == marked)]
            axes.scatter(
                shown.real,
                shown.imag,
                s=area + 26 * marked,
                color=key.colour,
                marker=_MARKERS[key.symbol],
                edgecolors=INK if marked else "white",
                linewidths=1.2 if marked else 0.2,
                zorder=3 + marked - (key.colour == _REST) / 2,
            )
    counts = len(nodes), total, len(kept), len(senders), int(trained[nodes].sum())
    return Picture(embedded(axes, dpi=170), target.name, [key for key, _ in groups], *counts)


def _links(graph: Graph, starts: dict[str, int], total: int) -> Matrix:
    edges = [each for each in graph.edges.values() if len(each)]
    senders = np.concatenate([starts[each.source] + each.senders for each in edges])
    receivers = np.concatenate([starts[each.target] + each.receivers for each in edges])
    return undirected(senders, receivers, total)


def _groups(target: Target, values: NDArray[np.float64]) -> list[tuple[Key, NDArray[Any]]]:
    """Return each entry of the legend, and which nodes it stands for."""
    known, groups = ~np.isnan(values), []
    if target.kind == "number" and known.any():
        cuts = np.quantile(values[known], np.linspace(0, 1, _BANDS + 1)[1:-1])
        bands = np.where(known, np.searchsorted(cuts, values), -1)
        for band in np.unique(bands[known]):
            inside = values[bands == band]
            label = f"{number(inside.min())} to {number(inside.max())}"
            colour = to_hex(colormaps["viridis"](band / (_BANDS - 1)))
            groups.append((Key(label, colour, "●"), bands == band))
    else:
        codes, counts = np.unique(values[known], return_counts=True)
        commonest = np.sort(codes[np.argsort(-counts, kind="stable")[: len(COLOURS)]])
        for code, colour, symbol in zip(commonest, COLOURS, cycle([*_MARKERS][:-1]), strict=False):
            groups.append((Key(target.labels[int(code)], colour, symbol), values == code))
        if (rest := known & ~np.isin(values, commonest)).any():
            groups.append((Key("other classes", _REST, "●"), rest))
    if not known.all():
        groups.append((Key("nodes of other sets", _REST, "✚"), ~known))
    return groups


def _canvas(places: NDArray[np.complex128], senders: Index, receivers: Index) -> Axes:
    axes = Figure(figsize=(7.2, 5.4)).add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    axes.margins(0.03)
    # One line with gaps draws far faster than a collection of lines.
    gaps = np.full(len(senders), np.nan)
    path = np.column_stack([places[senders], places[receivers], gaps]).ravel()
    few = len(senders) < 500
    axes.plot(path.real, path.imag, color=_REST if few else FAINT, linewidth=0.8 if few else 0.4)
    return axes
