"""A network that learns an energy keeps it, and one that learns the motion alone does not."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from .errors import drift, position_error
from .integration import STEP, States, roll_out, runge_kutta
from .learning import EPOCHS, SIZE, predict, train
from .networks import Hamiltonian, Plain
from .springs import Springs

COLOURS = {"Plain": "tab:orange", "Hamiltonian": "tab:blue"}


def main(quick: bool = False, picture: Path = Path("physics.png")) -> dict[str, tuple[float, ...]]:
    """Return each network's drift and position error, on new systems."""
    springs = Springs.random(16, SIZE, np.random.default_rng([2019, 0]))
    epochs, steps = (5, 1000) if quick else (EPOCHS, 4000)
    paths, errors = {}, {}
    for kind in Plain, Hamiltonian:
        name = kind.__name__
        path = paths[name] = predict(train(kind, epochs), springs, steps)
        lost, apart = errors[name] = drift(springs, path), position_error(springs, path, time=1)
        print(f"{name}: places are off by {apart:.3f} at time 1, energy by {lost:.1%} at the end")
    if not quick:
        draw(springs, paths).savefig(picture, dpi=110)
    return errors


def draw(springs: Springs, paths: Mapping[str, States], shown: int = 120) -> Figure:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    plane, chart = figure.subplots(1, 2, width_ratios=(2, 3))
    plane.set(title=f"One system, up to time {shown * STEP:g}", aspect="equal")
    chart.set(title="The true energy of each system", xlabel="Time", ylabel="Change, %")

    truth = roll_out(runge_kutta(springs.motion), springs.start, shown)
    plane.plot(truth[:, :SIZE, 0], truth[:, :SIZE, 1], color="0.85", linewidth=5)
    plane.plot(*springs.start[:SIZE, :2].T, "ko", zorder=3)
    plane.set_axis_off()
    for name, path in paths.items():
        early, style = path[: shown + 1, :SIZE], {"color": COLOURS[name], "linewidth": 1}
        plane.plot(early[..., 0], early[..., 1], **style)
        moments = np.arange(0, len(path), 20)
        changes = [100 * springs.gain(states) for states in path[moments]]
        chart.plot(moments * STEP, changes, **style)[0].set_label(name)
    chart.legend()
    return figure


if __name__ == "__main__":
    main()
