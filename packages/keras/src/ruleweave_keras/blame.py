"""Naming the term of the loss that ruined a training."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from ruleweave.errors import listing
from ruleweave_keras.stepping import Objective


def unsound(objective: Objective, batch: Any, weights: Sequence[keras.Variable]) -> list[str]:
    """Return the terms whose value or gradient is not finite on a batch, at the present weights.

    One such gradient makes every term NaN in the next step, so their values cannot tell.
    """
    with tf.GradientTape(persistent=True) as tape:
        terms = objective(tf.nest.map_structure(tf.convert_to_tensor, batch))

    def sound(term: Any) -> bool:
        slopes = tape.gradient(tf.convert_to_tensor(term), [each.value for each in weights])
        found = (tf.convert_to_tensor(each) for each in (term, *slopes) if each is not None)
        return all(np.isfinite(each.numpy()).all() for each in found)

    return [name for name, term in terms.items() if not sound(term)]


def named(terms: Sequence[str]) -> str:
    """A term called `rules/NAME` is that rule's, and says more than `rules` does."""
    terms = [name for name in terms if not any(each.startswith(f"{name}/") for each in terms)]
    names = [name.removeprefix("rules/") for name in terms]
    kind = "loss of the rule" if all(name.startswith("rules/") for name in terms) else "loss term"
    return f"the {kind}{'s' * (len(names) > 1)} {listing(names)}"
