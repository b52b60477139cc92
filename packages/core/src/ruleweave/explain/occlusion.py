"""Finding what matters to a prediction by taking it away, many things at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ruleweave.experiment.task import Model
from ruleweave.explain.neighbourhood import Neighbourhood
from ruleweave.graph.graph import Graph, Matrix
from ruleweave.graph.transforms import kept_rows, subgraph
from ruleweave.logic.bindings import Index

_ROWS_AT_ONCE = 100_000
_VALUES_AT_ONCE = 10_000_000
_FEWEST_TRIALS, _MOST_TRIALS = 24, 512
_PURSUED = 6
_NEGLIGIBLE = 1e-3
"""A move, in log-odds or spreads, that could be rounding."""
_MINOR = 0.02
"""The share of the largest move below which another is not worth telling."""

Owners = Mapping[str, Index]
"""By set, the number of the candidate that each node or feature column belongs to, or −1."""


@dataclass(frozen=True)
class Candidates:
    """Things to take away, each made of nodes or of feature columns.

    They are numbered in `batches` of these sizes. No group mixes two, so that a few likely
    candidates are not lost among many others. `cells` has, by set and column, the owner of each
    row's cell, which is blanked with its features for the models that read cells.
    """

    batches: Sequence[int]
    nodes: Owners = field(default_factory=dict)
    columns: Owners = field(default_factory=dict)
    cells: Mapping[str, Owners] = field(default_factory=dict)


class Occluder:
    """Predicts the subject of a neighbourhood with parts of that neighbourhood taken away."""

    def __init__(self, model: Model, near: Neighbourhood, answer: float) -> None:
        self.model, self.near, self.answer = model, near, answer
        sets = near.graph.sets.values()
        values = sum(rows.features.size for rows in sets if rows.features is not None)
        room = _ROWS_AT_ONCE // sum(map(len, sets)), _VALUES_AT_ONCE // max(values, 1)
        self.copies = max(min(room), 1)

    def strongest(self, candidates: Candidates) -> list[tuple[int, float]]:
        """Return the candidates that move the prediction most, and the output without each.

        Of too many to try one by one, groups are tried, and those that move it most are split.
        """
        subject, trials = self.near.subject, min(max(self.copies, _FEWEST_TRIALS), _MOST_TRIALS)
        plain = subject.strength(self.near.predicted, self.answer)
        ends, found = np.cumsum(candidates.batches), []
        pending = [each for each in np.split(np.arange(ends[-1]), ends[:-1]) if len(each)]
        while pending:
            groups = [
                group
                for each in pending
                for group in np.array_split(each, min(trials // len(pending), len(each)))
            ]
            predicted = self._without(candidates, groups)
            moves = np.abs(subject.strength(predicted, self.answer) - plain)
            outputs = subject.output(predicted, self.answer)
            order = [n for n in np.argsort(-moves, kind="stable") if moves[n] > _NEGLIGIBLE]
            found += [
                (-moves[n], int(groups[n][0]), outputs[n]) for n in order if len(groups[n]) == 1
            ]
            pending = [groups[n] for n in order if len(groups[n]) > 1][:_PURSUED]
        found.sort()
        return [(n, float(output)) for fall, n, output in found if fall <= _MINOR * found[0][0]]

    def _without(self, candidates: Candidates, groups: Sequence[Index]) -> NDArray[np.float32]:
        """Return a prediction for each group, from many copies of the neighbourhood at a time."""
        found: list[NDArray[np.float32]] = []
        while batch := groups[len(found) :][: self.copies]:
            together = self._predict(candidates, batch)
            if len(batch) > 1:
                # A model that lets unlinked nodes affect each other must see one copy at a time.
                moved = np.abs(together - self.near.predicted).sum(axis=1).argmax()
                alone = self._predict(candidates, [batch[moved]])
                if not np.allclose(alone, together[moved], rtol=1e-3, atol=1e-5):
                    self.copies = 1
                    continue
            found += [*together]
        return np.array(found)

    def _predict(self, candidates: Candidates, groups: Sequence[Index]) -> NDArray[np.float32]:
        graph, subject = self.near.graph, self.near.subject
        kept = np.ones((len(groups), sum(candidates.batches) + 1), bool)  # The last is for −1.
        for number, group in enumerate(groups):
            kept[number, group] = False
        union, name = _copies(graph, len(groups)), subject.target.set
        for each, owners in candidates.columns.items():
            own, cells = union.sets[each], candidates.cells.get(each, {}).items()
            blanked = {key: own.columns[key].only(kept[:, of].ravel()) for key, of in cells}
            features = _masked(own.features, kept[:, owners])
            union = union.update(each, features=features, columns={**own.columns, **blanked})
        keep = {n: np.ones(len(nodes), bool) for n, nodes in union.nodes.items()}
        keep |= {n: kept[:, owners].ravel() for n, owners in candidates.nodes.items()}
        places = np.cumsum(kept_rows(union, keep, name)) - 1
        rows = places[subject.row + len(graph.sets[name]) * np.arange(len(groups))]
        predicted = self.model.predict_graph(subgraph(union, keep))[subject.target.key]
        return np.take(predicted, rows, axis=0)


def _copies(graph: Graph, count: int) -> Graph:
    """Return unlinked copies of a graph, one after another."""

    def tiled(rows: Any) -> Index:
        return np.tile(np.arange(len(rows)), count)

    def shifted(ends: Index, name: str) -> Index:
        return (ends + len(graph.nodes[name]) * np.arange(count)[:, None]).ravel()

    nodes = {name: n.take(tiled(n), ids=n.ids[tiled(n)]) for name, n in graph.nodes.items()}
    edges = {
        name: e.take(
            tiled(e),
            senders=shifted(e.senders, e.source),
            receivers=shifted(e.receivers, e.target),
            listed=None,
        )
        for name, e in graph.edges.items()
    }
    return Graph(nodes, edges)


def _masked(features: Matrix, kept: NDArray[np.bool_]) -> Matrix:
    """Zero columns, copy by copy. An encoded zero is a mean, no count, or no known class."""
    size = features.shape[0] // len(kept)
    if not sparse.issparse(features):
        return features * np.repeat(kept, size, axis=0)
    entries = features.tocoo()
    values = entries.data * kept[entries.row // max(size, 1), entries.col]
    return sparse.csr_array((values, entries.coords), features.shape)
