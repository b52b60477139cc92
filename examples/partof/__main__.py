"""Digit or not? A few labels, with and without a rule about wholes and their parts.

Run it as `python -m examples.partof [FOLDER]`, where FOLDER has MNIST's two gzipped `t10k` files.
Without one, it takes scikit-learn's digits.
"""

import sys
from pathlib import Path

from .images import read_digits, split
from .learning import EPOCHS, batches, fit
from .logic import LABELS, PART_WHOLE, accuracy, network


def main(quick: bool = False, folder: Path | None = None, labels: int = 100) -> dict[str, float]:
    val, test, train = split(*read_digits(folder), seed=0)
    data = batches(train, labels, seed=0, epochs=6 if quick else EPOCHS)
    scores = {}
    for name, rules in {"without": LABELS, "with": LABELS + PART_WHOLE}.items():
        logic = network(train.images.shape[1], rules, seed=0)
        fit(logic, data, val)
        scores[name] = accuracy(logic, test)
        print(f"{labels} labelled images, {name} the rule: {scores[name]:.1%} of new ones right")
    return scores


if __name__ == "__main__":
    try:
        main(folder=Path(sys.argv[1]) if sys.argv[1:] else None)
    except OSError as error:
        sys.exit(f"{error}\n\n{__doc__}")
