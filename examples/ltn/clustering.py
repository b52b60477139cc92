"""Clustering, with no labels: near points share a cluster, and far ones do not."""

import keras
from keras import layers
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from ruleweave_keras import as_dataset
from ruleweave_ltn import Predicate, RealLogic

RULES = """
placed: exists C: member(X, C).
used:   exists X: member(X, C).
near:   distance(X, Y) < 0.2 -> (member(X, C) <-> member(Y, C)).
far:    distance(X, Y) > 1.0 -> ~(member(X, C) & member(Y, C)).
"""


def main(quick: bool = False) -> float:
    keras.utils.set_random_seed(0)
    corners = [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)]
    points, blobs = make_blobs(
        80 if quick else 200, centers=corners, cluster_std=0.15, random_state=0
    )

    network = keras.Sequential([layers.Dense(16, "elu"), layers.Dense(4)])
    logic = RealLogic(
        RULES,
        predicates={"member": Predicate(network, classes=4, activation="softmax")},
        variables={"Y": "X"},
        semantics={"name": "stable_product", "exists_p": {"start": 1, "end": 6, "steps": 100}},
    )
    logic.compile(keras.optimizers.Adam(0.02))
    logic.fit(as_dataset({"X": points}).repeat(150 if quick else 500), shuffle=False, verbose=0)

    score = adjusted_rand_score(blobs, logic.query("member(X, C)", {"X": points}).argmax(axis=1))
    print(f"clustering: the adjusted Rand index is {score:.3f}")
    return score


if __name__ == "__main__":
    main()
