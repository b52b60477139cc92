"""Learn from Python's own library to find misused variables, then look for them in your files."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import expit

from .function import Function
from .learning import STEPS, found_shares, suspects, train
from .library import functions_of, library
from .network import Finder

_MOST_NODES, _MOST_SHOWN = 1000, 10


def main(quick: bool = False, weights: Path | None = None) -> tuple[Finder, float]:
    """Return a network, and the share of faults in other modules that it ranks first."""
    parts = library("[a-f]*.py" if quick else "**/*.py")
    finder = train(parts["train"], 150 if quick else STEPS)
    if weights:
        finder.save_weights(weights)
    random = np.random.default_rng(0)
    found, repaired = found_shares(finder, [each.planted(random) for each in parts["test"]])
    print(
        f"In other modules, {found:.0%} of planted faults are found, and {repaired:.0%} repaired."
    )
    return finder, found


def read(path: Path) -> list[Function]:
    try:
        return functions_of(path.read_bytes(), _MOST_NODES)
    except SyntaxError as error:
        raise ValueError(f"{path}:{error.lineno or 1}: {error.msg}") from None
    except (RecursionError, MemoryError):
        raise ValueError(f"{path}: the code is nested too deeply") from None


def review(finder: Finder, path: Path, functions: Sequence[Function]) -> None:
    """Print the most suspect read of each of a file's most suspect functions."""
    firsts = zip((ranked[0] for ranked in suspects(finder, functions)), functions, strict=True)
    for suspect, function in sorted(firsts, key=lambda pair: -pair[0].score)[:_MOST_SHOWN]:
        node = [*function.rows][suspect.row]
        advice = f"is {node.id!r} meant to be {suspect.repair!r}? ({expit(suspect.score):.2f})"
        print(f"{path}:{node.lineno}:{node.col_offset + 1}: {advice}")
    print(f"{path}: {len(functions)} function(s) checked")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m examples.programs", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument(
        "--weights", type=Path, default="finder.weights.h5", help="trained if it does not exist"
    )
    arguments = parser.parse_args()
    if not (arguments.weights.name.endswith(".weights.h5") and arguments.weights.parent.is_dir()):
        parser.error("--weights must end in .weights.h5, and lie in a folder that exists")
    try:
        files = {path: read(path) for path in arguments.files}
        saved = Finder.load(arguments.weights) if arguments.weights.exists() else None
    except (OSError, ValueError) as error:
        parser.error(str(error))
    finder = saved or main(weights=arguments.weights)[0]
    for path, functions in files.items():
        review(finder, path, functions)
