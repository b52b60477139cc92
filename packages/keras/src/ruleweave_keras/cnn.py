"""The model for images."""

from collections.abc import Sequence
from math import prod
from typing import Any

import keras
from keras import ops

from ruleweave import Schema, UserError
from ruleweave.errors import listing
from ruleweave_keras.convolution import halved, halving, halving_by_patches, shifted
from ruleweave_keras.layer import leading_shape
from ruleweave_keras.options import CNNOptions
from ruleweave_keras.predictor import node_sets
from ruleweave_keras.primitives import dense, dropout
from ruleweave_keras.tensors import GraphTensors, States, Tensor

_LAST_SIDE = 7
_VALUES_AT_ONCE = 2**17


@keras.saving.register_keras_serializable("ruleweave")
class CNN(keras.layers.Layer):
    """Convolutions of stride 2 until no side is over 7, then two dense layers, with ReLU between.

    It is called as `cnn(features, graph)` on flat rows, and ignores the graph. Outside training
    it takes a few images at a time, so memory does not grow with their number.

    Args:
        units: The width of the output.
        shape: An image's height, width and channels. By default it is one line of pixels.
        gain: What multiplies the features, to bring a pixel's spread to about 1.
        **kwargs: The fields of `CNNOptions`, and those of any Keras layer.
    """

    def __init__(
        self, units: int, shape: Sequence[int] | None = None, gain: float = 1.0, **kwargs: Any
    ) -> None:
        own = {key: kwargs.pop(key) for key in CNNOptions.model_fields if key in kwargs}
        super().__init__(**kwargs)
        self.units, self.gain, self.options = units, gain, CNNOptions(**own)
        self.shape = (*shape, 1)[:3] if shape else ()
        self.seeds = keras.random.SeedGenerator()

    @staticmethod
    def settings_for(schema: Schema) -> dict[str, Any]:
        """Return the `shape` and `gain` for the images of a schema."""
        if len(names := node_sets(schema)) > 1:
            raise UserError(
                f"cnn reads one node set, but targets or messages involve {listing(names)}. "
                "Give the edge sets that serve rules alone `messages: false`."
            )
        encoding = schema.sets[names[0]].encoding
        if not encoding.image:
            raise UserError(
                f"cnn reads images, and the features of {names[0]!r} are not. Give its table a "
                "`features` file of [rows, height, width] or, if the rows of that file are flat, "
                "add `shape: [HEIGHT, WIDTH]` beside it."
            )
        return {"shape": encoding.image, "gain": 1 / encoding.gain}

    def build(self, features_shape: Any, graph_shape: Any = None) -> None:
        self.shape = self.shape or (1, leading_shape(features_shape)[1], 1)
        *sides, channels = self.shape
        self.convolutions: list[tuple[Tensor, Tensor]] = []
        while not self.convolutions or max(sides) > _LAST_SIDE:
            filters = self.options.filters * min(2 ** len(self.convolutions), 8)
            self.convolutions.append(self._weights(4, 4, channels, filters))
            sides, channels = [*map(halved, sides)], filters
        self.hidden = self._weights(prod(sides) * channels, self.options.hidden)
        self.last = self._weights(self.options.hidden, self.units)

    def call(
        self, features: States, graph: GraphTensors | None = None, training: bool = False
    ) -> Tensor:
        images = ops.reshape(dense(features), (-1, *self.shape))
        if training:
            return self._outputs(shifted(images, self.options.shift, self.seeds), training)
        count, few = images.shape[0], max(_VALUES_AT_ONCE // prod(self.shape), 1)
        if count is None or count <= few:
            return self._outputs(images)
        whole = count - count % few
        outputs = ops.map(self._outputs, ops.reshape(images[:whole], (-1, few, *self.shape)))
        return ops.concatenate([ops.reshape(outputs, (whole, -1)), self._outputs(images[whole:])])

    def compute_output_shape(self, features_shape: Any, graph_shape: Any = None) -> tuple[Any, int]:
        return leading_shape(features_shape)[0], self.units

    def get_config(self) -> dict[str, Any]:
        own = {"units": self.units, "shape": [*self.shape], "gain": self.gain}
        return {**super().get_config(), **own, **self.options.model_dump()}

    def _weights(self, *shape: int) -> tuple[Tensor, Tensor]:
        kernel = self.add_weight(shape=shape, initializer="glorot_uniform")
        return kernel, self.add_weight(shape=shape[-1:], initializer="zeros")

    def _outputs(self, images: Tensor, training: bool = False) -> Tensor:
        # Batches of one size are those that train under XLA.
        convolve = halving_by_patches if training and images.shape[0] else halving
        states = images * self.gain
        for kernel, bias in self.convolutions:
            states = ops.relu(convolve(states, kernel) + bias)
        kernel, bias = self.hidden
        states = ops.relu(ops.matmul(ops.reshape(states, (-1, kernel.shape[0])), kernel) + bias)
        states = dropout(states, self.options.dropout if training else 0.0, self.seeds)
        kernel, bias = self.last
        return ops.matmul(states, kernel) + bias
