"""The look of every figure, and embedding one in the page.

No figure holds a user's text. Titles and legends are HTML, which the browser can set in any
script, and where `$` means nothing.
"""

from base64 import b64encode
from io import BytesIO
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

COLOURS = (
    *("#3f90da", "#ffa90e", "#bd1f01", "#832db6", "#717581"),
    *("#a96b59", "#e76300", "#b9ac70", "#92dadd", "#94a4a2"),
)
"""Petroff's ten colours (2021), which stay apart under colour blindness."""
INK, MUTED, FAINT = "#1c2330", "#566070", "#dde1e7"


class Key(NamedTuple):
    """One entry of a legend."""

    label: str
    colour: str
    symbol: str


def chart(across: str, up: str = "", height: float = 2.5) -> Axes:
    """Return empty axes that are legible at the width of a phone."""
    figure = Figure(figsize=(4, height))
    # Fixed margins save the second drawing that a layout engine needs.
    left, bottom = 0.2 if up else 0.14, 0.48 / height
    axes = figure.add_axes((left, bottom, 0.96 - left, 1 - bottom - 0.18 / height))
    axes.set_xlabel(across, color=MUTED, fontsize=9)
    axes.set_ylabel(up, color=MUTED, fontsize=9)
    axes.tick_params(length=0, labelsize=9, labelcolor=MUTED)
    axes.locator_params(nbins=5)
    axes.grid(color=FAINT, linewidth=0.6)
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
    return axes


def embedded(axes: Axes, dpi: int = 200) -> str:
    """Return the figure as a data URL. A bitmap's size does not grow with the points in it."""
    figure, file = axes.figure, BytesIO()
    assert isinstance(figure, Figure)
    options = {"quality": 80, "method": 1}
    figure.savefig(file, format="webp", dpi=dpi, facecolor="white", pil_kwargs=options)
    return f"data:image/webp;base64,{b64encode(file.getvalue()).decode()}"
