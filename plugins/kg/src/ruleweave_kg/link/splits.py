"""Keeping held-out facts away from everything that learns."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruleweave import UserError
from ruleweave_kg.facts.facts import Facts, together
from ruleweave_kg.facts.reading import read_facts
from ruleweave_kg.link.options import LinkData
from ruleweave_kg.link.reverses import reverse_groups

_SHARE, _MOST = 0.1, 3000


@dataclass(frozen=True)
class Splits:
    """Three disjoint sets of facts. The names of each start with all those of the one before.

    So `train` knows no name that only held-out facts have, and `val` none that only `test` has.

    Attributes:
        removed: How many facts of `val` and of `test` also stood in a set before them.
        reverses_removed: How many facts left `train` for being the reverse of a held-out one.
        lent: Whether `val` is a large part of the user's training facts, and so is given back.
    """

    train: Facts
    val: Facts
    test: Facts
    removed: dict[str, int]
    reverses_removed: int
    lent: bool

    def summary(self) -> dict[str, Any]:
        """Return `data` in `metrics.json`."""
        sizes = {"entities": len(self.test.entities), "relations": len(self.test.relations)}
        held_out = {"val": self.val, "test": self.test}
        counts = {name: self._counts(name, facts) for name, facts in held_out.items()}
        train = {"triples": len(self.train), "reverses_removed": self.reverses_removed}
        return {**sizes, "train": train, **counts}

    @cached_property
    def given_away(self) -> dict[str, NDArray[np.bool_]]:
        """Marks the facts of `val` and of `test` whose reverse their model learns from."""
        train, val, test = _groups(self.train, self.val, self.test)
        learned = np.concatenate([train, val]) if self.lent else train
        return {"val": np.isin(val, train), "test": np.isin(test, learned)}

    def unseen(self, facts: Facts) -> NDArray[np.bool_]:
        """Mark the names in each held-out triple that no training fact has."""
        entities, relations = len(self.train.entities), len(self.train.relations)
        return facts.triples >= (entities, relations, entities)

    def _counts(self, name: str, facts: Facts) -> dict[str, int]:
        unseen = self.unseen(facts)
        return {
            "triples": len(facts),
            "removed_from_training": self.removed[name],
            "reverse_in_training": int(self.given_away[name].sum()),
            "unseen_entities": len(np.unique(facts.triples[:, ::2][unseen[:, ::2]])),
            "unseen_relations": len(np.unique(facts.triples[unseen[:, 1], 1])),
            "unseen_triples": int(unseen.any(axis=1).sum()),
        }


def read_splits(data: LinkData, seed: int) -> Splits:
    """Read the facts, remove each from the sets before its own, and draw the sets that lack."""
    train = _read(data, "train")
    train, val, test = together(train, _read(data, "val", train), _read(data, "test", train))
    removed = {}
    removed["test"] = int(among(test.triples, np.concatenate([train.triples, val.triples])).sum())
    val = val.take(~among(val.triples, test.triples))
    removed["val"] = int(among(val.triples, train.triples).sum())
    train = train.take(~among(train.triples, np.concatenate([val.triples, test.triples])))
    stated = len(train)
    if data.reverses == "remove":
        own, *held_out = _groups(train, val, test)
        train = train.take(~np.isin(own, np.concatenate(held_out)))
    if not len(train):
        raise UserError("data.train: every fact is also under `val` or `test`, so none can train.")
    train, size = _alone(train), len(train)
    if _is_share(data.test):
        train, test = _drawn(train, _count(data.test, size), np.random.default_rng([seed, 0]))
    if _is_share(data.val):
        train, val = _drawn(train, _count(data.val, size), np.random.default_rng([seed, 1]))
    train = _alone(train)
    val = together(train, _alone(val, ordered=False))[1]
    test = together(val, _alone(test, ordered=False))[1]
    lent = _is_share(data.val) and 0 < len(val) < _MOST // 2
    return Splits(train, val, test, removed, stated - size, lent)


def joined(first: Facts, *others: Facts) -> Facts:
    """Return all the facts of some sets, the last of which has the names of all."""
    parts = first, *others
    return replace(parts[-1], triples=np.concatenate([part.triples for part in parts]))


def among(triples: NDArray[np.int64], others: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Tell which of some rows of ids stand among the others."""
    shape = np.maximum(triples.max(axis=0, initial=0), others.max(axis=0, initial=0)) + 1
    codes, known = (np.ravel_multi_index(tuple(each.T), shape) for each in (triples, others))
    return np.isin(codes, known)


def _read(data: LinkData, key: str, beside: Facts | None = None) -> Facts:
    if _is_share(source := getattr(data, key)):
        return Facts((), (), np.zeros((0, 3), np.int64))
    try:
        facts = read_facts(source, data.header, beside=beside)
    except UserError as error:
        raise UserError(f"data.{key}: {error}") from error
    if "?" in (*facts.entities, *facts.relations):
        head, relation, tail = next(each for each in facts if "?" in each)
        raise UserError(
            f"data.{key}: {relation}({head}, {tail}) is a question, not a fact. Delete it, or "
            "rename `?`. `ruleweave predict` answers questions."
        )
    return facts


def _groups(*parts: Facts) -> list[NDArray[np.int32]]:
    """Return for each of some disjoint sets the numbers that its facts share with reverses."""
    groups = reverse_groups(joined(*parts).triples)
    return np.split(groups, np.cumsum([len(each) for each in parts[:-1]]))


def _is_share(source: Any) -> bool:
    return source is None or isinstance(source, float)


def _count(share: float | None, size: int) -> int:
    return min(round(_SHARE * size), _MOST) if share is None else round(share * size)


def _drawn(facts: Facts, count: int, random: np.random.Generator) -> tuple[Facts, Facts]:
    """Hold out about `count` facts, each with its reverses, and leave every name in the rest."""
    heads, relations, tails = facts.triples.T
    groups = reverse_groups(facts.triples)
    turns = random.permutation(groups.max() + 1)[groups]
    # The last fact to name each entity and each relation stays.
    last = np.full(len(facts.entities) + len(facts.relations), -1)
    for names in (heads, tails, relations + len(facts.entities)):
        np.maximum.at(last, names, turns)
    free = ~np.isin(turns, last)
    held = free & np.isin(turns, np.sort(turns[free])[:count])
    return facts.take(~held), facts.take(held)


def _alone(facts: Facts, ordered: bool = True) -> Facts:
    """Keep only the names in use, sorted, so that no other file and no order of lines counts."""
    entities, ends = _used(facts.entities, facts.triples[:, ::2])
    relations, kinds = _used(facts.relations, facts.triples[:, 1])
    triples = np.stack([ends[:, 0], kinds, ends[:, 1]], axis=1)
    return Facts(entities, relations, triples[np.lexsort(triples.T)] if ordered else triples)


def _used(names: tuple[str, ...], ids: NDArray[np.int64]) -> tuple[tuple[str, ...], Any]:
    kept = sorted(np.unique(ids).tolist(), key=names.__getitem__)
    places = np.zeros(len(names), np.int64)
    places[kept] = np.arange(len(kept))
    return tuple(names[each] for each in kept), places[ids]
