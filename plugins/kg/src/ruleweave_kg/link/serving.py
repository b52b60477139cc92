"""The embeddings' half of a `LinkModel` in TensorFlow, from names to names, for export."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import tensorflow as tf

from ruleweave.experiment.exporting import Signature
from ruleweave_keras import Tensor
from ruleweave_keras.exporting.feed import Feed, checked
from ruleweave_keras.exporting.lookup import find_names
from ruleweave_keras.exporting.saving import DEFAULT, Output, save
from ruleweave_keras.task import require_tensorflow
from ruleweave_kg.embeddings.model import Embeddings, Scoring
from ruleweave_kg.facts.facts import Facts
from ruleweave_kg.link.model import odds_scale
from ruleweave_kg.ranking import both_ways


def export(embeddings: Embeddings, facts: Facts, into: Path) -> list[Signature]:
    """Write a signature that scores triples, one that finds tails and one that finds heads."""
    require_tensorflow("export")
    served = _Served(embeddings, facts)
    tails, heads = partial(served.best, "head", "tail"), partial(served.best, "tail", "head")
    return save({DEFAULT: served.score, "tails": tails, "heads": heads}, into)


class _Served:
    def __init__(self, embeddings: Embeddings, facts: Facts) -> None:
        self.scoring = Scoring(embeddings.scorer, embeddings.states, embeddings.loops)
        self.facts, self.relations = facts, len(facts.relations)
        self.sizes = len(facts.entities), 2 * self.relations, len(facts.entities)
        queries = both_ways(facts.triples, self.relations)
        self.known = tf.constant(np.sort(np.ravel_multi_index(tuple(queries.T), self.sizes)))

    def score(self, feed: Feed) -> Iterator[Output]:
        (heads, relations, tails), seen = self._ids(feed, "head", "relation", "tail")
        as_tail = tf.gather(self._table(heads, relations), tails, batch_dims=1)
        as_head = tf.gather(self._table(tails, relations + self.relations), heads, batch_dims=1)
        scores = tf.where(seen, (as_tail + as_head) / 2, np.nan)
        yield Output("score", scores, "from 0 to 1, or NaN for a name that was never seen")

    def best(self, given: str, asked: str, feed: Feed) -> Iterator[Output]:
        (entities, relations), seen = self._ids(feed, given, "relation")
        top = feed.take("top", "int64", "how many answers to give", ())
        top = tf.minimum(checked(top, top > 0, "ask for at least one answer."), self.sizes[0])
        table = self._table(entities, relations + self.relations * (asked == "head"))
        scores, answers = tf.math.top_k(table, tf.cast(top, tf.int32))
        names = tf.where(seen[:, None], tf.gather(self.facts.entities, answers), "")
        yield Output(asked, names, "the answers, best first")
        yield Output("score", tf.where(seen[:, None], scores, np.nan), "their scores")

    def _ids(self, feed: Feed, *places: str) -> tuple[list[Tensor], Tensor]:
        """Return the ids in each place, and which rows have no unknown name."""
        ids = []
        for place in places:
            known = self.facts.relations if place == "relation" else self.facts.entities
            ids.append(find_names(feed.take(place, "string", "names"), known))
        alike = [tf.size(each) == tf.size(ids[0]) for each in ids]
        found = tf.stack(checked(ids, alike, "the inputs differ in length."))
        return tf.unstack(tf.maximum(found, 0), len(places)), tf.reduce_all(found >= 0, axis=0)

    def _table(self, entities: Tensor, relations: Tensor) -> Tensor:
        """Give the `embeddings` of `LinkModel.parts`, but with 1 for a known fact."""
        questions = tf.cast(entities, tf.int64) * self.sizes[1] + tf.cast(relations, tf.int64)
        ends = (tf.searchsorted(self.known, (questions + n) * self.sizes[2]) for n in (0, 1))
        known = tf.ragged.range(*ends)
        scales = odds_scale(tf.cast(known.row_lengths(), tf.float32))
        odds = tf.nn.softmax(self.scoring.score_answers(entities, relations)) * scales[:, None]
        answers = tf.gather(self.known, known.values) % self.sizes[2]
        cells = tf.stack([known.value_rowids(), answers], axis=1)
        return tf.tensor_scatter_nd_update(odds / (1 + odds), cells, tf.ones(tf.shape(answers)))
