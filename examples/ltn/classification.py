"""Binary classification: one predicate, true of the positive examples and false of the rest."""

import keras
import numpy as np
from keras import layers

from ruleweave_ltn import RealLogic

RULES = """
positives: label(X) -> inside(X).
negatives: ~label(X) -> ~inside(X).
"""


def disc(size: int, seed: int) -> dict[str, np.ndarray]:
    points = np.random.default_rng(seed).uniform(-1, 1, (size, 2))
    return {"X": points, "label": np.linalg.norm(points, axis=1) < 0.75}


def main(quick: bool = False) -> float:
    keras.utils.set_random_seed(0)
    inside = keras.Sequential([layers.Dense(16, "elu"), layers.Dense(1, "sigmoid")])
    logic = RealLogic(RULES, predicates={"inside": inside})
    logic.compile(keras.optimizers.Adam(0.05))
    logic.fit(disc(1024, seed=0), batch_size=64, epochs=8 if quick else 50, verbose=0)

    test = disc(1000, seed=1)
    accuracy = np.mean((logic.query("inside(X)", test) > 0.5) == test["label"])
    print(f"classification: {accuracy:.1%} of new points are right")
    return accuracy


if __name__ == "__main__":
    main()
