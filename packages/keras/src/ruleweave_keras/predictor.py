"""The model that a run saves: a network, with the schema and rules that it was trained for."""

from collections.abc import Mapping
from typing import Any, Self

import keras
from keras import ops

from ruleweave import Graph, Schema
from ruleweave.graph.predictions import Predictions
from ruleweave_keras.primitives import gather
from ruleweave_keras.tensors import Tensor, graph_tensors, node_features, node_rows


@keras.saving.register_keras_serializable("ruleweave")
class Predictor(keras.Model):
    """Maps `Predictor.inputs_of(graph)` to a prediction for each target, by its key.

    Args:
        network: Gives each node the outputs of all targets, side by side.
        schema: The data that it fits, with the targets.
        rules: The text of the rules.
    """

    def __init__(self, network: keras.layers.Layer, schema: Schema, rules: str = "", **kwargs: Any):
        super().__init__(**kwargs)
        self.network, self.schema, self.rules = network, schema, rules

    @staticmethod
    def inputs_of(graph: Graph) -> dict[str, Any]:
        """Return the inputs for a graph whose features are encoded."""
        rows = list(node_rows(graph).values())
        return {"features": node_features(graph), "graph": graph_tensors(graph), "rows": rows}

    def build(self, input_shape: Mapping[str, Any]) -> None:
        if not self.network.built:
            self.network.build(input_shape["features"], input_shape["graph"])

    def call(self, inputs: Mapping[str, Any], training: bool = False) -> dict[str, Tensor]:
        return self.activate(self.logits(inputs, training))

    def logits(self, inputs: Mapping[str, Any], training: bool = False) -> dict[str, Tensor]:
        """Return each target's raw outputs. Those of a number are in units of its spread."""
        outputs = self.network(inputs["features"], inputs["graph"], training=training)
        sets = [name for name, rows in self.schema.sets.items() if rows.ends is None]
        found, start = {}, 0
        for target in self.schema.targets:
            own = ops.cast(outputs[:, start : start + target.width], "float32")
            rows = ops.cast(inputs["rows"][sets.index(target.set)], "int32")
            found[target.key] = gather(own, rows) if len(sets) > 1 else own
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
        network = keras.saving.serialize_keras_object(self.network)
        own = {"network": network, "schema": self.schema.model_dump_json(), "rules": self.rules}
        return {**super().get_config(), **own}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        network = keras.saving.deserialize_keras_object(config["network"])
        schema = Schema.model_validate_json(config["schema"])
        return cls(**{**config, "network": network, "schema": schema})
