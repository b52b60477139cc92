"""The base of graph layers."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import keras

from ruleweave_keras.tensors import Tensor


class GraphLayer(keras.layers.Layer):
    """A layer that is called as `layer(states, graph)`, and gives [nodes, units].

    A subclass makes its weights in `create`, and writes `call`. The arguments of its constructor
    are saved with it, so it needs no `get_config`.

    Args:
        units: The width of the output.
        activation: A Keras activation, which `call` applies last.
        kernel_regularizer: A Keras regularizer for every matrix made by `matrix`.
    """

    takes_sparse: ClassVar[bool] = False
    """Whether `call` passes its states to `project` alone, and so can take sparse features."""
    as_output: ClassVar[Mapping[str, Any]] = {}
    """Arguments that differ where the layer gives a network's outputs."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        # Keras records the arguments here, but only those that are plain values.
        plain = keras.saving.serialize_keras_object
        layer: Self = super().__new__(cls, *map(plain, args), **plain(kwargs))
        return layer

    def __init__(
        self, units: int, activation: Any = None, kernel_regularizer: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        if units < 1:
            raise ValueError(f"units must be at least 1, not {units}")
        self.units = units
        self.activation = keras.activations.get(activation)
        self.kernel_regularizer = keras.regularizers.get(kernel_regularizer)

    def create(self, width: int, edge_width: int) -> None:
        """Make the weights, for states of `width` and edge features of `edge_width`.

        By now, `self.relations` is the number of relations in the graph.
        """

    def matrix(self, name: str, *shape: int) -> Tensor:
        """Add a weight with Glorot's initialisation."""
        return self.add_weight(
            shape=shape,
            name=name,
            initializer="glorot_uniform",
            regularizer=self.kernel_regularizer,
        )

    def vector(self, name: str, size: int) -> Tensor:
        """Add a weight of zeros."""
        return self.add_weight(shape=(size,), name=name, initializer="zeros")

    def build(self, states_shape: Any, graph_shape: Any) -> None:
        if isinstance(states_shape, Mapping) and not self.takes_sparse:
            raise ValueError(f"{type(self).__name__} needs dense states: pass `dense(features)`")
        self.relations = graph_shape["relations"][1]
        self.create(leading_shape(states_shape)[1], graph_shape["edge_features"][1])

    def compute_output_shape(self, states_shape: Any, graph_shape: Any) -> tuple[int | None, int]:
        return leading_shape(states_shape)[0], self.units


def leading_shape(states_shape: Any) -> tuple[Any, int]:
    """Return the number of nodes and the width, for dense or sparse states."""
    nodes, width, *_ = states_shape["shape"] if isinstance(states_shape, Mapping) else states_shape
    return nodes, width
