"""Answers as tables in the user's own names."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ruleweave import UserError
from ruleweave_kg.facts.facts import Facts, Triple
from ruleweave_kg.link.model import LinkModel, Table
from ruleweave_kg.link.questions import OPEN
from ruleweave_kg.link.splits import among
from ruleweave_kg.ranking import Ids

NAMES = ["head", "relation", "tail"]


def answer(
    model: LinkModel, splits: Mapping[Triple, str], questions: Ids, top: int, new: bool = False
) -> pd.DataFrame:
    """Return the `top` answers to each question, best first, indexed by the question's row.

    A fact that the model learned from scores 1. `known` is the split that holds a fact, if any.
    With `new`, such facts are left out. Under hard rules, `settled_by` names the one that implies
    or excludes an answer.
    """
    if top < 1:
        raise UserError(f"ask for at least one answer, not {top}.")
    rows, triples, scores = _candidates(model, questions, None if new else top)
    found = named(model.facts, triples).set_axis(rows)
    found["score"] = np.where(among(triples, model.facts.triples), np.float32(1), scores)
    found["known"] = [splits.get(each, "") for each in found[NAMES].itertuples(False, None)]
    order = np.lexsort((found["known"] == "", -found["score"], found.index))
    order = order[found["known"].to_numpy()[order] == ""] if new else order
    order = order[found.iloc[order].groupby(level=0).cumcount().to_numpy() < top]
    found = found.iloc[order]
    return found.assign(settled_by=model.hard.settle(triples[order])[1]) if model.hard else found


def named(facts: Facts, triples: Ids) -> pd.DataFrame:
    """Return a column of names for each of head, relation and tail."""
    entities, relations = (np.array(each, object) for each in (facts.entities, facts.relations))
    columns = entities[triples[:, 0]], relations[triples[:, 1]], entities[triples[:, 2]]
    return pd.DataFrame(dict(zip(NAMES, columns, strict=True)), dtype=str)


def _candidates(model: LinkModel, questions: Ids, top: int | None) -> list[Any]:
    """Return the question's row, the triple and the score of the answers worth sorting."""
    ends = (questions[:, ::2] == OPEN).any(axis=1)
    relations = len(model.facts.relations)
    rest = np.flatnonzero(~ends)
    between = questions[rest, 1] == OPEN
    rows = np.concatenate([rest[~between], np.repeat(rest[between], relations)])
    triples = questions[rows]
    triples[triples[:, 1] == OPEN, 1] = np.tile(np.arange(relations), between.sum())
    parts = [(rows, triples, model.score_triples(triples))]

    asked = np.flatnonzero(ends)
    heads, stated, tails = questions[asked].T
    queries = np.stack([np.maximum(heads, tails), stated + relations * (heads == OPEN)], axis=1)
    cut = min(top or model.known.entities, model.known.entities)

    def floor(table: Table) -> Any:
        return np.partition(table, -cut, axis=1)[:, -cut]

    for some, places, table in model.blocks(queries):
        table = table[places]
        table[model.known.cells(*queries[some].T)] = 1
        table = model.obeying(queries[some, 0], queries[some, 1], table, floor)
        least = floor(table)[:, None]
        # Of the many answers that may score 0, the first few will do.
        at, best = np.nonzero((table >= least) & ((table > 0) | (np.arange(table.shape[1]) < cut)))
        rows = asked[some[at]]
        triples = np.where(questions[rows] == OPEN, best[:, None], questions[rows])
        parts.append((rows, triples, table[at, best]))
    return [*map(np.concatenate, zip(*parts, strict=True))]
