"""The signatures of the `predict` task: from raw columns to those of `predictions.csv`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from ruleweave import Schema, UserError
from ruleweave.errors import listing
from ruleweave.experiment.exporting import Signature
from ruleweave.experiment.metrics import title
from ruleweave.graph.encoding import Encoding
from ruleweave.graph.schema import Target
from ruleweave.names import is_number
from ruleweave_keras.exporting.cells import Table, Tables
from ruleweave_keras.exporting.features import dense_diagonal, encoded, sparse_diagonal
from ruleweave_keras.exporting.feed import Feed, checked
from ruleweave_keras.exporting.saving import DEFAULT, Output, save
from ruleweave_keras.exporting.structure import NO_TILES, Structure
from ruleweave_keras.predictor import Predictor, node_sets
from ruleweave_keras.tensors import Tensor


def export(
    model: Any, schema: Schema, missing: Mapping[str, Sequence[str]], into: Path
) -> list[Signature]:
    """Write a `Predictor`, or a learner's model that has `predict_tensors`."""
    if not (isinstance(model, Predictor) or hasattr(model, "predict_tensors")):
        raise UserError(
            f"{type(model).__name__} cannot be exported: it predicts in Python, and has no "
            "`predict_tensors`. Serve `run.predict` instead."
        )
    predict = getattr(model, "predict_tensors", None) or partial(_predicted, model)

    def serve(feed: Feed, sparse: bool = False) -> Iterator[Output]:
        read = filter(schema.reads, schema.sets)
        predicted = predict({n: Table(feed, schema, n, missing.get(n, ()), sparse) for n in read})
        for target in schema.targets:
            yield from _outputs(target, title(target, schema), predicted[target.key])

    def classes(feed: Feed) -> Iterator[Output]:
        for target in (each for each in schema.targets if each.labels):
            yield Output(title(target, schema), _labels(target), "the classes, in order")

    functions: dict[str, Callable[[Feed], Iterator[Output]]] = {DEFAULT: serve}
    if any(_has_counts(rows.encoding) for rows in schema.sets.values()):
        functions["sparse"] = partial(serve, sparse=True)
    if any(target.labels for target in schema.targets):
        functions["classes"] = classes
    return save(functions, into)


def inputs_of(tables: Tables, schema: Schema) -> dict[str, Any]:
    """Return what `Predictor.inputs_of` does, but for the graph's `negative`."""
    own = {name: encoded(tables[name]) for name in node_sets(schema)}
    structure = Structure(tables, schema)
    blocks = [each + structure.history(tables[name]) for name, each in own.items()]
    if any(_is_thin(schema.sets[name].encoding) for name in node_sets(schema)):
        features = sparse_diagonal(blocks) | {k: tf.constant(v) for k, v in NO_TILES.items()}
    else:
        features = dense_diagonal(blocks)
    subjects = [structure.subject(target.set) for target in schema.targets]
    return {"features": features, "graph": structure.tensors(), "subjects": subjects}


def _predicted(model: Predictor, tables: Tables) -> Any:
    inputs = inputs_of(tables, model.schema)
    graph = inputs["graph"]
    if any(table.schema.weight for table in tables.values()):
        try:
            return model({**inputs, "graph": {**graph, "negative": tf.zeros((0, 1))}})
        except UserError:  # Some layer refuses negative weights, so the export must too.
            problem = "an edge's weight is negative, and this model normalises by degrees."
            graph["weights"] = checked(graph["weights"], graph["weights"] >= 0, problem)
    return model({**inputs, "graph": {**graph, "negative": tf.zeros((0, 0))}})


def _has_counts(encoding: Encoding) -> bool:
    return bool(encoding.matrix and encoding.matrix.method == "counts")


def _is_thin(encoding: Encoding) -> bool:
    indicators = sum(map(len, encoding.classes.values())) + len(encoding.ids)
    filled = encoding.width - indicators + len(encoding.classes) + bool(encoding.ids)
    return _has_counts(encoding) or 10 * filled < encoding.width


def _outputs(target: Target, name: str, predicted: Tensor) -> Iterator[Output]:
    output = partial(Output, set=target.set)
    predicted = tf.ensure_shape(predicted, (None, target.width))
    if target.kind == "number":
        yield output(name, predicted[:, 0], "the number")
        return
    yield output(name, tf.gather(_labels(target), tf.argmax(predicted, axis=1)), "the class")
    if target.kind == "boolean":
        yield output(f"{name}_probability", predicted[:, 1], f"of {target.labels[1]!r}")
    else:
        yield output(f"{name}_confidence", tf.reduce_max(predicted, axis=1), "its probability")
        yield output(f"{name}_probabilities", predicted, f"of {listing(target.labels, 4)}")


def _labels(target: Target) -> Tensor:
    """Return the classes in the types of `run.predict`."""
    if [label.casefold() for label in target.labels] == ["false", "true"]:
        return tf.constant([False, True])
    if not all(map(is_number, target.labels)):
        return tf.constant(target.labels)
    whole = not any("." in label for label in target.labels)
    return tf.constant(np.array(target.labels).astype(np.int64 if whole else np.float64))
