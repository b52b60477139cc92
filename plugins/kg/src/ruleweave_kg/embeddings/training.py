"""Training embeddings on facts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import keras
import numpy as np

from ruleweave import Limits, UserError
from ruleweave.experiment.validation import chosen
from ruleweave.limits import DEFAULT_LIMITS
from ruleweave_keras import Stream, Tensor, Trainer
from ruleweave_keras.task import require_tensorflow
from ruleweave_keras.trainer import History
from ruleweave_kg.embeddings.adagrad import RowAdagrad
from ruleweave_kg.embeddings.batches import Batches, Fold
from ruleweave_kg.embeddings.encoder import Encoder, folds, messages
from ruleweave_kg.embeddings.losses import losses
from ruleweave_kg.embeddings.model import Embeddings, Scoring
from ruleweave_kg.embeddings.options import EmbeddingOptions
from ruleweave_kg.embeddings.plan import WARMUP, Plan
from ruleweave_kg.embeddings.sizes import checked_triples
from ruleweave_kg.embeddings.validation import Judge, by_rank
from ruleweave_kg.ranking import Ids


@dataclass(frozen=True)
class Extra:
    """Further terms of the loss, worked out in each step, and the layers that they use."""

    terms: Callable[[Scoring], Mapping[str, Tensor]]
    layers: Sequence[keras.layers.Layer] = ()


class Training:
    """Builds a `model` for some facts, which every `run` trains from its first weights.

    Args:
        triples: The facts, as ids of head, relation and tail.
        entities: How many entities there are, in the facts or not.
        relations: How many relations there are, without their inverses.
        scorer: A scorer's name, or its settings with the name under `name`.
    """

    def __init__(
        self,
        triples: Ids,
        entities: int,
        relations: int,
        scorer: Any = "complex",
        options: EmbeddingOptions | None = None,
        extra: Extra | None = None,
        limits: Limits = DEFAULT_LIMITS,
    ) -> None:
        require_tensorflow()
        if not len(triples):
            raise UserError("there are no facts to train on.")
        self.sizes, self.extra = (entities, relations), extra
        self.triples = np.unique(checked_triples(triples, *self.sizes), axis=0)
        given = options or EmbeddingOptions()
        plan = Plan(chosen(scorer, "scorer"), given, len(self.triples), *self.sizes)
        plan.check(limits)
        self.options = plan.options
        keras.utils.set_random_seed(given.seed)
        self.model = Embeddings(entities, plan.scorer(2 * relations))
        self.encoder: Encoder | None = None
        layers = [self.model, *(extra.layers if extra else ())]
        parts: list[Fold] = [(self.triples, {})]
        paces = {id(self.model.states): plan.pace}
        if plan.encoder:
            self.graph = messages(self.triples, *self.sizes)
            self.encoder = Encoder(plan.encoder, self.model.states, self.graph)
            layers.append(self.encoder)
            parts, paces = (
                folds(self.triples, *self.sizes, given.seed),
                self.encoder.paces(plan.pace),
            )
        self.batches = Batches(parts, plan.batch_size, entities, plan.negatives)
        stream = Stream(self.batches.draw, self.batches.steps)
        optimizer = partial(RowAdagrad, paces=paces)
        self.trainer = Trainer(layers, self._terms, stream, self.options, optimizer)

    def run(self, val: Ids | Judge | None = None, title: str = "training") -> History:
        """Keep the weights that do best on `val`: facts, by their filtered MRR, or a function.

        With no `val`, train for all the epochs and keep the last weights.
        """
        self.trainer.reset()
        self.batches.restart()
        judge = val if callable(val) else None
        if not callable(val) and val is not None and len(val):
            judge = by_rank(checked_triples(val, *self.sizes), self.triples, *self.sizes)
        validate = (lambda: judge(self._encoded())) if judge else None
        history = self.trainer.train(validate, warmup=WARMUP // self.trainer.steps, title=title)
        self._encoded()
        return history

    def _encoded(self) -> Embeddings:
        """Return the model. It keeps the encoder's outputs, and so needs no graph."""
        if self.encoder:
            self.model.states.assign(self.encoder(self.graph))
        return self.model

    def _terms(self, batch: Mapping[str, Any]) -> dict[str, Tensor]:
        states = self.encoder(batch["graph"], training=True) if self.encoder else self.model.states
        scoring = Scoring(self.model.scorer, states, self.model.loops)
        terms = losses(scoring, batch["triples"], batch.get("negatives"), self.options)
        return {**terms, **self.extra.terms(scoring)} if self.extra else terms
