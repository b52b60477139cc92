"""Removing what training must not see: held-out labels, held-out edges, and the future."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ruleweave.errors import UserError
from ruleweave.graph.copies import copies, twins
from ruleweave.graph.graph import EdgeSet, Graph, Split
from ruleweave.graph.labels import labels_of
from ruleweave.graph.roles import times
from ruleweave.graph.schema import Schema
from ruleweave.graph.splits import unordered_pairs
from ruleweave.graph.transforms import subgraph
from ruleweave.names import name_key


def without_held_out_edges(graph: Graph, schema: Schema) -> Graph:
    """Drop the val and test edges of the `withheld` sets, and their reverses."""
    keep = {}
    for name in withheld(graph, schema):
        pairs, split = unordered_pairs(graph.edges[name]), np.asarray(graph.edges[name].split)
        keep[name] = ~np.isin(pairs, pairs[split >= Split.VAL])
    return subgraph(graph, keep)


def withheld(graph: Graph, schema: Schema) -> list[str]:
    """Return the edge sets whose split hides whole edges: those with no target and no time."""
    predicted = {target.set for target in schema.targets}
    plain = ((name, edges) for name, edges in graph.edges.items() if name not in predicted)
    return [name for name, edges in plain if edges.split is not None and not edges.time]


def past(graph: Graph) -> dict[str, NDArray[np.bool_]]:
    """Mark, in each set that has times, the rows that are no later than the last training row."""
    dated = {name: times(graph, name) for name, rows in graph.sets.items() if rows.time}
    ends = [
        moments[split == Split.TRAIN].max(initial=-np.inf)
        for name, moments in dated.items()
        if (split := graph.sets[name].split) is not None
    ]
    return {name: moments <= max(ends) for name, moments in dated.items() if ends}


def answers(graph: Graph, schema: Schema, name: str) -> set[str]:
    """Return the `name_key` of each target and `train_only` column of a set."""
    targets = (target.name for target in schema.targets if target.set == name)
    return set(map(name_key, (*targets, *graph.sets[name].train_only)))


def without_twins(graph: Graph, schema: Schema) -> Graph:
    """Drop each target and `train_only` column from the other tables that its file serves as.

    An edge's copy of its end's column stays, as `for_training` hides it with the original.
    """
    named = {(name, key) for name in graph.sets for key in answers(graph, schema, name)}
    secret = [(n, k) for n, r in graph.sets.items() for k in r.columns if (n, name_key(k)) in named]
    copied = [each for each in copies(graph) if (each.nodes, name_key(each.key)) in named]
    split = {name for name, rows in graph.sets.items() if rows.split is not None}
    for original, (name, key) in [(n, twin) for n, k in secret for twin in twins(graph, n, k)]:
        rows = graph.sets[name]
        hiders = {each.nodes for each in copied if (each.edges, each.key) == (name, key)}
        hiders |= {name} if (name, key) in secret else set()
        # `train_only` hides nothing in a set without a split.
        if key == rows.time or (hiders & split if original in split else hiders):
            continue
        if (listed := key in (rows.inputs or ())) or key == getattr(rows, "weight", None):
            option = "features" if listed else "weight"
            raise UserError(
                f"`{option}` of {name!r} lists {key!r}, which is a target or `train_only` in "
                "another set. Remove it there: a model would copy the answer."
            )
        graph = graph.update(name, columns={k: c for k, c in rows.columns.items() if k != key})
    return graph


def for_training(graph: Graph, schema: Schema) -> Graph:
    """Blank the targets and `train_only` columns outside training rows, and forget the split.

    Their copies on edges are blanked with them.
    """
    full = graph
    for copy in copies(full):
        if name_key(copy.original) in answers(full, schema, copy.nodes):
            shown = _training_rows(full, copy.nodes)[copy.ends]
            column = graph.column(copy.edges, copy.key).only(shown)
            graph = graph.with_column(copy.edges, copy.key, column)
    for name, rows in full.sets.items():
        late, predicted = set(map(name_key, rows.train_only)), {t.set for t in schema.targets}
        if rows.split is None and not late and name not in predicted:
            continue
        training = _training_rows(full, name)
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
