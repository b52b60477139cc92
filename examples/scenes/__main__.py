"""A relation network learns what "nearest", "farthest" and "how many" mean from answers alone."""

from pathlib import Path

import keras
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from .learning import EPOCHS, accuracies, answer, train
from .network import RelationNetwork
from .world import ANSWERS, COLOURS, KINDS, SIDE, Scenes

WORDING = {
    "left": "Is {} on the left?",
    "nearest": "Which shape is nearest to {}?",
    "farthest": "Which is farthest from {}?",
    "count": "How many have {}'s shape?",
}


def main(quick: bool = False, picture: Path = Path("scenes.png")) -> dict[str, float]:
    """Return the accuracy on new scenes, by kind of question."""
    keras.utils.set_random_seed(0)
    network = RelationNetwork()
    train(network, epochs=3 if quick else EPOCHS)
    scenes = Scenes.random(500, np.random.default_rng([2017, 0]))
    shares = accuracies(network, scenes)
    print(", ".join(f"{kind} {share:.1%}" for kind, share in shares.items()))
    if not quick:
        draw(scenes, answer(network, scenes)).savefig(picture, dpi=110, bbox_inches="tight")
    return shares


def draw(scenes: Scenes, guesses: NDArray[np.int64]) -> Figure:
    """Show the first three scenes, each with questions about one colour."""
    figure, truths = Figure(figsize=(9, 3.9), layout="constrained"), scenes.answers()
    limits = -0.6 * SIDE, 0.6 * SIDE
    for number, axes in enumerate(figure.subplots(1, 3)):
        objects = zip(scenes.places[number], scenes.shapes[number], COLOURS, strict=True)
        for place, shape, colour in objects:
            axes.plot(*place, "so"[shape], color=colour, markersize=17)
        lines = []
        for kind, wording in WORDING.items():
            asked = number, number * len(KINDS) + KINDS.index(kind)
            mark = "✓" if guesses[asked] == truths[asked] else "✗"
            lines.append(f"{wording.format(COLOURS[number])} {ANSWERS[guesses[asked]]} {mark}")
        axes.set(xlim=limits, ylim=limits, xticks=[], yticks=[], aspect="equal")
        axes.set_xlabel("\n".join(lines), loc="left", fontsize=9, linespacing=1.5)
    return figure


if __name__ == "__main__":
    main()
