"""Rules as a term of the embeddings' loss."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import Any

import keras
import numpy as np
from keras import ops

from ruleweave.experiment.validation import chosen
from ruleweave.logic import Boolean, Semantics
from ruleweave.logic import syntax as s
from ruleweave_keras import Tensor
from ruleweave_kg.embeddings.model import Scoring
from ruleweave_kg.link.constraints import Constraint, Slot, truth
from ruleweave_kg.link.model import Known

_SCORES, _FEWEST, _MOST, _DRAWS = 2**20, 16, 256, 2**16
_ENUMERATED = 10


class Penalty:
    """The mean over rules of weight · mean(−log truth of a grounding), times `strength`.

    A known fact is true, and any other triple is as true as the embeddings score it.
    """

    def __init__(self, constraints: Sequence[Constraint], known: Known, semantics: Any) -> None:
        choice = chosen(semantics, "semantics")
        self.semantics: Semantics = choice.component.load()(ops, **dict(choice.options))
        # The trainer resets a layer's weights for each trial, which suits only the clock.
        self.strength = keras.Variable(0.0, trainable=False)
        self.layer = keras.layers.Layer(dtype="float32")
        self.clock = self.layer.add_weight((), "zeros", "int32", trainable=False)
        shapes = defaultdict(list)
        for each in constraints:
            shapes[each.formula].append(each)
        random = np.random.default_rng(0)
        self.size = int(np.clip(_SCORES // known.entities // len(shapes), _FEWEST, _MOST))
        self.pools = {shape: _pool(alike, known, random) for shape, alike in shapes.items()}
        self.names = {
            shape: " or ".join(dict.fromkeys(each.rule.name for each in alike))
            for shape, alike in shapes.items()
        }
        self.weights = {
            shape: sum(each.weight for each in alike) / len(constraints)
            for shape, alike in shapes.items()
        }

    def terms(self, scoring: Scoring) -> dict[str, Tensor]:
        """Return a term for the next groundings of each shape of rule."""
        rows = (self.clock * self.size + ops.arange(self.size)) % _DRAWS
        semantics, terms = self.semantics, defaultdict[str, Tensor](float)
        if scheduled := getattr(semantics, "at", None):
            semantics = scheduled(ops.cast(self.clock, "float32"))
        for formula, pool in self.pools.items():
            queries, offsets, settled = (ops.take(each, rows, axis=0) for each in pool)
            entities, relations, answers = ops.unstack(ops.reshape(queries, (-1, 3)), 3, axis=1)
            logits = scoring.score_answers(entities, relations)
            surprise = ops.sparse_categorical_crossentropy(answers, logits, from_logits=True)
            chances = ops.sigmoid(offsets - ops.reshape(surprise, offsets.shape))
            slots = ops.where(settled < 0, chances, settled)
            loss = self.weights[formula] * semantics.loss(_truth(formula, semantics, slots))
            terms[f"rules/{self.names[formula]}"] += self.strength * loss
        self.clock.assign_add(1)
        return dict(terms)


def _pool(alike: list[Constraint], known: Known, random: np.random.Generator) -> tuple[Any, ...]:
    """Draw open groundings by their rule's weight, each asked for its head or for its tail."""
    triples = np.concatenate([each.triples[each.open] for each in alike])
    settled = np.concatenate([each.settled[each.open] for each in alike])
    sizes = [int(each.open.sum()) for each in alike]
    shares = np.repeat([each.weight for each in alike] / np.array(sizes), sizes)
    rows = random.choice(len(triples), _DRAWS, p=shares / shares.sum())
    backwards = triples[rows, :, ::-1] + [0, known.relations, 0]
    queries = np.where(random.random((*backwards.shape[:2], 1)) < 0.5, backwards, triples[rows])
    offsets = np.log(known.scales(*queries.reshape(-1, 3).T[:2])).reshape(queries.shape[:2])
    arrays = queries.astype(np.int32), offsets, np.nan_to_num(settled[rows], nan=-1)
    return tuple(map(ops.convert_to_tensor, arrays))


def _truth(formula: s.Node, semantics: Semantics, slots: Tensor) -> Tensor:
    """Products are exact only for operands that share no atom; otherwise add up the worlds."""
    count = slots.shape[1]
    shared = sum(isinstance(node, Slot) for node in formula.walk()) > count
    if not (semantics.exact and shared and count <= _ENUMERATED):
        return truth(formula, semantics, slots)
    worlds = np.array([*product((0, 1), repeat=count)], np.float32)
    models = worlds[truth(formula, Boolean(), worlds) == 1]
    chances = slots[:, None] * models + (1 - slots[:, None]) * (1 - models)
    return ops.sum(ops.prod(chances, axis=2), axis=1)
