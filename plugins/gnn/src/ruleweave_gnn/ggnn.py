"""The gated graph network."""

import keras
from keras import ops

from ruleweave_gnn.aggregation import relational
from ruleweave_gnn.recurrent import Recurrent
from ruleweave_keras import GraphTensors, Tensor, edges


@keras.saving.register_keras_serializable("ruleweave")
class GGNN(Recurrent):
    """Gated graph network (Li et al., 2016): hᵢ ← GRU(hᵢ, Σⱼ wⱼᵢ hⱼ Wᵣ), `steps` times.

    r is the relation of the edge j → i, and `kernel` holds the Wᵣ side by side. It starts from
    h = x E where the paper pads x with zeros, so that x may be wider than h. Maps node states
    [nodes, features] to [nodes, units].
    """

    def create(self, width: int, edge_width: int) -> None:
        super().create(width, edge_width)
        self.kernel = self.matrix("kernel", self.units, self.relations * self.units)

    def receive(self, states: Tensor, graph: GraphTensors) -> Tensor:
        kernel = ops.reshape(self.kernel, (self.units, self.relations, self.units))
        return relational(states, kernel, edges(graph), graph)
