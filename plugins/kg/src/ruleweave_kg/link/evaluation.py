"""Ranking held-out facts, which may have names that the model has never seen."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruleweave_kg.facts.facts import Facts
from ruleweave_kg.link.model import LinkModel, Table, mixed
from ruleweave_kg.ranking import BLOCK, Ids, Ranking

Ranks = dict[str, NDArray[np.float64]]
"""The filtered rank of every tail and then of every head: by `link`, and by each part alone."""


class Block:
    """Some held-out questions, with what each part of a model makes of them.

    An entity that the model lacks scores 0, and so does every answer to a question about one.
    """

    def __init__(self, model: LinkModel, ranking: Ranking, queries: Ids, relations: int) -> None:
        self.ranking, self.queries = ranking, queries
        backwards, stated = np.divmod(queries[:, 1], relations)
        self.seen = (queries[:, 0] < model.known.entities) & (stated < model.known.relations)
        self.relations = (stated + backwards * model.known.relations) * self.seen
        self.model, self.entities = model, queries[:, 0] * self.seen
        self.parts: dict[str, Table] = {}
        for name, table in model.parts(self.entities, self.relations).items():
            table[~self.seen] = 0
            self.parts[name] = np.pad(table, [(0, 0), (0, ranking.entities - table.shape[1])])

    def scores(self) -> Table:
        """Return the mix. The hard rules hold of each answer, and of all that are not behind it."""
        table = mixed(self.parts, self.model.shares[self.relations, None])
        table = self.model.obeying(self.entities, self.relations, table, self.own)
        table[~self.seen] = 0
        return table

    def own(self, table: Table) -> NDArray[np.float32]:
        """Return the score of each question's own answer."""
        return np.asarray(table[np.arange(len(table)), self.queries[:, 2]])

    def rank(self, table: Table) -> NDArray[np.float64]:
        return self.ranking.rank(self.queries, table)


def blocks(model: LinkModel, held_out: Facts, known: Facts) -> Iterator[Block]:
    """Yield the questions for every tail and then every head. `known` answers are no rivals."""
    entities, relations = len(held_out.entities), len(held_out.relations)
    ranking = Ranking(held_out.triples, known.triples, entities, relations)
    size = max(1, BLOCK // entities)
    for start in range(0, len(ranking.queries), size):
        yield Block(model, ranking, ranking.queries[start : start + size], relations)


def assess(model: LinkModel, held_out: Facts, known: Facts) -> tuple[Ranks, dict[str, Any]]:
    """Return the ranks, and for each question its answer's `score` and the `best` answer, or -1."""
    ranks, answers = defaultdict(list), defaultdict(list)
    for block in blocks(model, held_out, known):
        table = block.scores()
        for name, each in {"link": table, **block.parts}.items():
            ranks[name].append(block.rank(each))
        answers["score"].append(block.own(table))
        answers["best"].append(np.where(table.max(axis=1) > 0, table.argmax(axis=1), -1))
    return _joined(ranks), _joined(answers)


def _joined(blocks: dict[str, list[Any]]) -> dict[str, Any]:
    return {name: np.concatenate(parts) for name, parts in blocks.items()}
