"""Several labels for each example, rules that relate them, and queries that were never trained."""

import keras
import numpy as np
from keras import layers

from ruleweave_ltn import Predicate, RealLogic

CLASSES = ["blue", "orange", "male", "female"]
RULES = """
colours: has(X, colour(X)).
sexes:   has(X, sex(X)).
one_colour: ~(has(X, blue) & has(X, orange)).
one_sex:    ~(has(X, male) & has(X, female)).
"""
QUERIES = [
    "forall X: has(X, blue) -> ~has(X, orange)",
    "forall X: has(X, blue) -> has(X, orange)",
    "forall X: has(X, blue) -> has(X, male)",
]


def crabs(size: int, seed: int) -> dict[str, np.ndarray]:
    """Five measurements of each crab, which depend on its colour and its sex."""
    random = np.random.default_rng(seed)
    colour, sex = random.integers(0, 2, (2, size))
    sizes = np.outer(colour - 0.5, [3, 3, 0, 1, 2]) + np.outer(sex - 0.5, [0, -3, 3, 2, 1])
    return {"X": sizes + random.normal(size=(size, 5)), "colour": colour, "sex": 2 + sex}


def main(quick: bool = False) -> float:
    keras.utils.set_random_seed(0)
    network = keras.Sequential([layers.Dense(16, "elu"), layers.Dense(len(CLASSES))])
    logic = RealLogic(RULES, predicates={"has": Predicate(network, CLASSES, "sigmoid")})
    logic.compile(keras.optimizers.Adam(0.02))
    logic.fit(crabs(512, seed=0), batch_size=64, epochs=5 if quick else 50, verbose=0)

    test = crabs(1000, seed=1)
    wanted = np.eye(4)[test["colour"]] + np.eye(4)[test["sex"]]
    accuracy = np.mean((logic.query("has(X, Class)", test) > 0.5) == wanted)
    print(f"multi-label: {accuracy:.1%} of new labels are right")
    for query in QUERIES:
        print(f"  {logic.query(query, test):.2f}  {query}")
    return accuracy


if __name__ == "__main__":
    main()
