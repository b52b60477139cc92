"""The base of graph layers."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self

import keras
from keras import ops

from ruleweave_keras.tensors import GraphTensors, States, Tensor


class GraphLayer(keras.layers.Layer):
    """A layer that is called as `layer(states, graph)`, and gives [nodes, units].

    A subclass makes its weights or Keras layers in `create`, and writes `call`. The arguments of
    its constructor are saved with it, so it needs no `get_config`.

    Args:
        units: The width of the output.
        activation: A Keras activation, which `call` applies last.
        kernel_regularizer: A Keras regularizer for every matrix made by `matrix`.
    """

    takes_sparse: ClassVar[bool] = False
    """Whether `call` passes its states to `project` alone, and so can take sparse features."""
    as_output: ClassVar[Mapping[str, Any]] = {}
    """Arguments that differ where the layer gives a network's outputs."""
    local: ClassVar[bool] = True
    """Whether a few hops decide a node's output. If not, the layer is never sampled."""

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

    def rounds(self) -> Sequence[Callable[[States, GraphTensors], Tensor]]:
        """If `call` passes messages several times, return it as functions that each do so once.

        A large graph is then predicted one round at a time.
        """
        return ()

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
        build_sublayers(self, states_shape, graph_shape)

    def compute_output_shape(self, states_shape: Any, graph_shape: Any) -> tuple[int | None, int]:
        return leading_shape(states_shape)[0], self.units


def build_sublayers(layer: keras.layers.Layer, states_shape: Any, graph_shape: Any) -> None:
    """Call a layer on a graph of one node, if it holds layers that have not made their weights.

    Made later, those weights would be missed by the optimizer, and by loading.
    """
    if all(each.built for each in layer._flatten_layers(include_self=False)):
        return

    def zeros(shape: Any, name: str = "states") -> Any:
        if isinstance(shape, Mapping):
            return {key: zeros(value, key) for key, value in shape.items()}
        real = len(shape) > 1 or name in ("weights", "values")
        return ops.zeros((1, *shape[1:]), "float32" if real else "int32")

    layer.built = True
    layer(zeros(states_shape), zeros(graph_shape), training=False)


def leading_shape(states_shape: Any) -> tuple[Any, int]:
    """Return the number of nodes and the width, for dense or sparse states."""
    nodes, width, *_ = states_shape["shape"] if isinstance(states_shape, Mapping) else states_shape
    return nodes, width
