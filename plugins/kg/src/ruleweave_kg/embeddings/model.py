"""The model that is saved: a state for each entity, and a scorer."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from ruleweave import UserError
from ruleweave.plugins import installed
from ruleweave_keras import Scorer, Tensor, gather, load_model
from ruleweave_kg.embeddings.sizes import checked_ids
from ruleweave_kg.ranking import BLOCK, Ids

_STRIDE = 10.0
"""A lone bias must move as far as a score that sums hundreds of weights."""


class Scoring(NamedTuple):
    """Differentiable scores from [entities, dimension] states. Relation r + R is r's inverse.

    The score of r(x, x) gains r's bias in `loops`. An entity is like itself, so a scorer would
    otherwise spend most of its dimensions on telling that nobody is their own sibling.
    """

    scorer: Scorer
    states: Tensor
    loops: Tensor

    def score_triples(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        """Return the score of each triple."""
        heads, relations, tails = (ops.cast(each, "int32") for each in (heads, relations, tails))
        own = gather(self.states, tails)[:, None]
        scores = self.scorer(gather(self.states, heads), relations, own)
        return self.with_loops(scores, heads, relations, tails[:, None])[:, 0]

    def score_answers(self, entities: Tensor, relations: Tensor) -> Tensor:
        """Return the score of every entity as the answer to each query, [queries, entities]."""
        entities, relations = ops.cast(entities, "int32"), ops.cast(relations, "int32")
        everyone = ops.convert_to_tensor(self.states)
        scores = self.scorer(gather(everyone, entities), relations, everyone)
        return self.with_loops(scores, entities, relations, ops.arange(everyone.shape[0]))

    def with_loops(self, scores: Tensor, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        """Add the bias to those of [queries, tails] scores whose tail is their head."""
        biases = _STRIDE * gather(self.loops, relations)
        return scores + ops.where(heads[:, None] == tails, biases[:, None], 0.0)


@keras.saving.register_keras_serializable("ruleweave")
class Embeddings(keras.Model):
    """Maps ids of head, relation and tail, [triples, 3], to scores, [triples]."""

    def __init__(self, entities: int, scorer: Scorer, **kwargs: Any) -> None:
        super().__init__(**{"dtype": "float32", **kwargs})
        self.entities, self.scorer = entities, scorer
        self.states = self.add_weight(
            shape=(entities, scorer.dimension),
            name="states",
            initializer=keras.initializers.RandomUniform(-0.01, 0.01),
        )
        self.loops = self.add_weight(shape=(scorer.relations,), name="loops", initializer="zeros")
        if not scorer.built:
            scorer.build()
        self.built = True

    def call(self, triples: Tensor) -> Tensor:
        return self.score_triples(*ops.unstack(ops.cast(triples, "int32"), 3, axis=1))

    def score_triples(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        """Return the score of each triple, as a tensor."""
        return Scoring(self.scorer, self.states, self.loops).score_triples(heads, relations, tails)

    def scores(self, entities: Ids, relations: Ids) -> NDArray[np.float32]:
        """Return [queries, entities] logits of each query's answer, as `Ranking` asks for them."""
        queries = {
            "entities": checked_ids(entities, self.entities, "entity"),
            "relations": checked_ids(relations, self.scorer.relations, "relation"),
        }
        return np.asarray(self._answers(queries))

    @cached_property
    def _answers(self) -> Callable[[Any], Tensor]:
        def answers(queries: Mapping[str, Tensor]) -> Tensor:
            return Scoring(self.scorer, self.states, self.loops).score_answers(**queries)

        if keras.config.backend() != "tensorflow":
            return answers
        from ruleweave_keras.compiling import Varied, compiled_by_shape

        # XLA would keep a program for each number of queries, so it gets full blocks alone.
        call, full = compiled_by_shape(answers, [self]), max(1, BLOCK // self.entities)
        return lambda queries: call(
            queries if len(queries["entities"]) == full else Varied(queries)
        )

    def get_config(self) -> dict[str, Any]:
        scorer = keras.saving.serialize_keras_object(self.scorer)
        return {"name": self.name, "entities": self.entities, "scorer": scorer}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**{**config, "scorer": keras.saving.deserialize_keras_object(config["scorer"])})


def load_embeddings(path: Path | str) -> Embeddings:
    """Restore a model. Its scorer may be any that is installed."""
    classes = [Embeddings]
    for _, component in installed().offers("scorer"):
        with suppress(UserError):  # A broken scorer matters only to the models that use it.
            classes.append(component.load())
    model: Embeddings = load_model(path, classes)
    return model
