"""The model that a run saves: a network, with the schema and rules that it was trained for."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Self

import keras
import numpy as np
from keras import ops

from ruleweave import Graph, Limits, Schema
from ruleweave.graph.predictions import Predictions
from ruleweave.graph.transforms import subgraph
from ruleweave_keras.any_size import AnySize
from ruleweave_keras.collection import PIECE, Pieces, is_collection
from ruleweave_keras.heads import Head, subject
from ruleweave_keras.layer import build_sublayers
from ruleweave_keras.primitives import gather
from ruleweave_keras.tensors import Tensor, graph_tensors, node_features


@keras.saving.register_keras_serializable("ruleweave")
class Predictor(keras.Model):
    """Maps `inputs_of(graph)` to a prediction for each target, by its key.

    Args:
        network: Gives each node the outputs of all targets side by side or, if the schema
            `needs_heads`, a state from which a head for each target goes on.
        schema: The data that it fits, with the targets.
        rules: The text of the rules.
        hidden: The width of that state.
        readout: How the parts of a whole are pooled.
        limits: A graph past `batch_nodes` or `batch_edges` is predicted layer by layer.
    """

    def __init__(
        self,
        network: keras.layers.Layer,
        schema: Schema,
        rules: str = "",
        hidden: int = 64,
        readout: str = "sum",
        limits: Limits | Mapping[str, int] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.network, self.schema, self.rules, self.readout = network, schema, rules, readout
        self.hidden, self.limits = hidden, Limits.model_validate(limits or {})
        self.heads = [Head(t.width, readout) for t in schema.targets if needs_heads(schema)]

    def inputs_of(self, graph: Graph) -> dict[str, Any]:
        """Return the inputs for a graph whose features are encoded."""
        graph = seen(graph, self.schema)
        subjects = [subject(graph, target.set) for target in self.schema.targets]
        return {
            "features": node_features(graph),
            "graph": graph_tensors(graph),
            "subjects": subjects,
        }

    def example(self, graph: Graph) -> dict[str, Any]:
        """Return the inputs for the first node of each set, which are enough to build from."""
        first = {name: np.arange(len(nodes)) == 0 for name, nodes in graph.nodes.items()}
        return self.inputs_of(subgraph(graph, first))

    def build(self, input_shape: Mapping[str, Any]) -> None:
        if not self.network.built:
            self.network.build(input_shape["features"], input_shape["graph"])
        build_sublayers(self.network, input_shape["features"], input_shape["graph"])
        for head, own in zip(self.heads, input_shape["subjects"], strict=False):
            head.build((None, self.hidden), own, input_shape["graph"])

    def call(self, inputs: Mapping[str, Any], training: bool = False) -> dict[str, Tensor]:
        return self.activate(self.logits(inputs, training))

    def logits(self, inputs: Mapping[str, Any], training: bool = False) -> dict[str, Tensor]:
        """Return each target's raw outputs. Those of a number are in units of its spread."""
        states = self.network(inputs["features"], inputs["graph"], training=training)
        several = self.heads or len(node_sets(self.schema)) > 1
        return {
            target.key: self.read_out(number, states, own if several else None, inputs["graph"])
            for number, (target, own) in enumerate(
                zip(self.schema.targets, inputs["subjects"], strict=True)
            )
        }

    def read_out(self, number: int, states: Tensor, subject: Any, graph: Any = None) -> Tensor:
        """Return one target's raw outputs for its `subject` or, without one, for all the nodes."""
        if self.heads:
            return ops.cast(self.heads[number](ops.relu(states), subject, graph), "float32")
        start, stop = np.cumsum([0, *(t.width for t in self.schema.targets)])[number : number + 2]
        outputs = ops.cast(states[:, int(start) : int(stop)], "float32")
        return gather(outputs, subject["nodes"]) if subject else outputs

    def activate(self, logits: Mapping[str, Tensor]) -> dict[str, Tensor]:
        return {
            target.key: target.center + target.spread * logits[target.key]
            if target.kind == "number"
            else ops.softmax(logits[target.key])
            for target in self.schema.targets
            if target.key in logits
        }

    def predict_graph(self, graph: Graph) -> Predictions:
        """Predict every target for every row of a graph whose features are encoded."""
        if excess(graph, self.limits) and (found := self._layerwise(graph)):
            return found
        if is_collection(graph) and sum(map(len, graph.nodes.values())) > PIECE:
            pieces = Pieces(graph, self.schema)
            return pieces.joined(self._any_size(self.inputs_of(each)) for each in pieces.graphs)
        predicted: Predictions = self._any_size(self.inputs_of(graph))
        return predicted

    @cached_property
    def _layerwise(self) -> Callable[[Graph], Predictions | None]:
        from ruleweave_keras.sampled.layerwise import Layerwise  # It builds on this module.

        return Layerwise(self)

    @cached_property
    def _any_size(self) -> AnySize:
        return AnySize(self)

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "network": keras.saving.serialize_keras_object(self.network),
            "schema": self.schema.model_dump_json(),
            "rules": self.rules,
            "hidden": self.hidden,
            "readout": self.readout,
            "limits": self.limits.model_dump(exclude_defaults=True),
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        network = keras.saving.deserialize_keras_object(config["network"])
        schema = Schema.model_validate_json(config["schema"])
        return cls(**{**config, "network": network, "schema": schema})


def node_sets(schema: Schema) -> list[str]:
    """Return the node sets that a model reads. Others are there for rules alone."""
    return [name for name, rows in schema.sets.items() if not rows.ends and schema.reads(name)]


def excess(graph: Graph, limits: Limits) -> str | None:
    """Say how a graph is too large to take whole, if it is. A collection comes apart by itself."""
    if any(edges.pool for edges in graph.edges.values()):
        return None
    sizes = {
        "nodes": sum(map(len, graph.nodes.values())),
        "edges": sum(len(e) * e.messages * (1 + e.reverse) for e in graph.edges.values()),
    }
    for kind, size in sizes.items():
        if size > (most := getattr(limits, f"batch_{kind}")):
            return f"the graph has {size:,} {kind}, and `limits.batch_{kind}` is {most:,}"
    return None


def seen(graph: Graph, schema: Schema) -> Graph:
    """Return the graph without the node sets that are there for rules alone."""
    if not (idle := graph.nodes.keys() - node_sets(schema)):
        return graph
    nodes = {name: rows for name, rows in graph.nodes.items() if name not in idle}
    edges = {name: e for name, e in graph.edges.items() if idle.isdisjoint((e.source, e.target))}
    return Graph(nodes, edges)


def needs_heads(schema: Schema) -> bool:
    """Tell whether some target is on edges or whole graphs."""
    return any(schema.sets[t.set].ends or schema.is_whole(t.set) for t in schema.targets)
