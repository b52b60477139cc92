"""One network on one job: its objective, and training it at any strength of the rules."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from ruleweave import Graph
from ruleweave.experiment.task import Job, Score
from ruleweave.graph.schema import Target
from ruleweave.logic import align
from ruleweave_keras import defaults
from ruleweave_keras.batches import batches
from ruleweave_keras.collection import Pieces, is_collection
from ruleweave_keras.compiling import compiled
from ruleweave_keras.network import Network
from ruleweave_keras.padding import padded
from ruleweave_keras.predictor import Predictor
from ruleweave_keras.primitives import gather
from ruleweave_keras.regularizer import Regularizer
from ruleweave_keras.tensors import Tensor
from ruleweave_keras.trainer import Trainer
from ruleweave_keras.trials import Trained


class Fitting:
    """Builds a model, which every `train` takes back to its first weights."""

    def __init__(self, job: Job, model: Predictor) -> None:
        self.job, self.model = job, model
        self.regularizer: Regularizer | None = None
        self._trained, model.limits = False, job.limits
        self._prepare()
        self.trainer = Trainer([model], self._terms, self.batches, self.options)

    def use(self, regularizer: Regularizer, weights: Mapping[str, float]) -> None:
        """Add a regularizer to every later training. The model's predictions are its baseline."""
        self._ground(regularizer, weights)
        self.trainer.reset()
        self.regularizer = regularizer
        self.trainer = Trainer([self.model, regularizer], self._terms, self.batches, self.options)

    def train(self, title: str, strength: float = 0.0, start: Predictor | None = None) -> Trained:
        """Train from the first weights, or from those of another new model of the same kind."""
        self.trainer.reset()
        if start:
            build(start, start.example(self.job.graph))
            self.model.set_weights(start.get_weights())
        if self.regularizer:
            self.regularizer.strength.assign(strength)
        warmup = self.regularizer.warmup if self.regularizer else 0
        history = self.trainer.train(
            self._validate if self.job.validate else None,
            warmup=warmup // self.trainer.steps,
            title=title,
        )
        self._trained = True
        return Trained.of(self.model, strength, history)

    def _prepare(self) -> None:
        """Set `batches` and `options`, and build the model."""
        job, model = self.job, self.model
        self.graphs = batches(job)
        self.options = defaults.training(job, len(self.graphs))
        arrays = [self._batch(graph) for graph in self.graphs]
        build(model, arrays[0]["inputs"])
        # A regularizer would take spare rows for real ones, and so would a batch's statistics.
        counts_rows = job.regularizer or any(
            isinstance(layer, keras.layers.BatchNormalization) for layer in model._flatten_layers()
        )
        even = padded(arrays) if len(arrays) > 1 and not counts_rows else None
        self.batches: Any = _tensors(even or arrays)

    def _ground(self, regularizer: Regularizer, weights: Mapping[str, float]) -> None:
        grounded = []
        for graph in self.graphs:
            baseline = self.model.predict_graph(graph) if self._trained else None
            grounded.append(regularizer.ground(self._for_rules(graph), weights, baseline))
        for batch, arrays in zip(self.batches, align(grounded), strict=True):
            batch["rules"] = _tensors(arrays)

    @cached_property
    def _predict(self) -> Callable[[], Mapping[str, Tensor]]:
        graph, model = self.job.evaluated, self.model
        if self.graphs[0] is graph:
            return compiled(model, [self.batches[0]["inputs"]], [model])[0]
        if not is_collection(graph):
            return compiled(model, [_tensors(model.inputs_of(graph))], [model])[0]
        pieces = Pieces(graph, model.schema, getattr(self.job.validate, "rows", None))
        calls = compiled(model, [_tensors(model.inputs_of(g)) for g in pieces.graphs], [model])
        return lambda: pieces.joined(call() for call in calls)

    def _validate(self) -> Score:
        assert self.job.validate is not None
        return self.job.validate({key: np.asarray(each) for key, each in self._predict().items()})

    def _for_rules(self, graph: Graph) -> Graph:
        """Hide the labels of a batch of rows: a guard would take its few for the class shares."""
        if len(self.graphs) > 1 and defaults.by_rows(self.job):
            for target in self.model.schema.targets:
                column = graph.column(target.set, target.name)
                hidden = column.only(np.zeros(len(column), bool))
                graph = graph.with_column(target.set, target.name, hidden)
        return graph

    def _batch(self, graph: Graph) -> dict[str, Any]:
        labels = {}
        for target in self.model.schema.targets:
            column = graph.column(target.set, target.name)
            rows = np.flatnonzero(~column.blank)
            labels[target.key] = as_labels(target, rows, column.values[rows])
        return {"inputs": self.model.inputs_of(graph), "labels": labels}

    def _logits(self, batch: Mapping[str, Any]) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        """Return the raw outputs that labels index, and those that rules do."""
        logits = self.model.logits(batch["inputs"], training=True)
        return logits, logits

    def _terms(self, batch: Mapping[str, Any]) -> dict[str, Tensor]:
        logits, ruled = self._logits(batch)
        losses = (
            ops.sum(shares * _losses(gather(logits[key], rows), known))
            for key, (rows, known, shares) in batch["labels"].items()
        )
        terms = {"labels": sum(losses), "decay": self._decay()}
        if self.regularizer:
            predictions = self.model.activate(ruled)
            terms |= self.regularizer.terms(predictions, batch["rules"], training=True)
        return terms

    def _decay(self) -> Tensor:
        network, rate = self.model.network, self.options.weight_decay or 0.0
        first = network.stack[0] if isinstance(network, Network) else network
        matrices = [w for w in first.trainable_weights if rate and len(w.shape) > 1]
        squares = [ops.sum(ops.square(matrix)) for matrix in matrices]
        return rate / 2 * sum(squares, ops.zeros(())) + sum(network.losses)


def build(model: Predictor, inputs: Mapping[str, Any]) -> None:
    model.build(keras.tree.map_structure(lambda array: tuple(array.shape), inputs))
    if not model.network.weights:  # A layer with no `build` makes them when it is called.
        model(_tensors(inputs))


def as_labels(target: Target, rows: NDArray[Any], values: NDArray[Any]) -> tuple[NDArray[Any], ...]:
    """Return some rows of the outputs, what they should be, and each one's share of the loss."""
    if target.kind == "number":
        known = ((values - target.center) / target.spread).astype(np.float32)
    else:
        known = values.astype(np.int32)
    return rows.astype(np.int32), known, np.ones(len(rows), np.float32) / max(len(rows), 1)


def _losses(logits: Tensor, labels: Tensor) -> Tensor:
    if keras.backend.is_float_dtype(labels.dtype):
        return ops.square(logits[:, 0] - labels)
    return -ops.sum(ops.log_softmax(logits) * ops.one_hot(labels, logits.shape[1]), axis=1)


def _tensors(arrays: Any) -> Any:
    return keras.tree.map_structure(ops.convert_to_tensor, arrays)
