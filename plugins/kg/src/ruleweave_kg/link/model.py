"""What answers questions: known facts, embeddings and rules, and the mix of the last two."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ruleweave.logic.bindings import Matches, Relation
from ruleweave_kg.facts.facts import Facts
from ruleweave_kg.ranking import BLOCK, Ids, both_ways

if TYPE_CHECKING:
    from ruleweave_kg.embeddings.model import Embeddings
    from ruleweave_kg.link.guarantee import Guarantee
    from ruleweave_kg.mining.predictor import RulePredictor

Table = NDArray[np.float32]
"""[questions, entities] scores from 0 to 1. With R relations, relation r + R asks for heads."""
Floor = Callable[[Table], NDArray[np.float32]]
"""Maps a table to the least score that matters in each row."""


def odds_scale(known: Any) -> Any:
    """The n `known` answers share a question's probability, so this is 4 n + 2.

    A triple is then likely if it gets a fair part of what each of them does.
    """
    return 4 * known + 2


class Known:
    """The answers that some facts give to each question."""

    def __init__(self, facts: Facts) -> None:
        self.entities, self.relations = len(facts.entities), len(facts.relations)
        asked, relations, self.answers = both_ways(facts.triples, self.relations).T
        sizes, certain = (self.entities, 2 * self.relations), np.zeros(len(asked), bool)
        self._questions = Relation((asked, relations), sizes, certain)

    def cells(self, entities: Ids, relations: Ids) -> tuple[Ids, Ids]:
        """Return the row and the column of each known answer in the table of some questions."""
        rows, found = self._matching(entities, relations).pairs()
        return rows, self.answers[found]

    def scales(self, entities: Ids, relations: Ids) -> NDArray[np.float32]:
        """Return what turns the embeddings' P(answer | question) into the odds of a triple."""
        return np.asarray(odds_scale(self._matching(entities, relations).counts), np.float32)

    def _matching(self, entities: Ids, relations: Ids) -> Matches:
        asked = dict(enumerate(np.array([entities, relations], np.int64)))
        return self._questions.matching(asked, len(entities))


@dataclass(frozen=True, eq=False)
class LinkModel:
    """Scores an answer by share · the rules' confidence + (1 − share) · the embeddings' chance.

    Attributes:
        facts: What it learned from.
        shares: The rules' share for each relation's tails, then for each relation's heads.
        hard: What the hard rules imply then scores 1, and what they exclude 0.
    """

    facts: Facts
    embeddings: "Embeddings | None"
    rules: "RulePredictor | None"
    shares: NDArray[np.float32] = field(repr=False)
    hard: "Guarantee | None" = None

    @cached_property
    def known(self) -> Known:
        return Known(self.facts)

    @property
    def names(self) -> tuple[str, ...]:
        """Which of `rules` and `embeddings` it has."""
        return tuple(name for name in ("rules", "embeddings") if getattr(self, name) is not None)

    def parts(self, entities: Ids, relations: Ids) -> dict[str, Table]:
        """Return the table of `embeddings` and of `rules`, if it has them. Known facts score 0."""
        tables = {}
        if self.embeddings is not None:
            logits = self.embeddings.scores(entities, relations)
            odds = logits - logits.max(axis=1, keepdims=True)
            np.exp(odds, out=odds)
            odds *= (self.known.scales(entities, relations) / odds.sum(axis=1))[:, None]
            tables["embeddings"] = np.divide(odds, 1 + odds, out=odds)
        if self.rules is not None:
            tables["rules"] = self.rules.scores(entities, relations)
        known = self.known.cells(entities, relations)
        for table in tables.values():
            table[known] = 0
        return tables

    def scores(self, entities: Ids, relations: Ids) -> Table:
        """Return the score of every answer to some questions. Known facts score 0."""
        return self.obeying(entities, relations, self._mixed(entities, relations))

    def obeying(
        self, entities: Ids, relations: Ids, table: Table, floor: Floor | None = None
    ) -> Table:
        """Return a table under the hard rules. Scores below a row's `floor` are left untried."""
        if (hard := self.hard) is None:
            return table
        table, (backwards, stated) = table.copy(), np.divmod(relations, self.known.relations)
        table[self._implied.cells(entities, relations)] = 1
        floors = floor(table) if floor else np.zeros(len(table))
        untried = (table > 0) & hard.watched[stated, None]

        def exclude(rows: Ids, answers: Ids) -> None:
            triples = np.c_[entities[rows], stated[rows], answers]
            triples = np.where(backwards[rows, None], triples[:, ::-1], triples)
            table[rows, answers] *= hard.broken(triples) < 0
            untried[rows, answers] = False

        exclude(*np.nonzero(untried & (table >= floors[:, None])))
        if floor:  # It sinks where an answer that held it up is excluded.
            exclude(*np.nonzero(untried & (floor(table) < floors)[:, None]))
        return table

    def blocks(self, queries: Ids) -> Iterator[tuple[Ids, Ids, Table]]:
        """Score each distinct question once. Yield rows of `queries`, their places, and a table.

        The hard rules have had no say in it yet.
        """
        questions, places = np.unique(queries[:, :2], axis=0, return_inverse=True)
        places, size = places.ravel(), max(1, BLOCK // self.known.entities)
        for start in range(0, len(questions), size):
            rows = np.flatnonzero((start <= places) & (places < start + size))
            yield rows, places[rows] - start, self._mixed(*questions[start : start + size].T)

    def score_triples(self, triples: Ids) -> NDArray[np.float32]:
        """Return the mean of each triple's scores as a tail and as a head."""
        queries = both_ways(triples, self.known.relations)
        scores = np.empty(len(queries), np.float32)
        for rows, places, table in self.blocks(queries):
            scores[rows] = table[places, queries[rows, 2]]
        means = scores.reshape(2, -1).mean(axis=0)
        truths = self.hard.settle(triples)[0] if self.hard else means
        return np.where(np.isnan(truths), means, truths)

    def _mixed(self, entities: Ids, relations: Ids) -> Table:
        return mixed(self.parts(entities, relations), self.shares[relations, None])

    @cached_property
    def _implied(self) -> Known:
        assert self.hard is not None
        return Known(self.hard.implied)


def mixed(parts: Mapping[str, Table], share: NDArray[np.float32] | np.float32) -> Table:
    if len(parts) == 1:
        return next(iter(parts.values()))
    return np.asarray(share * parts["rules"] + (1 - share) * parts["embeddings"])
