"""What the names in a formula stand for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import keras
import numpy as np

from ruleweave import UserError
from ruleweave.errors import suggest


@dataclass(frozen=True)
class Predicate:
    """A network that says how true an atom is.

    Attributes:
        network: Maps a batch of arguments to [rows] or [rows, 1], or to [rows, classes].
        classes: Their number or their names. The atom's last argument then picks one output, and
            the network is given the others, so `digit(X, D)` runs once for each X.
        activation: If the network gives logits, what turns them into truth.
    """

    network: keras.layers.Layer
    classes: int | Sequence[str] | None = None
    activation: Literal["sigmoid", "softmax"] | None = None

    def __post_init__(self) -> None:
        if self.activation not in (None, "sigmoid", "softmax"):
            raise UserError(f"the activation is 'sigmoid' or 'softmax', not {self.activation!r}.")
        if self.activation == "softmax" and self.classes is None:
            raise UserError("a softmax needs `classes`: their number or their names.")

    @property
    def names(self) -> list[str]:
        return [*map(str, self.classes)] if isinstance(self.classes, Sequence) else []

    @property
    def width(self) -> int:
        return len(self.classes) if isinstance(self.classes, Sequence) else self.classes or 1


@dataclass(frozen=True)
class Constant:
    """A tensor with a name. If it is `trainable`, training keeps it within any `bounds`."""

    value: Any
    trainable: bool = False
    bounds: tuple[float, float] | None = None

    def weight(self, layer: keras.layers.Layer, name: str) -> keras.Variable:
        """Add it to a layer's weights, as float32."""
        value = np.asarray(self.value, np.float32)
        start = keras.initializers.Constant(value)
        limit = _Within(*self.bounds) if self.bounds else None
        return layer.add_weight(
            shape=value.shape,
            initializer=start,
            trainable=self.trainable,
            constraint=limit,
            name=name,
        )


@dataclass
class _Within(keras.constraints.Constraint):
    least: float
    most: float

    def __call__(self, weight: Any) -> Any:
        return keras.ops.clip(weight, self.least, self.most)


@dataclass(frozen=True)
class Symbols:
    """The arguments of `RealLogic` that give names their meaning."""

    predicates: Mapping[str, Predicate] = field(default_factory=dict)
    functions: Mapping[str, keras.layers.Layer] = field(default_factory=dict)
    constants: Mapping[str, Constant] = field(default_factory=dict)
    variables: Mapping[str, str | Sequence[str | float]] = field(default_factory=dict)
    diagonal: Sequence[Sequence[str]] = ()
    observed: Sequence[str] = ()

    def __post_init__(self) -> None:
        if twice := _repeated([*self.predicates, *self.functions, *self.constants]):
            raise UserError(f"{twice!r} is declared twice. Give each symbol a name of its own.")
        for name, network in self.networks.items():
            if not isinstance(network, keras.layers.Layer):
                raise UserError(f"{name!r} must be a Keras layer or model, not {network!r}.")
        if any(isinstance(group, str) for group in self.diagonal):
            raise UserError("`diagonal` is a list of groups, as in [('X', 'Y')].")
        if twice := _repeated([name for group in self.diagonal for name in group]):
            raise UserError(f"{twice} is in `diagonal` twice. Join its groups into one.")
        for name in self.observed:
            if name not in self.networks:
                raise UserError(f"observed: no network {name!r}.{suggest(name, self.networks)}")

    @property
    def networks(self) -> dict[str, keras.layers.Layer]:
        return {name: each.network for name, each in self.predicates.items()} | {**self.functions}

    def partners(self, variable: str) -> Sequence[str]:
        """Return the variables that advance with this one, itself among them."""
        return next((group for group in self.diagonal if variable in group), (variable,))

    def get_config(self) -> dict[str, Any]:
        save = keras.saving.serialize_keras_object
        # Keras marks a layer as shared only once it has met it before. Without this first pass, a
        # trunk that two networks share would load as two.
        save([*self.networks.values()])
        return {
            "predicates": {
                name: [save(each.network), each.names or each.classes, each.activation]
                for name, each in self.predicates.items()
            },
            "functions": {name: save(each) for name, each in self.functions.items()},
            "constants": {
                name: [np.asarray(each.value).tolist(), each.trainable, [*(each.bounds or ())]]
                for name, each in self.constants.items()
            },
            "variables": {
                name: each if isinstance(each, str) else [*each]
                for name, each in self.variables.items()
            },
            "diagonal": [[*group] for group in self.diagonal],
            "observed": [*self.observed],
        }

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        load = keras.saving.deserialize_keras_object
        return cls(
            {name: Predicate(load(it[0]), *it[1:]) for name, it in config["predicates"].items()},
            {name: load(each) for name, each in config["functions"].items()},
            {name: Constant(*each) for name, each in config["constants"].items()},
            *(config[key] for key in ("variables", "diagonal", "observed")),
        )


def _repeated(names: list[str]) -> str | None:
    return next((name for name in names if names.count(name) > 1), None)
