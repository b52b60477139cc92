"""Splitting labelled rows for training, validation and test."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ruleweave.errors import UserError
from ruleweave.graph.column import Column
from ruleweave.graph.graph import EdgeSet, Graph, NodeSet, Split
from ruleweave.graph.roles import times

_DEAL = np.array([Split.TRAIN, Split.TRAIN, Split.VAL, Split.TRAIN, Split.TEST], np.int8)


class Fold(NamedTuple):
    """The fold to test on, counted from 0."""

    number: int
    among: int

    @property
    def deal(self) -> NDArray[np.int8]:
        """What each of the folds is for."""
        return np.roll([Split.TEST, Split.VAL, *[Split.TRAIN] * (self.among - 2)], self.number)


def split_rows(
    graph: Graph, name: str, targets: list[Column], seed: int, fold: Fold | None = None
) -> NDArray[np.int8]:
    """Return a set's own split or, without one, split it by time if it has times, or at random.

    In a symmetric edge set, an edge and its reverse are never on two sides.
    """
    rows = graph.sets[name]
    at_random = rows.split is None and not rows.time
    if fold and not at_random:
        raise UserError(
            f"`folds` makes its own splits, so remove `split` and `time` from {name!r}."
        )
    if at_random and isinstance(rows, NodeSet) and rows.groups is not None:
        return _grouped_split(targets, rows.groups, seed, fold)
    if not (isinstance(rows, EdgeSet) and rows.listed is not None):
        return random_split(targets, seed, fold) if at_random else _own_split(graph, name)
    _, first, pair = np.unique(unordered_pairs(rows), return_index=True, return_inverse=True)
    if at_random:
        split = random_split([column.take(first) for column in targets], seed, fold)[pair]
    elif rows.time:
        split = _own_split(graph, name)
    else:
        own, latest = _own_split(graph, name), np.zeros(len(first), np.int8)
        np.maximum.at(latest, pair, own)
        split = np.where(own == latest[pair], own, Split.UNUSED)
    # An added reverse trains with its edge, but would count twice in a score.
    twice = (np.arange(len(rows)) >= rows.listed) & (split != Split.TRAIN)
    return np.where(twice, Split.UNUSED, split).astype(np.int8)


def random_split(targets: list[Column], seed: int, fold: Fold | None = None) -> NDArray[np.int8]:
    """Deal the labelled rows 60:20:20 to train, val and test, class by class.

    Each class is dealt from the start, so that however rare it is, training has a row of it.
    Unlabelled rows hold nothing back, and count as training rows.
    """
    rows, strata = _stratified(targets, seed)
    order = np.argsort(strata, kind="stable")
    turn = np.arange(len(rows)) - np.searchsorted(strata[order], strata[order])
    split = np.full(len(targets[0]), Split.TRAIN, np.int8)
    split[rows[order]] = _DEAL[turn % len(_DEAL)]
    if fold:
        if len(rows) < fold.among:
            raise UserError(f"`folds` is {fold.among}, but only {len(rows)} rows are labelled.")
        split[rows[order]] = fold.deal[np.arange(len(rows)) % fold.among]
    return split


def _grouped_split(
    targets: list[Column], groups: NDArray[np.int64], seed: int, fold: Fold | None
) -> NDArray[np.int8]:
    """Deal whole groups, each to the part that has the least of its share of the group's classes.

    Large groups go first, so that none crowds out a small part. The last group of a class that
    training lacks goes there.
    """
    rows, strata = _stratified(targets, seed)
    deal = fold.deal if fold else np.array([Split.TRAIN, Split.VAL, Split.TEST])
    shares = np.ones(fold.among) if fold else np.bincount(_DEAL)[deal]
    own, strata = pd.factorize(groups[rows])[0], pd.factorize(strata)[0]
    if fold and (count := own.max(initial=-1) + 1) < fold.among:
        raise UserError(f"`folds` is {fold.among}, but the labelled rows form only {count} groups.")
    members = np.split(strata[np.argsort(own, kind="stable")], np.cumsum(np.bincount(own))[:-1])
    sizes, totals = np.bincount(own), np.bincount(strata)
    large = sizes * (sizes > len(rows) * shares.min() / shares.sum() / 2)
    filled, parts = np.zeros((len(totals), len(deal))), np.zeros(len(sizes), np.int64)
    for group in np.argsort(-large, kind="stable"):
        classes = members[group]
        fullness = (filled[classes] / totals[classes, None]).sum(axis=0) / shares
        part = np.lexsort((filled.sum(axis=0) / shares, fullness))[0]
        held_out = filled[classes, 1:].sum(axis=1) + np.bincount(classes)[classes]
        parts[group] = part = 0 if not fold and (held_out == totals[classes]).any() else part
        np.add.at(filled, (classes, part), 1)
    split = np.full(len(groups), Split.TRAIN, np.int8)
    split[rows] = deal[parts[own]]
    return split


def _stratified(targets: list[Column], seed: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the labelled rows, shuffled, and the rarest class that each has, over all targets."""
    labelled = np.flatnonzero(~np.logical_and.reduce([column.blank for column in targets]))
    rows = np.random.default_rng(seed).permutation(labelled)
    strata, rarity = np.zeros(len(rows), np.int64), np.full(len(rows), np.inf)
    for number, column in enumerate(each for each in targets if each.kind != "number"):
        codes = np.nan_to_num(column.values[rows], nan=len(column.labels)).astype(np.int64)
        sizes = np.where(column.blank[rows], np.inf, np.bincount(codes)[codes])
        strata = np.where(sizes < rarity, codes * len(targets) + number, strata)
        rarity = np.minimum(sizes, rarity)
    return rows, strata


def _own_split(graph: Graph, name: str) -> NDArray[np.int8]:
    if (split := graph.sets[name].split) is not None:
        return split
    moments = times(graph, name)
    ends = np.quantile(moments, [0.6, 0.8], method="lower")
    return (Split.TRAIN + np.searchsorted(ends, moments)).astype(np.int8)


def unordered_pairs(edges: EdgeSet) -> NDArray[np.int64]:
    """Return a number for each edge, which it shares with its repeats and its reverses."""
    ends = np.array([edges.senders, edges.receivers])
    low, high = np.sort(ends, axis=0) if edges.source == edges.target else ends
    return np.asarray(low * (high.max(initial=0) + 1) + high)
