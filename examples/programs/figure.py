"""Draw a function's data flow, and how suspect a trained network finds each of its reads."""

from pathlib import Path

from matplotlib.figure import Figure
from scipy.special import expit

from .graph import RELATIONS, Program
from .learning import suspects
from .library import functions_of
from .network import Finder

SOURCE = """\
def mean_length(words, shortest):
    total = count = 0
    for word in words:
        if len(word) >= shortest:
            total += len(words)
            count += 1
    return total / count
"""
COLOURS = {"last_write": "C0", "last_read": "C2", "computed_from": "C1"}


def draw(finder: Finder) -> Figure:
    (function,) = functions_of(SOURCE, 100)
    nodes, figure = [*function.rows], Figure(figsize=(9, 3), layout="constrained")
    left, right = figure.subplots(1, 2)
    for axes, title in (left, "Data flow"), (right, "How suspect each read is"):
        axes.set(title=title, xlim=(-1, 35), ylim=(8.4, 0.2))
        axes.axis("off")
        for line, text in enumerate(SOURCE.splitlines(), 1):
            for column, letter in enumerate(text):
                axes.text(
                    column + 0.5,
                    line,
                    letter,
                    family="monospace",
                    size=13,
                    ha="center",
                    va="center",
                )

    def place(row: int) -> tuple[float, float]:
        return (nodes[row].col_offset + nodes[row].end_col_offset) / 2, nodes[row].lineno

    edges = dict(zip(RELATIONS, Program(function).edges(), strict=True))
    for number, (relation, colour) in enumerate(COLOURS.items()):
        style = {"arrowstyle": "->", "color": colour, "shrinkA": 7, "shrinkB": 7, "alpha": 0.8}
        style["connectionstyle"] = f"arc3,rad={0.15 + 0.12 * number}"
        for start, end in edges[relation]:
            if start != end:
                left.annotate("", place(end), place(start), arrowprops=style)
        left.plot([], color=colour, label=relation)
    left.legend(loc="lower center", ncols=3, frameon=False, borderpad=0)
    for score, row, repair in next(suspects(finder, [function])):
        (x, y), chance = place(row), expit(score)
        right.barh(
            y,
            len(name := function.names[row]),
            0.7,
            x - len(name) / 2,
            color="C3",
            alpha=0.6 * chance,
        )
        label = f"{chance:.2f}: {repair}?" if chance > 0.5 else f"{chance:.2f}"
        right.text(x, y + 0.52, label, size=8, color="C3", ha="center", va="center")
    return figure


if __name__ == "__main__":
    draw(Finder.load(Path("finder.weights.h5"))).savefig("programs.png", dpi=110)
