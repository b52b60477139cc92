"""The message-passing neural network."""

from typing import Any

import keras
from keras import ops

from ruleweave_keras import GraphTensors, MessagePassing, States, Tensor, project


@keras.saving.register_keras_serializable("ruleweave")
class MPNN(MessagePassing):
    """Message passing (Gilmer et al., 2017): hᵢ ← GRU(hᵢ, AGGⱼ ReLU([hⱼ, eⱼᵢ] M + b)).

    Starts from h = x W, and repeats `steps` times with the same weights. Maps node states
    [nodes, features] to [nodes, units].
    """

    takes_sparse = True

    def __init__(self, units: int, steps: int = 2, **kwargs: Any) -> None:
        super().__init__(units, **kwargs)
        self.steps = steps
        self.cell = keras.layers.GRUCell(units, dtype=self.dtype_policy)

    def create(self, width: int, edge_width: int) -> None:
        self.embedding = self.matrix("embedding", width, self.units)
        self.kernel = self.matrix("kernel", self.units + edge_width, self.units)
        self.bias = self.vector("bias", self.units)
        self.cell.build((None, self.units))

    def message(self, senders: Tensor, receivers: Tensor, edge_features: Tensor) -> Tensor:
        inputs = ops.concatenate([senders, edge_features], axis=1)
        return ops.relu(ops.matmul(inputs, self.kernel) + self.bias)

    def update(self, states: Tensor, received: Tensor) -> Tensor:
        return self.cell(received, [states])[0]

    def call(self, states: States, graph: GraphTensors) -> Tensor:
        states = project(states, self.embedding)
        for _ in range(self.steps):
            states = self.exchange(states, graph)
        return self.activation(states)
