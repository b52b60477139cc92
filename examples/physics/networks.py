"""One graph network, which gives either the motion itself or an energy that implies it."""

import keras
import numpy as np
import tensorflow as tf
from keras import layers, ops

import ruleweave as rw
from ruleweave_keras import GraphTensors, MessagePassing, Tensor, graph_tensors

from .springs import Springs

WIDTH = 32


def describe(springs: Springs) -> tuple[Tensor, GraphTensors]:
    """Return what a network knows besides the states: masses, and each spring's stiffness."""
    graph = rw.convert.from_arrays(
        edge_index=np.hstack([springs.ends, springs.ends[::-1]]),
        edge_attr=np.tile(springs.stiffness, 2)[:, None],
        num_nodes=len(springs.masses),
    )
    return springs.masses[:, None].astype(np.float32), graph_tensors(graph)


def mlp(outputs: int) -> keras.Sequential:
    hidden = [layers.Dense(WIDTH, "silu") for _ in range(2)]
    return keras.Sequential([*hidden, layers.Dense(outputs)])


class Interaction(MessagePassing):
    """An interaction network (Battaglia et al., 2016): yᵢ = f(pᵢ, mᵢ, Σⱼ g(qⱼ − qᵢ, kⱼᵢ))."""

    def create(self, width: int, edge_width: int) -> None:
        self.g, self.f = mlp(8), mlp(self.units)

    def message(self, senders: Tensor, receivers: Tensor, stiffness: Tensor) -> Tensor:
        return self.g(ops.hstack([senders[:, :2] - receivers[:, :2], stiffness]))

    def update(self, particles: Tensor, received: Tensor) -> Tensor:
        return self.f(ops.hstack([particles[:, 2:], received]))


class Plain(keras.Model):
    """(dq/dt, dp/dt) = y."""

    def __init__(self) -> None:
        super().__init__()
        self.interaction = Interaction(4, aggregation="sum")

    def call(self, states: Tensor, masses: Tensor, graph: GraphTensors) -> Tensor:
        return self.interaction(ops.hstack([states, masses]), graph)


class Hamiltonian(keras.Model):
    """(dq/dt, dp/dt) = (∂H/∂p, −∂H/∂q), where H = Σᵢ yᵢ (Sanchez-Gonzalez et al., 2019)."""

    def __init__(self) -> None:
        super().__init__()
        self.interaction = Interaction(1, aggregation="sum")

    def call(self, states: Tensor, masses: Tensor, graph: GraphTensors) -> Tensor:
        with tf.GradientTape() as tape:
            tape.watch(states)
            # Systems share no spring, so one sum over all of them gives each its own gradient.
            energy = ops.sum(self.interaction(ops.hstack([states, masses]), graph))
        by_position, by_momentum = ops.split(tape.gradient(energy, states), 2, axis=1)
        return ops.hstack([by_momentum, -by_position])
