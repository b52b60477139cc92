"""Learning to read digits from the sums of pairs alone."""

import keras
import numpy as np
from keras import layers
from sklearn.datasets import load_digits

from ruleweave_ltn import Predicate, RealLogic

RULE = "forall X, Y, N: exists A, B: A + B = N & digit(X, A) & digit(Y, B)."


def main(quick: bool = False) -> float:
    keras.utils.set_random_seed(0)
    images, digits = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(digits))
    images, digits = images[order] / 16, digits[order]
    left, right = np.random.default_rng(0).integers(0, 1400, (2, 3200))
    pairs = {"X": images[left], "Y": images[right], "N": digits[left] + digits[right]}

    network = keras.Sequential([layers.Dense(64, "relu"), layers.Dense(10)])
    logic = RealLogic(
        RULE,
        predicates={"digit": Predicate(network, classes=10, activation="softmax")},
        diagonal=[("X", "Y", "N")],
        semantics={"name": "log", "exists_p": 1},
    )
    logic.compile(keras.optimizers.Adam(0.01))
    logic.fit(pairs, batch_size=32, epochs=3 if quick else 20, verbose=0)

    read = logic.query("digit(X, D)", {"X": images[1400:]}).argmax(axis=1)
    accuracy = np.mean(read == digits[1400:])
    print(f"digit addition: {accuracy:.1%} of new digits are read right")
    return accuracy


if __name__ == "__main__":
    main()
