"""The base of layers that repeat one round of messages."""

from collections.abc import Callable
from typing import Any, Literal

import keras
from keras import ops

from ruleweave_keras import GraphLayer, GraphTensors, States, Tensor, project, receiving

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
        for each in self.rounds():
            states = each(states, graph)
        return states

    def rounds(self) -> list[Callable[[States, GraphTensors], Tensor]]:
        """Between rounds, an LSTM's memory lies beside h."""

        def start(states: States, graph: GraphTensors) -> Tensor:
            states = project(states, self.embedding)
            return ops.pad(states, [(0, 0), (0, self.units)]) if self.update == "lstm" else states

        def advance(both: Tensor, graph: GraphTensors) -> Tensor:
            memory = ops.split(receiving(both, graph), 1 + (self.update == "lstm"), axis=1)
            _, memory = self.cell(self.receive(both[:, : self.units], graph), [*memory])
            return ops.concatenate(memory, axis=1)

        def finish(both: Tensor, graph: GraphTensors) -> Tensor:
            return self.activation(advance(both, graph)[:, : self.units])

        return [start, *[advance] * (self.steps - 1), finish]
