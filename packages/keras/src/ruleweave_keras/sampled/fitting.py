"""Training on samples of a graph: when to, and how its labels and rules are dealt out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import keras
import numpy as np
from keras import ops

from ruleweave import UserError
from ruleweave.experiment.metrics import Validator
from ruleweave.experiment.task import Job, Score
from ruleweave.graph.predictions import Predictions
from ruleweave.logic import Portion
from ruleweave_keras import defaults
from ruleweave_keras.compiling import Varied
from ruleweave_keras.fitting import Fitting, as_labels, build
from ruleweave_keras.predictor import Predictor
from ruleweave_keras.regularizer import Regularizer
from ruleweave_keras.sampled.batching import Batcher, Epochs, Rows, shares
from ruleweave_keras.sampled.choice import is_sampled, plan
from ruleweave_keras.sampled.room import Room, exact, measured
from ruleweave_keras.tensors import Tensor

_FEWEST_SCORED = 4096
_MOST_SHAPES = 2
_MOST_UNEVEN = 100


def fitting_for(job: Job, model: Predictor) -> Fitting:
    return (SampledFitting if is_sampled(job) else Fitting)(job, model)


class SampledFitting(Fitting):
    """An epoch passes once over the labels. Each step also takes a portion of the groundings."""

    def _prepare(self) -> None:
        job, graph, targets = self.job, self.job.graph, self.model.schema.targets
        build(self.model, example := self.model.example(graph))
        self._batcher = Batcher(self.model, graph, *plan(job, self.model, example))
        self._columns = {target.key: graph.column(target.set, target.name) for target in targets}
        self._labelled = {key: np.flatnonzero(~own.blank) for key, own in self._columns.items()}
        self._lessons = max(len(own) or len(self._columns[k]) for k, own in self._labelled.items())
        self._size = defaults.sampled_rows(job) or self._lessons
        self._steps = -(-self._lessons // self._size)
        self.options = defaults.sampled_training(job, self._steps)
        nothing = {target.set: np.zeros(0, np.int64) for target in targets}
        self.batches = self._epochs([Portion(nothing, {})])

    def _ground(self, regularizer: Regularizer, weights: Mapping[str, float]) -> None:
        graph, rng, baseline = self.job.graph, np.random.default_rng(self.options.seed), None
        if self._trained:
            rows = {k: rng.permutation(len(c))[:_FEWEST_SCORED] for k, c in self._columns.items()}
            whole = self._batcher.predictor(rows, self._size)()
            baseline = {key: whole[key][own] for key, own in rows.items()}
        size, most = max(self._size // 2, 64), self._steps * self.trainer.epochs
        portions = regularizer.portions(graph, weights, baseline, size, most, rng)
        reads = max(sum(map(len, each.rows.values())) for each in portions)
        if reads > max(limit := self.job.limits.batch_nodes, _MOST_UNEVEN * size):
            raise UserError(
                f"a step would read {reads:,} rows for the rules, and `limits.batch_nodes` is "
                f"{limit:,}. The group under `exists`, `atmost` or another inner quantifier is "
                "never sampled. Narrow it, as to a row's neighbours, or raise the limit."
            )
        self.batches = self._epochs(portions)

    def _epochs(self, portions: Sequence[Portion]) -> Epochs:
        def epoch(seed: int) -> Callable[[int, Room], Any]:
            rng = np.random.default_rng(seed)
            mixed = {key: rng.permutation(own) for key, own in self._labelled.items()}
            share = shares(mixed, self._lessons, self._steps)
            turns = np.resize(rng.permutation(len(portions)), self._steps)
            return lambda n, room: self._sampled(share(n), portions[turns[n]], [seed, n], room)

        # Groups of uneven size cannot be padded: a spare member would change a quantifier's truth.
        shapes = {(*map(np.shape, keras.tree.flatten(each)),) for each in portions}
        varied = len(shapes) > _MOST_SHAPES
        room = exact if varied else measured(lambda seed, room: epoch(seed)(0, room))

        def draw(rng: np.random.Generator) -> Callable[[int], Any]:
            make = epoch(int(rng.integers(2**63)))
            return lambda place: (Varied if varied else dict)(make(place, room))

        return Epochs(draw, self._steps)

    def _sampled(
        self, labelled: Rows, portion: Portion, seed: list[int], room: Room
    ) -> dict[str, Any]:
        """Return a batch in which each target has the portion's rows, and then labelled ones."""
        rows, labels = {}, {}
        for target in self.model.schema.targets:
            ruled, own = portion.rows[target.set], labelled[target.key]
            rows[target.key], places = np.append(ruled, own), len(ruled) + np.arange(len(own))
            labels[target.key] = as_labels(target, places, self._columns[target.key].values[own])
        inputs = self._batcher.inputs(rows, np.random.default_rng(seed), room)
        return {"inputs": inputs, "labels": labels, "rules": portion.arrays}

    def _logits(self, batch: Mapping[str, Any]) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        logits, labels = self._batcher.logits(batch["inputs"], True), batch["labels"].items()
        ruled = {key: ops.shape(logits[key])[0] - ops.shape(own[0])[0] for key, own in labels}
        return logits, {key: logits[key][:count] for key, count in ruled.items()}

    def _validate(self) -> Score:
        validate, predict = self._validation
        return validate(predict())

    @cached_property
    def _validation(self) -> tuple[Validator, Callable[[], Predictions]]:
        assert isinstance(self.job.validate, Validator)
        validate = self.job.validate.within(max(self._steps * self._size // 4, _FEWEST_SCORED))
        rows = {key: np.zeros(0, np.int64) for key in self._columns} | validate.rows
        return validate, replace(self._batcher, graph=self.job.evaluated).predictor(
            rows, self._size
        )
