"""Is a graph Hamiltonian? Learn it on 10 to 20 vertices, and ask it of up to 100.

Run it as `python -m examples.hamiltonian`.
"""

from itertools import product

import numpy as np
import pandas as pd

from .degrees import by_degrees
from .families import FAMILIES, patched
from .learning import COUNT, SMALL, TAUGHT, collection, sample, train, verdicts


def main(quick: bool = False) -> pd.DataFrame:
    random = np.random.default_rng(0)
    graphs, labels = sample(TAUGHT, SMALL, COUNT, random)
    run = train(collection(graphs, labels))
    degrees = by_degrees().fit(graphs, labels)

    scores = {}
    cases = [(patched, 20)] if quick else product(FAMILIES, (20, 60, 100))
    for family, size in cases:
        new, truth = sample([family], [size], 300, random)
        scores[family.__name__, size] = {
            "network": np.mean(verdicts(run, collection(new)) == truth),
            "degrees": degrees.score(new, truth),
            "majority": max(truth.mean(), 1 - truth.mean()),
        }
    table = pd.DataFrame(scores).T.rename_axis(["family", "vertices"])
    print(table.to_string(float_format="{:.1%}".format))
    return table


if __name__ == "__main__":
    main()
