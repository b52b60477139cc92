"""The model for a plain table."""

from typing import Any

from ruleweave_keras.network import Linear, Network


def mlp(units: int, **settings: Any) -> Network:
    """Return a multilayer perceptron with `units` outputs."""
    return Network.of(Linear, units, **settings)
