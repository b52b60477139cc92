"""The Logic Tensor Network: its rules, its predicates, and the inputs that they read."""

import keras
import numpy as np
from keras import layers

from ruleweave_ltn import NeuralTensorNetwork, Predicate, RealLogic

from .images import Wholes, halves

LABELS = """
verdicts: verdict(X) >= 0 -> (digit(X) <-> verdict(X) = 1).
pieces:   label(P) >= 0 -> piece(P, label(P)).
"""
PARTS_AGREE = "exists D: forall P: part_of(P, X) -> piece(P, D)"
PART_WHOLE = f"part_whole: digit(X) <-> {PARTS_AGREE}."


def network(side: int, rules: str, seed: int) -> RealLogic:
    """`piece` reads a half. `digit` has to learn which two readings make a digit."""
    keras.utils.set_random_seed(seed)
    stack = [layers.Flatten(), layers.Dropout(0.2), layers.Dense(64, "relu"), layers.Dense(10)]
    piece, image = keras.Sequential(stack), keras.Input((side, side))
    readings = [keras.ops.softmax(piece(image * half)) for half in halves(side)]
    digit = keras.Model(image, NeuralTensorNetwork(slices=8, activation=None)(readings))
    logic = RealLogic(
        rules,
        predicates={
            "digit": Predicate(digit, activation="sigmoid"),
            "piece": Predicate(piece, classes=10, activation="softmax"),
        },
        semantics={"name": "log", "exists": "max"},
    )
    logic.compile(keras.optimizers.Adam(0.01))
    return logic


def inputs(wholes: Wholes) -> dict[str, np.ndarray]:
    """Return the wholes X, their parts P, and the labels of both, with -1 for none."""
    images, pieces = wholes
    return {
        "X": images,
        "P": np.concatenate(images[:, None] * halves(images.shape[1])),
        "part_of": np.eye(len(images), dtype=np.float32).repeat(2, axis=0),
        "verdict": np.where(pieces[:, 0] < 0, -1, wholes.is_digit),
        "label": pieces.ravel(),
    }


def belief(logic: RealLogic, wholes: Wholes) -> np.ndarray:
    return logic.query("digit(X)", {"X": wholes.images})


def accuracy(logic: RealLogic, wholes: Wholes) -> float:
    return np.mean((belief(logic, wholes) > 0.5) == wholes.is_digit)
