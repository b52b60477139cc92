"""The base of layers that turn rules into a loss."""

from collections.abc import Mapping
from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from ruleweave import Graph, Limits, Schema, UserError
from ruleweave.graph.predictions import Predictions
from ruleweave.logic import Portion, Theory, parse, typecheck
from ruleweave.logic.symbols import lean_schema
from ruleweave_keras.tensors import Tensor


class Regularizer(keras.layers.Layer):
    """Adds a loss on predictions, and passes them on: `layer(predictions, layer.ground(graph))`.

    A subclass writes `penalty`, and `ground` if that needs more than the predictions. With
    `ground`, it also needs `portions` to serve a graph that is sampled.

    Args:
        rules: Rule text, or a parsed theory.
        schema: The data's `Schema.of(graph, predict=[...])`.
        strength: What multiplies the penalty.
        warmup: The training steps over which the strength rises from 0, so that rules do not
            lock in a model's first guesses.
        limits: Sizes past which a rule is refused.
    """

    def __init__(
        self,
        rules: str | Theory,
        schema: Schema | Mapping[str, Any],
        strength: float = 0.25,
        warmup: int = 100,
        limits: Limits | Mapping[str, int] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**{**kwargs, "dtype": "float32"})
        self.rules, self.warmup = str(rules), warmup
        self.limits, self.schema = (
            Limits.model_validate(limits or {}),
            Schema.model_validate(schema),
        )
        if not self.schema.targets:
            raise UserError(
                "the schema has no target. Make it with Schema.of(graph, predict=[...])."
            )
        self.program = typecheck(parse(self.rules, self.limits), self.schema, self.limits)
        start = keras.initializers.Constant(strength)
        self.strength = self.add_weight(
            shape=(), initializer=start, trainable=False, name="strength"
        )
        self.steps = self.add_weight(shape=(), initializer="zeros", trainable=False, name="steps")

    def ground(
        self,
        graph: Graph,
        weights: Mapping[str, float] | None = None,
        baseline: Predictions | None = None,
    ) -> dict[str, NDArray[Any]]:
        """Return the arrays that `penalty` needs for a graph.

        Args:
            weights: Each rule's weight by name, if not its own.
            baseline: The predictions of a model trained without rules, if there is one.
        """
        return {}

    def portions(
        self,
        graph: Graph,
        weights: Mapping[str, float],
        baseline: Predictions | None,
        size: int,
        most: int,
        rng: np.random.Generator,
    ) -> list[Portion]:
        """Do as `ground` for a graph that is sampled: return up to `most` portions of it.

        A step takes one, and `penalty` gets its arrays and the predictions for its rows alone.
        These have no arrays, and about `size` rows of each target, drawn uniformly. The `baseline`
        is for such rows too.
        """
        counts = {target.set: len(graph.sets[target.set]) for target in self.schema.targets}
        return [
            Portion(
                {name: rng.choice(n, min(size, n), replace=False) for name, n in counts.items()}, {}
            )
            for _ in range(min(most, max(self.limits.sample // size, 1)))
        ]

    @classmethod
    def can_be_sampled(cls) -> bool:
        """Arrays from `ground` would index the rows of the whole graph."""
        return cls.ground is Regularizer.ground or cls.portions is not Regularizer.portions

    def penalty(self, predictions: Mapping[str, Tensor], arrays: Mapping[str, Tensor]) -> Tensor:
        """Return a scalar, given [rows, width] predictions by each target's key."""
        raise NotImplementedError

    def penalties(
        self, predictions: Mapping[str, Tensor], arrays: Mapping[str, Tensor]
    ) -> dict[str, Tensor]:
        """Return the penalty in parts. If one called `rules/NAME` turns NaN, that rule is named."""
        return {"rules": self.penalty(predictions, arrays)}

    def term(
        self, predictions: Any, arrays: Mapping[str, Tensor], training: bool = False
    ) -> Tensor:
        """Return what the layer adds to the loss."""
        return sum(self.terms(predictions, arrays, training).values())

    def terms(
        self, predictions: Any, arrays: Mapping[str, Tensor], training: bool = False
    ) -> dict[str, Tensor]:
        """Return the same, in the parts of `penalties`."""
        if training:
            self.steps.assign(ops.minimum(self.steps + 1, self.warmup))
        ramp = self.steps / self.warmup if self.warmup and training else 1.0
        scale, parts = self.strength * ramp, self.penalties(self._by_key(predictions), arrays)
        return {name: scale * part for name, part in parts.items()}

    def build(self, predictions_shape: Any = None, arrays_shape: Any = None) -> None:
        """Make no further weights."""

    def call(self, predictions: Any, arrays: Mapping[str, Tensor], training: bool = False) -> Any:
        self.add_loss(self.term(predictions, arrays, training))
        return predictions

    def compute_output_shape(self, predictions_shape: Any, arrays_shape: Any = None) -> Any:
        return predictions_shape

    def get_config(self) -> dict[str, Any]:
        lean = lean_schema(self.schema, parse(self.rules, self.limits))
        return {
            **super().get_config(),
            "rules": self.rules,
            "schema": lean.model_dump(mode="json"),
            "strength": float(ops.convert_to_numpy(self.strength)),
            "warmup": self.warmup,
            "limits": self.limits.model_dump(),
        }

    def _by_key(self, predictions: Any) -> dict[str, Tensor]:
        """Accept a lone tensor or a dict by name, and one column for a Boolean's chance of true."""
        targets, found = self.schema.targets, {}
        given = predictions if isinstance(predictions, Mapping) else {targets[0].key: predictions}
        for target in targets:
            if (values := given.get(target.key, given.get(target.name))) is None:
                raise UserError(f"the predictions lack {target.name!r}: pass a dict by target.")
            values = values[:, None] if len(values.shape) == 1 else values
            if target.kind == "boolean" and values.shape[1] == 1:
                values = ops.concatenate([1 - values, values], axis=1)
            if values.shape[1] != target.width:
                raise UserError(
                    f"{target.name!r} needs predictions {target.width} wide, not {values.shape[1]}."
                )
            found[target.key] = values
        return found
