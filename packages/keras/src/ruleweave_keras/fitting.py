"""One network on one job: its objective, and training it at any strength of the rules."""

from collections.abc import Mapping
from typing import Any

import keras
import numpy as np
from keras import ops

from ruleweave.experiment.task import Job, Trial
from ruleweave.graph.predictions import Predictions
from ruleweave.graph.schema import Target
from ruleweave_keras import defaults
from ruleweave_keras.network import Network
from ruleweave_keras.predictor import Predictor
from ruleweave_keras.primitives import gather
from ruleweave_keras.regularizer import Regularizer
from ruleweave_keras.tensors import Tensor
from ruleweave_keras.trainer import Trainer, compiled


class Fitting:
    """A built `model`, which every `train` takes back to its first weights."""

    def __init__(self, job: Job, network: keras.layers.Layer) -> None:
        self.job, self.model = job, Predictor(network, job.program.schema, job.rules)
        inputs = Predictor.inputs_of(job.graph)
        self.model.build(keras.tree.map_structure(lambda array: array.shape, inputs))
        labels = {t.key: found for t in self.model.schema.targets if (found := self._labels(t))}
        self.batch = _tensors({"inputs": inputs, "labels": labels})
        self._predict = compiled(self.model, [self.model])
        if not network.weights:  # A layer with no `build` makes its weights when it is called.
            self.model(self.batch["inputs"])
        self.regularizer: Regularizer | None = None
        self._trainer = Trainer([self.model], self._terms, job.options)

    def use(self, regularizer: Regularizer, arrays: Mapping[str, Any]) -> None:
        """Add a regularizer, with its grounding, to the objective of every later training."""
        self._trainer.reset()
        self.regularizer = regularizer
        self.batch["rules"] = _tensors(arrays)
        self._trainer = Trainer([self.model, regularizer], self._terms, self.job.options)

    def train(self, title: str, strength: float = 0.0) -> Trial:
        self._trainer.reset()
        if self.regularizer:
            self.regularizer.strength.assign(strength)
        score = self.job.validate
        history = self._trainer.train(
            [self.batch],
            (lambda: score(self.predict())) if score else None,
            warmup=self.regularizer.warmup if self.regularizer else 0,
            title=title,
        )
        return Trial(strength, history.curves, history.epoch, history.score)

    def predict(self) -> Predictions:
        return {key: value.numpy() for key, value in self._predict(self.batch["inputs"]).items()}

    def _labels(self, target: Target) -> tuple[Any, Any] | None:
        column = self.job.graph.sets[target.set].columns[target.name]
        if not len(rows := np.flatnonzero(~column.blank).astype(np.int32)):
            return None
        if target.kind == "number":
            return rows, ((column.values[rows] - target.center) / target.spread).astype(np.float32)
        return rows, column.values[rows].astype(np.int32)

    def _terms(self, batch: Mapping[str, Any]) -> dict[str, Tensor]:
        logits = self.model.logits(batch["inputs"], training=True)
        terms = {"decay": self._decay()}
        if losses := [_loss(gather(logits[k], r), y) for k, (r, y) in batch["labels"].items()]:
            terms["labels"] = sum(losses)
        if self.regularizer:
            predictions = self.model.activate(logits)
            terms["rules"] = self.regularizer.term(predictions, batch["rules"], training=True)
        return terms

    def _decay(self) -> Tensor:
        if (rate := self.job.options.weight_decay) is None:
            rate = defaults.weight_decay(self.job)
        network = self.model.network
        first = network.stack[0] if isinstance(network, Network) else network
        squares = [ops.sum(ops.square(w)) for w in first.trainable_weights if len(w.shape) > 1]
        return rate / 2 * sum(squares, ops.zeros(())) + sum(network.losses)


def _loss(logits: Tensor, labels: Tensor) -> Tensor:
    if keras.backend.is_float_dtype(labels.dtype):
        return ops.mean(ops.square(logits[:, 0] - labels))
    return ops.mean(ops.sparse_categorical_crossentropy(labels, logits, from_logits=True))


def _tensors(arrays: Any) -> Any:
    return keras.tree.map_structure(ops.convert_to_tensor, arrays)
