"""A model's output, and putting it back into the data."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ruleweave.graph.column import Column
from ruleweave.graph.graph import Graph
from ruleweave.graph.schema import Schema, Target

Predictions: TypeAlias = Mapping[str, NDArray[np.float32]]
"""A [rows, width] array by each target's `key`. `Target` says what its columns are."""


class Repaired(dict[str, NDArray[np.float32]]):
    """A model's own predictions, with the `answers` that hard rules leave for some targets."""

    def __init__(
        self, predictions: Predictions, answers: Mapping[str, NDArray[np.float64]]
    ) -> None:
        super().__init__(predictions)
        self.answers = answers


def decide(target: Target, predictions: Predictions) -> Column:
    """Return each row's answer: as repaired, or else the most probable class or the number."""
    if isinstance(predictions, Repaired) and target.key in predictions.answers:
        return Column(target.kind, predictions.answers[target.key], target.labels)
    predicted = predictions[target.key]
    values = predicted[:, 0] if target.kind == "number" else predicted.argmax(axis=1)
    return Column(target.kind, values.astype(np.float64), target.labels)


def unrepaired(target: Target, predictions: Predictions) -> NDArray[np.float64]:
    """Return the model's own answers, as a CSV file gives them back: 0.1, not 0.10000000149."""
    predicted = predictions[target.key]
    own = predicted[:, 0].astype(str) if target.kind == "number" else predicted.argmax(axis=1)
    return np.asarray(own, np.float64)


def changed(target: Target, predictions: Predictions) -> NDArray[np.bool_] | None:
    """Mark the rows that repair changed, or return `None` if no hard rule reads the target."""
    if isinstance(predictions, Repaired) and target.key in predictions.answers:
        return np.not_equal(predictions.answers[target.key], unrepaired(target, predictions))
    return None


def chances(target: Target, predictions: Predictions) -> NDArray[np.float32]:
    """Return the model's probability for the class that each row is given."""
    classes = decide(target, predictions).values.astype(np.int64)
    return predictions[target.key][np.arange(len(classes)), classes]


def written(graph: Graph, target: Target, values: NDArray[Any]) -> NDArray[Any]:
    """Keep the values of the rows in predictions.csv, which omits a symmetric set's reverses."""
    edges = graph.edges.get(target.set)
    return values if edges is None else values[: edges.listed]


def with_predictions(graph: Graph, schema: Schema, predictions: Predictions) -> Graph:
    """Return the graph with each target's column replaced by what was predicted."""
    for target in schema.targets:
        graph = graph.with_column(target.set, target.name, decide(target, predictions))
    return graph
