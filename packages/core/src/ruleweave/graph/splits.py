"""Splitting labelled rows, and hiding what training must not see."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ruleweave.graph.column import Column
from ruleweave.graph.graph import EdgeSet, Graph, Split
from ruleweave.graph.labels import labels_of
from ruleweave.graph.schema import Schema
from ruleweave.names import name_key

_DEAL = np.array([Split.TRAIN, Split.TRAIN, Split.VAL, Split.TRAIN, Split.TEST], np.int8)


def random_split(targets: list[Column], seed: int) -> NDArray[np.int8]:
    """Deal the labelled rows 60:20:20 to train, val and test, class by class.

    Each class is dealt from the start, so that however rare it is, training has a row of it.
    Unlabelled rows hold nothing back, and count as training rows.
    """
    labelled = np.flatnonzero(~np.logical_and.reduce([column.blank for column in targets]))
    rows = np.random.default_rng(seed).permutation(labelled)
    # A row's stratum is the rarest class that it has, over all targets.
    strata, rarity = np.zeros(len(rows), np.int64), np.full(len(rows), np.inf)
    for number, column in enumerate(each for each in targets if each.kind != "number"):
        codes = np.nan_to_num(column.values[rows], nan=len(column.labels)).astype(np.int64)
        sizes = np.where(column.blank[rows], np.inf, np.bincount(codes)[codes])
        strata = np.where(sizes < rarity, codes * len(targets) + number, strata)
        rarity = np.minimum(sizes, rarity)
    order = np.argsort(strata, kind="stable")
    turn = np.arange(len(rows)) - np.searchsorted(strata[order], strata[order])
    split = np.full(len(targets[0]), Split.TRAIN, np.int8)
    split[rows[order]] = _DEAL[turn % len(_DEAL)]
    return split


def for_training(graph: Graph, schema: Schema) -> Graph:
    """Blank the targets and `train_only` columns outside training rows, and forget the split."""
    full = graph
    for name, rows in full.sets.items():
        training, late = _training_rows(full, name), set(map(name_key, rows.train_only))
        columns = {
            key: column.only(training) if name_key(key) in late else column
            for key, column in rows.columns.items()
        }
        for target in schema.targets:
            if target.set == name:
                known = labels_of(graph, target).only(training)
                columns[target.name] = replace(known, labels=target.labels)
        graph = graph.update(name, columns=columns, split=None)
    return graph


def _training_rows(graph: Graph, name: str) -> NDArray[np.bool_]:
    """An edge is a training row if both its ends are."""
    if (rows := graph.sets[name]).split is not None:
        return np.equal(rows.split, Split.TRAIN)
    if isinstance(rows, EdgeSet):
        senders = _training_rows(graph, rows.source)[rows.senders]
        return senders & _training_rows(graph, rows.target)[rows.receivers]
    return np.ones(len(rows), bool)
