"""Regression: a function whose value is smoothly equal to the target, pair by pair."""

import keras
from keras import layers
from sklearn.datasets import make_friedman1
from sklearn.metrics import r2_score

from ruleweave_ltn import RealLogic


def main(quick: bool = False) -> float:
    keras.utils.set_random_seed(0)
    features, targets = make_friedman1(1524, n_features=5, noise=0.5, random_state=0)
    features, targets = 2 * features - 1, (targets - targets.mean()) / targets.std()

    f = keras.Sequential([layers.Dense(32, "elu"), layers.Dense(32, "elu"), layers.Dense(1)])
    logic = RealLogic("forall X, Y: f(X) = Y.", functions={"f": f}, diagonal=[("X", "Y")])
    logic.compile(keras.optimizers.Adam(0.01))
    train = {"X": features[:1024], "Y": targets[:1024]}
    logic.fit(train, batch_size=64, epochs=15 if quick else 100, verbose=0)

    score = r2_score(targets[1024:], f(features[1024:]))
    print(f"regression: R² is {score:.3f} on new rows")
    return score


if __name__ == "__main__":
    main()
