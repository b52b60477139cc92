"""The semantics that a layer was asked for, and the clock of its schedules."""

from collections.abc import Mapping
from typing import Any

import keras
from keras import ops

from ruleweave.logic import Semantics
from ruleweave_ltn.options import find_semantics
from ruleweave_ltn.semantics import Family


class SemanticsChoice:
    """A semantics over `keras.ops`. If it has a schedule, `layer` gets a weight that counts steps.

    Attributes:
        config: What to save to make the same choice again.
    """

    def __init__(self, given: str | Mapping[str, Any], layer: keras.layers.Layer) -> None:
        component, options = find_semantics(given)
        spelt = {"name": component.name, **options.model_dump(mode="json")}
        self.config = given if isinstance(given, str) else spelt
        self.semantics: Semantics = component.load()(ops, **dict(options))
        self._clock = None
        if isinstance(self.semantics, Family) and self.semantics.scheduled:
            self._clock = layer.add_weight(
                shape=(), initializer="zeros", trainable=False, name="clock"
            )

    def now(self) -> Semantics:
        if self._clock is None:
            return self.semantics
        assert isinstance(self.semantics, Family)
        return self.semantics.at(ops.convert_to_tensor(self._clock))

    def advance(self) -> None:
        """Count one training step."""
        if self._clock is not None:
            self._clock.assign(self._clock + 1)
