"""The base of layers that send a message along each edge."""

from typing import Any

from ruleweave_keras.layer import GraphLayer
from ruleweave_keras.primitives import (
    Aggregation,
    checked_aggregation,
    collect,
    edges,
    gather,
    receiving,
)
from ruleweave_keras.tensors import GraphTensors, Tensor


class MessagePassing(GraphLayer):
    """x'ᵢ = σ(update(xᵢ, AGG over edges j → i of wⱼᵢ · message(xⱼ, xᵢ, eⱼᵢ))).

    A subclass writes `message`, `update` or both. A node with no incoming edge receives zeros.
    """

    def __init__(self, units: int, aggregation: Aggregation = "mean", **kwargs: Any) -> None:
        super().__init__(units, **kwargs)
        self.aggregation = checked_aggregation(aggregation)

    def message(self, senders: Tensor, receivers: Tensor, edge_features: Tensor) -> Tensor:
        """Return a row for each edge, given the states at its two ends."""
        return senders

    def update(self, states: Tensor, received: Tensor) -> Tensor:
        """Return the new state of each node."""
        return received

    def call(self, states: Tensor, graph: GraphTensors) -> Tensor:
        links = edges(graph)
        ends = gather(states, links.senders), gather(states, links.receivers)
        received = collect(self.message(*ends, graph["edge_features"]), links, self.aggregation)
        return self.activation(self.update(receiving(states, graph), received))
