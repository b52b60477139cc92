"""Drawing nodes and links in the colours of their predictions."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ruleweave.graph.schema import Target
from ruleweave.logic.bindings import Index
from ruleweave.report.figures import COLOURS, FAINT, INK, Key
from ruleweave.report.wording import number

Places = NDArray[np.complex128]

_BANDS = 5
_MARKERS = {"●": "o", "■": "s", "▲": "^", "◆": "D", "▼": "v", "✚": "P"}
_REST = "#c3c8d0"


def canvas(places: Places, senders: Index, receivers: Index) -> Axes:
    """Return axes with faint links."""
    axes = Figure(figsize=(7.2, 5.4)).add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    axes.margins(0.03)
    few = len(senders) < 500
    _lines(axes, places[senders], places[receivers], _REST if few else FAINT, 0.8 if few else 0.4)
    return axes


def draw_nodes(
    axes: Axes,
    places: Places,
    target: Target,
    values: NDArray[np.float64],
    trained: NDArray[np.bool_],
) -> list[Key]:
    """Draw each node by its value, outlined if it is `trained`, and return the legend."""
    groups, area = _groups(target, values), float(np.clip(16_000 / len(places), 10, 70))
    for key, members in groups:
        for marked in (False, True):
            shown = places[members & (trained == marked)]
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
    return [key for key, _ in groups]


def draw_edges(
    axes: Axes, starts: Places, ends: Places, target: Target, values: NDArray[np.float64]
) -> list[Key]:
    """Draw each edge by its value, the rarest on top, and return the legend."""
    groups = _groups(target, values)
    for key, members in sorted(groups, key=lambda group: -group[1].sum()):
        _lines(axes, starts[members], ends[members], key.colour, 1.2 if len(values) < 500 else 0.5)
    nodes = np.union1d(starts, ends)
    axes.scatter(nodes.real, nodes.imag, s=6, color=INK, linewidths=0, zorder=3)
    return [key._replace(symbol="━") for key, _ in groups]


def _lines(axes: Axes, starts: Places, ends: Places, colour: str, width: float) -> None:
    # One line with gaps draws far faster than a collection of lines.
    path = np.column_stack([starts, ends, np.full(len(starts), np.nan)]).ravel()
    axes.plot(path.real, path.imag, color=colour, linewidth=width)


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
