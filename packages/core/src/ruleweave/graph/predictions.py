"""A model's output, and putting it back into the data."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ruleweave.graph.column import Column
from ruleweave.graph.graph import Graph
from ruleweave.graph.schema import Schema, Target

Predictions: TypeAlias = Mapping[str, NDArray[np.float32]]
"""A [rows, width] array by each target's `key`. `Target` says what its columns are."""


def decide(target: Target, predicted: NDArray[np.float32]) -> Column:
    """Return the most probable class, or the number, for each row."""
    values = predicted[:, 0] if target.kind == "number" else predicted.argmax(axis=1)
    return Column(target.kind, values.astype(np.float64), target.labels)


def with_predictions(graph: Graph, schema: Schema, predictions: Predictions) -> Graph:
    """Return the graph with each target's column replaced by what was predicted."""
    for target in schema.targets:
        graph = graph.with_column(target.set, target.name, decide(target, predictions[target.key]))
    return graph
