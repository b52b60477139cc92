"""Smokers and friends: people are learned vectors, and rules fill in what the facts leave open.

Whether a to h have cancer is known. Of i to n, only who smokes and who are friends.
"""

import keras
import numpy as np
from keras import layers

from ruleweave_keras import as_dataset
from ruleweave_ltn import Constant, RealLogic

PEOPLE = "abcdefghijklmn"
FRIENDS = ["ab", "ae", "af", "ag", "bc", "cd", "ef", "gh", "ij", "jm", "kl", "mn"]
SMOKERS, TESTED, ILL = "aefgjn", "abcdefgh", "ae"

RULES = """
listed(X, Y) -> friends(X, Y).
~listed(X, Y) & ~listed(Y, X) -> ~friends(X, Y).
smoker(X) <-> smokes(X).
tested(X) -> (ill(X) <-> cancer(X)).

symmetric:  friends(X, Y) -> friends(Y, X).
sociable:   exists Y: friends(X, Y).
influence:  friends(X, Y) & smokes(X) -> smokes(Y).
harm:       smokes(X) -> cancer(X).
health:     ~smokes(X) -> ~cancer(X).
"""
QUERIES = ["forall X: cancer(X) -> smokes(X)", "forall X: smokes(X) -> cancer(X)"]


def among(letters: str) -> np.ndarray:
    return np.array([person in letters for person in PEOPLE])


def network() -> keras.Model:
    return keras.Sequential([layers.Dense(16, "elu"), layers.Dense(1, "sigmoid")])


def main(quick: bool = False) -> float:
    keras.utils.set_random_seed(0)
    facts = {"smoker": among(SMOKERS), "tested": among(TESTED), "ill": among(ILL)}
    facts["listed"] = np.array([[x + y in FRIENDS for y in PEOPLE] for x in PEOPLE])

    vectors = np.random.default_rng(0).normal(size=(len(PEOPLE), 5))
    logic = RealLogic(
        RULES,
        predicates={name: network() for name in ("friends", "smokes", "cancer")},
        constants={"people": Constant(vectors, trainable=True)},
        variables={"X": "people", "Y": "people"},
        semantics={"name": "stable_product", "exists_p": {"start": 1, "end": 6, "steps": 200}},
    )
    logic.compile(keras.optimizers.Adam(0.02))
    logic.fit(as_dataset(facts).repeat(200 if quick else 2000), shuffle=False, verbose=0)

    risk, untested = logic.query("cancer(X)"), ~facts["tested"]
    gap = risk[untested & facts["smoker"]].min() - risk[untested & ~facts["smoker"]].max()
    print(f"smokers: of the untested, every smoker's risk is at least {gap:.2f} above the others'")
    for query in QUERIES:
        print(f"  {logic.query(query):.2f}  {query}")
    return gap


if __name__ == "__main__":
    main()
