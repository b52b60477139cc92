"""Predict, then propagate."""

from collections.abc import Callable
from typing import Any

import keras
from keras import ops

from ruleweave_gnn.options import APPNPOptions
from ruleweave_keras import (
    GraphLayer,
    GraphTensors,
    Network,
    States,
    Tensor,
    looped,
    normalized,
    project,
    propagate,
    receiving,
)


@keras.saving.register_keras_serializable("ruleweave")
class APPNP(GraphLayer):
    """Personalised PageRank (Gasteiger et al., 2019): z ← (1 − α) Â z + α h, `steps` times.

    It starts from z = h = x W + b, and gives σ(z). Â is GCN's D^-½ (A + I) D^-½, and α is
    `teleport`. With no steps it is a dense layer. Maps [nodes, features] to [nodes, units].
    """

    takes_sparse = True

    def __init__(self, units: int, steps: int = 10, teleport: float = 0.1, **kwargs: Any) -> None:
        super().__init__(units, **kwargs)
        if steps < 0 or not 0 <= teleport <= 1:
            raise ValueError(f"steps ({steps}) must be 0 or more, and teleport ({teleport}) 0 to 1")
        self.steps, self.teleport = steps, teleport

    def create(self, width: int, edge_width: int) -> None:
        self.kernel = self.matrix("kernel", width, self.units)
        self.bias = self.vector("bias", self.units)

    def call(self, states: States, graph: GraphTensors) -> Tensor:
        states = project(states, self.kernel) + self.bias
        links, restart = normalized(looped(graph)), self.teleport * states
        for _ in range(self.steps):
            states = (1 - self.teleport) * propagate(states, links) + restart
        return self.activation(states)

    def rounds(self) -> list[Callable[[States, GraphTensors], Tensor]]:
        """Between rounds, h lies beside z."""

        def start(states: States, graph: GraphTensors) -> Tensor:
            return ops.tile(project(states, self.kernel) + self.bias, (1, 2))

        def advance(both: Tensor, graph: GraphTensors) -> Tensor:
            first = receiving(both, graph)[:, self.units :]
            spread = propagate(both[:, : self.units], normalized(looped(graph)))
            return ops.hstack([(1 - self.teleport) * spread + self.teleport * first, first])

        def finish(both: Tensor, graph: GraphTensors) -> Tensor:
            return self.activation(advance(both, graph)[:, : self.units])

        return [start, *[advance] * (self.steps - 1), finish] if self.steps else []


def appnp(units: int, **settings: Any) -> Network:
    """Return a multilayer perceptron whose `units` outputs are propagated over the graph."""
    options = APPNPOptions(**settings)
    stack = [APPNP(options.hidden, steps=0) for _ in range(options.layers - 1 + options.head)]
    stack.append(APPNP(units, options.steps, options.teleport))
    return Network(stack, options.activation, options.dropout, options.input_dropout or 0.0)
