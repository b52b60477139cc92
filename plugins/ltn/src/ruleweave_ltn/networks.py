"""The network that Logic Tensor Networks are named after."""

from collections.abc import Sequence
from math import prod
from typing import Any

import keras
from keras import ops

from ruleweave import UserError
from ruleweave_keras import Tensor


@keras.saving.register_keras_serializable("ruleweave")
class NeuralTensorNetwork(keras.layers.Layer):
    """A predicate (Socher et al., 2013; Serafini and Garcez, 2016): σ(uᵀ tanh(vᵀ W v + V v + b)).

    Maps [rows, ...], or a list of them, which side by side are v, to [rows, 1].

    Args:
        slices: How many matrices W has.
        activation: σ. With `None`, the layer gives logits.
    """

    def __init__(self, slices: int = 5, activation: str | None = "sigmoid", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if slices < 1:
            raise UserError(f"slices must be at least 1, not {slices}.")
        self.slices, self.activation = slices, keras.activations.get(activation)

    def build(self, input_shape: Any) -> None:
        shapes = input_shape if isinstance(input_shape[0], Sequence) else [input_shape]
        width = sum(prod(shape[1:]) for shape in shapes)
        self.tensor = self.add_weight(shape=(width, width, self.slices), name="tensor")
        self.kernel = self.add_weight(shape=(width, self.slices), name="kernel")
        self.bias = self.add_weight(shape=(self.slices,), initializer="zeros", name="bias")
        self.readout = self.add_weight(shape=(self.slices, 1), name="readout")

    def call(self, inputs: Tensor | Sequence[Tensor]) -> Tensor:
        v = ops.cast(side_by_side(keras.tree.flatten(inputs)), self.compute_dtype)
        bilinear = ops.sum(ops.tensordot(v, self.tensor, 1) * v[:, :, None], axis=1)
        hidden = ops.tanh(bilinear + ops.matmul(v, self.kernel) + self.bias)
        return self.activation(ops.matmul(hidden, self.readout))

    def get_config(self) -> dict[str, Any]:
        activation = keras.activations.serialize(self.activation)
        return {**super().get_config(), "slices": self.slices, "activation": activation}


def side_by_side(arguments: Sequence[Tensor]) -> Tensor:
    """Flatten each [rows, ...] argument, and join them as float32 [rows, width]."""
    flat = (ops.reshape(each, (ops.shape(each)[0], prod(each.shape[1:]))) for each in arguments)
    return ops.concatenate([ops.cast(each, "float32") for each in flat], axis=1)
