"""The model that a run saves: a network, with the schema and rules that it was trained for."""

from collections.abc import Mapping
from typing import Any, Self

import keras
from keras import ops

from ruleweave import Graph, Schema
from ruleweave.graph.predictions import Predictions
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
    """

    def __init__(
        self,
        network: keras.layers.Layer,
        schema: Schema,
        rules: str = "",
        hidden: int = 64,
        readout: str = "sum",
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.network, self.schema, self.rules, self.readout = network, schema, rules, readout
        self.hidden = hidden
        self.heads = [Head(t.width, readout) for t in schema.targets if needs_heads(schema)]

    def inputs_of(self, graph: Graph) -> dict[str, Any]:
        """Return the inputs for a graph whose features are encoded."""
        graph = _seen(graph, self.schema)
        subjects = [subject(graph, target.set) for target in self.schema.targets]
        return {
            "features": node_features(graph),
            "graph": graph_tensors(graph),
            "subjects": subjects,
        }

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
        several = len(node_sets(self.schema)) > 1
        found, start = {}, 0
        for number, target in enumerate(self.schema.targets):
            own = inputs["subjects"][number]
            if self.heads:
                outputs = self.heads[number](ops.relu(states), own, inputs["graph"])
            else:
                outputs = states[:, start : start + target.width]
                outputs = gather(outputs, own["nodes"]) if several else outputs
            found[target.key] = ops.cast(outputs, "float32")
            start += target.width
        return found

    def activate(self, logits: Mapping[str, Tensor]) -> dict[str, Tensor]:
        return {
            target.key: target.center + target.spread * logits[target.key]
            if target.kind == "number"
            else ops.softmax(logits[target.key])
            for target in self.schema.targets
        }

    def predict_graph(self, graph: Graph) -> Predictions:
        """Predict every target for every row of a graph whose features are encoded."""
        predicted = self(keras.tree.map_structure(ops.convert_to_tensor, self.inputs_of(graph)))
        return {key: ops.convert_to_numpy(value) for key, value in predicted.items()}

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "network": keras.saving.serialize_keras_object(self.network),
            "schema": self.schema.model_dump_json(),
            "rules": self.rules,
            "hidden": self.hidden,
            "readout": self.readout,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        network = keras.saving.deserialize_keras_object(config["network"])
        schema = Schema.model_validate_json(config["schema"])
        return cls(**{**config, "network": network, "schema": schema})


def node_sets(schema: Schema) -> list[str]:
    """Return the node sets that a model reads. Others are there for rules alone."""
    return [name for name, rows in schema.sets.items() if not rows.ends and schema.reads(name)]


def _seen(graph: Graph, schema: Schema) -> Graph:
    if not (idle := graph.nodes.keys() - node_sets(schema)):
        return graph
    nodes = {name: rows for name, rows in graph.nodes.items() if name not in idle}
    edges = {name: e for name, e in graph.edges.items() if idle.isdisjoint((e.source, e.target))}
    return Graph(nodes, edges)


def needs_heads(schema: Schema) -> bool:
    """Tell whether some target is on edges or whole graphs."""
    return any(schema.sets[t.set].ends or schema.is_whole(t.set) for t in schema.targets)
