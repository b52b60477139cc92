"""The base of layers that repeat one round of messages."""

from typing import Any, Literal

import keras
from keras import ops

from ruleweave_keras import GraphLayer, GraphTensors, States, Tensor, project

_CELLS = {"gru": keras.layers.GRUCell, "lstm": keras.layers.LSTMCell}


class Recurrent(GraphLayer):
    """From h = x E, repeats hᵢ ← cell(hᵢ, receive(h)ᵢ) `steps` times with the same weights.

    A subclass writes `receive`. An LSTM's memory starts at zero.
    """

    takes_sparse = True

    def __init__(
        self, units: int, steps: int = 2, update: Literal["gru", "lstm"] = "gru", **kwargs: Any
    ) -> None:
        super().__init__(units, **kwargs)
        if steps < 1:
            raise ValueError(f"steps must be at least 1, not {steps}")
        if update not in _CELLS:
            raise ValueError(f"update must be one of {tuple(_CELLS)}, not {update!r}")
        self.steps, self.update = steps, update
        self.cell = _CELLS[update](units, dtype=self.dtype_policy)

    def create(self, width: int, edge_width: int) -> None:
        self.embedding = self.matrix("embedding", width, self.units)
        self.cell.build((None, self.units))

    def receive(self, states: Tensor, graph: GraphTensors) -> Tensor:
        """Return what each node hears in one round: [nodes, units]."""
        raise NotImplementedError

    def call(self, states: States, graph: GraphTensors) -> Tensor:
        states = project(states, self.embedding)
        memory = [states, ops.zeros_like(states)] if self.update == "lstm" else [states]
        for _ in range(self.steps):
            states, memory = self.cell(self.receive(states, graph), memory)
        return self.activation(states)
