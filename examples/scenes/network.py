"""A relation network (Santoro et al., 2017)."""

from functools import cache

import keras
import networkx as nx
from keras import layers, ops

import ruleweave as rw
from ruleweave_keras import GraphTensors, MessagePassing, Tensor, graph_tensors

from .world import ANSWERS, QUESTIONS


class Relations(MessagePassing):
    """Gives each object i the sum of r(oᵢ, oⱼ) over the others."""

    def create(self, width: int, edge_width: int) -> None:
        self.r = keras.Sequential([layers.Dense(self.units, "relu") for _ in range(3)])

    def message(self, senders: Tensor, receivers: Tensor, edge_features: Tensor) -> Tensor:
        return self.r(ops.hstack([receivers, senders]))


class RelationNetwork(keras.Model):
    """f(q, Σᵢⱼ g(oᵢ, oⱼ, q)), where g = softmaxᵢ(q W oᵢ) r(oᵢ, oⱼ).

    As r does not see the question q, a scene's pairs are worked out once for all questions.
    Maps [scenes, objects, features] to the logits [scenes, questions, answers].
    """

    def __init__(self, width: int = 48) -> None:
        super().__init__()
        self.relations = Relations(width, aggregation="sum")
        self.f = keras.Sequential([layers.Dense(width, "relu"), layers.Dense(len(ANSWERS))])

    def build(self, shape: tuple[int, ...]) -> None:
        self.w = self.add_weight(shape=(QUESTIONS.shape[1], shape[-1]), name="w")

    def call(self, objects: Tensor) -> Tensor:
        scenes, size, features = objects.shape
        related = self.relations(ops.reshape(objects, (-1, features)), pairs(scenes, size))
        attention = ops.softmax(ops.einsum("qa,af,sof->sqo", QUESTIONS, self.w, objects))
        return self.f(with_questions(attention @ ops.reshape(related, (scenes, size, -1))))


def with_questions(rows: Tensor) -> Tensor:
    """Append each question to its row of [scenes, questions, width]."""
    return ops.concatenate([rows, ops.tile(QUESTIONS[None], (rows.shape[0], 1, 1))], axis=-1)


@cache
def pairs(scenes: int, size: int) -> GraphTensors:
    """Return a graph that joins every two objects of one scene."""
    cliques = nx.caveman_graph(scenes, size)
    return graph_tensors(rw.convert.from_networkx(cliques))
