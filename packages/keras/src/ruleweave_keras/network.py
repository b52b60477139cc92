"""A stack of graph layers, from node features to outputs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import keras

from ruleweave_keras.layer import GraphLayer, leading_shape
from ruleweave_keras.options import LayerOptions
from ruleweave_keras.primitives import dense, dropout, project
from ruleweave_keras.tensors import GraphTensors, States, Tensor

Round = Callable[[States, GraphTensors, bool], Tensor]


@keras.saving.register_keras_serializable("ruleweave")
class Linear(GraphLayer):
    """x' = σ(x W + b): a dense layer, which takes sparse features and ignores the graph."""

    takes_sparse = True

    def create(self, width: int, edge_width: int) -> None:
        self.kernel = self.matrix("kernel", width, self.units)
        self.bias = self.vector("bias", self.units)

    def call(self, states: States, graph: GraphTensors) -> Tensor:
        return self.activation(project(states, self.kernel) + self.bias)


@keras.saving.register_keras_serializable("ruleweave")
class Network(keras.layers.Layer):
    """Layers in a row, with an activation and dropout between each two.

    It is called as `network(features, graph)`.
    """

    def __init__(
        self,
        stack: Sequence[keras.layers.Layer],
        activation: str = "relu",
        dropout: float = 0.5,
        input_dropout: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.stack = list(stack)
        self.activation, self.dropout, self.input_dropout = activation, dropout, input_dropout
        self.seeds = keras.random.SeedGenerator()

    @classmethod
    def of(cls, layer: type[keras.layers.Layer], units: int, **settings: Any) -> Self:
        """Stack a class of layer, as `LayerOptions` describes. Other settings go to the layer."""
        shared = {key: settings.pop(key) for key in LayerOptions.model_fields if key in settings}
        options = LayerOptions(**shared)
        stack = [layer(options.hidden, **settings) for _ in range(options.layers - 1)]
        if options.head:
            stack += [layer(options.hidden, **settings), Linear(units)]
        else:
            stack.append(layer(units, **{**settings, **getattr(layer, "as_output", {})}))
        return cls(stack, options.activation, options.dropout, options.input_dropout or 0.0)

    def build(self, features_shape: Any, graph_shape: Any) -> None:
        shape = features_shape if self._keeps_sparse else leading_shape(features_shape)
        for layer in self.stack:
            if not layer.built:
                layer.build(shape, graph_shape)
            shape = layer.compute_output_shape(shape, graph_shape)

    def call(self, features: States, graph: GraphTensors, training: bool = False) -> Tensor:
        states = features
        for number, layer in enumerate(self.stack):
            states = layer(self._entering(number, states, training), graph)
        return states

    def rounds(self) -> list[Round]:
        """Return functions of states, a graph and `training` that make up `call`, one by one."""

        def whole(layer: keras.layers.Layer) -> Round:
            return lambda states, graph, training: layer(states, graph, training=training)

        def part(call: Callable[[States, GraphTensors], Tensor]) -> Round:
            return lambda states, graph, training: call(states, graph)

        def entered(number: int, call: Round) -> Round:
            return lambda x, graph, training: call(
                self._entering(number, x, training), graph, training
            )

        found = []
        for number, layer in enumerate(self.stack):
            own = layer.rounds() if hasattr(layer, "rounds") else ()
            first, *others = map(part, own) if own else [whole(layer)]
            found += [entered(number, first), *others]
        return found

    def compute_output_shape(self, features_shape: Any, graph_shape: Any) -> tuple[Any, int]:
        return leading_shape(features_shape)[0], self.stack[-1].units

    def get_config(self) -> dict[str, Any]:
        stack = [keras.saving.serialize_keras_object(layer) for layer in self.stack]
        rates = {"dropout": self.dropout, "input_dropout": self.input_dropout}
        return {**super().get_config(), "stack": stack, "activation": self.activation, **rates}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**{**config, "stack": keras.saving.deserialize_keras_object(config["stack"])})

    @property
    def _keeps_sparse(self) -> bool:
        return bool(getattr(self.stack[0], "takes_sparse", False))

    def _entering(self, number: int, states: States, training: bool) -> States:
        """Return what a layer is given, from the features or the last layer's output."""
        if not number:
            states = self._drop_features(states) if training else states
            return states if self._keeps_sparse else dense(states)
        states = keras.activations.get(self.activation)(states)
        return self._drop(states, self.dropout) if training else states

    def _drop_features(self, features: States) -> States:
        if isinstance(features, Mapping):
            return {**features, "values": self._drop(features["values"], self.input_dropout)}
        return self._drop(features, self.input_dropout)

    def _drop(self, values: Tensor, rate: float) -> Tensor:
        return dropout(values, rate, self.seeds)
