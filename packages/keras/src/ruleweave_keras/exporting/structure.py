"""`graph_tensors` and `subject` in TensorFlow, from senders and receivers as a user has them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from ruleweave import Schema
from ruleweave_keras import tiles
from ruleweave_keras.exporting.cells import Table, Tables
from ruleweave_keras.exporting.features import Blocks, dense_diagonal, encoded, standard
from ruleweave_keras.exporting.history import recalled
from ruleweave_keras.tensors import Tensor

_HEAVIEST = 1e30
_NONE = np.zeros(0, np.int32)
NO_TILES = tiles.both_ways(_NONE, _NONE, (0, 0))
"""Tiles serve only where sizes are known."""


class Links(NamedTuple):
    """Some edges, with their ends as places on the node axis."""

    senders: Tensor
    receivers: Tensor
    features: Tensor
    weights: Tensor
    times: Tensor

    def take(self, rows: Tensor) -> "Links":
        return Links(*(tf.gather(each, rows) for each in self))

    def reversed(self) -> "Links":
        return self._replace(senders=self.receivers, receivers=self.senders)


class Structure:
    """Lays the node sets of some tables along one axis, and reads the edge sets between them."""

    def __init__(self, tables: Tables, schema: Schema) -> None:
        self.tables = tables
        nodes = [table for table in tables.values() if not table.schema.ends]
        self.times = tf.concat([*map(_times, nodes)], axis=0)
        self.count, self.places = 0, {}
        for table in nodes:
            self.places[table.name] = self.count + tf.range(table.count)
            self.count += table.count
        self.listed = {
            name: self._links(tables[name]) for name in tables if name not in self.places
        }
        self.pools = [links for name, links in self.listed.items() if schema.sets[name].pool]
        self.wholes = [*filter(schema.is_whole, self.places)]
        self.whole_nodes = _joined(self.places[name] for name in self.wholes)

    def tensors(self) -> dict[str, Tensor]:
        """Return what `graph_tensors` does, but for `negative`, which no trace can know."""
        flows = [*self._flows()]
        senders, receivers = _joined(f.senders for f in flows), _joined(f.receivers for f in flows)
        order = tf.argsort(receivers, stable=True)
        loops = tf.math.unsorted_segment_sum(
            tf.cast(senders == receivers, tf.int32), receivers, self.count
        )
        by_edge = {
            "senders": senders,
            "receivers": receivers,
            "weights": tf.concat([tf.zeros(0), *(flow.weights for flow in flows)], axis=0),
            "relation": _numbered(flow.senders for flow in flows),
            "edge_features": dense_diagonal([[flow.features] for flow in flows]),
        }
        wholes = _joined(pool.receivers for pool in self.pools)
        return {
            "node_set": _numbered(self.places.values()),
            **{key: tf.gather(values, order) for key, values in by_edge.items()},
            "loops": tf.cast(tf.where(loops == 0)[:, 0], tf.int32),
            "relations": tf.zeros((0, len(flows))),
            "whole_nodes": self.whole_nodes,
            "parts": _joined(pool.senders for pool in self.pools),
            "wholes": tf.searchsorted(self.whole_nodes, wholes),
            **{key: tf.constant(value) for key, value in NO_TILES.items()},
        }

    def subject(self, name: str) -> dict[str, Tensor]:
        """Return where a target's rows lie. Those of a symmetric set are the listed ones."""
        if links := self.listed.get(name):
            return {key: getattr(links, key) for key in ("senders", "receivers", "features")}
        nodes = self.places[name]
        if name not in self.wholes:
            return {"nodes": nodes}
        return {"nodes": nodes, "wholes": tf.searchsorted(self.whole_nodes, nodes)}

    def history(self, table: Table) -> Blocks:
        """Return the block that ends a set's features, if its rows recall earlier ones."""
        if not (history := table.schema.encoding.history):
            return []
        inputs, parts = dense_diagonal([encoded(table, history.inputs)]), []
        for link in history.links:
            ends = self._ends(edges := self.tables[link.edges])
            when = tf.maximum(_times(edges), tf.reduce_max(tf.gather(self.times, ends), axis=0))
            nodes, others = ends if link.end == "source" else ends[::-1]
            rows, own = tf.range(edges.count), when
            if edges is not table:
                rows, own = tf.searchsorted(self.places[table.name], others), _times(table)
            parts.append(recalled(link, nodes, rows, when, own, inputs))
        block = tf.cast(tf.concat(parts, axis=1), tf.float64)
        return [standard(block, history.scaling) * table.schema.encoding.gain]

    def _ends(self, table: Table) -> list[Tensor]:
        ends = []
        for part, nodes in zip(("senders", "receivers"), table.schema.ends or (), strict=True):
            rows = table.rows(part, "int64", f"rows of {nodes!r}, from 0")
            inside = (rows >= 0) & (rows < tf.cast(self.tables[nodes].count, tf.int64))
            rows = table.checked(rows, inside, f"one of the {part} is no row of {nodes!r}")
            ends.append(tf.gather(self.places[nodes], rows))
        return ends

    def _links(self, table: Table) -> Links:
        ends, weights = self._ends(table), tf.ones(table.count)
        if key := table.schema.weight:
            given = table.numbers(key, "number")
            fine = tf.abs(given) <= _HEAVIEST
            weights = table.checked(given, fine, f"the weight {key!r} is blank or too large")
        features = dense_diagonal([encoded(table) + self.history(table)])
        return Links(ends[0], ends[1], features, tf.cast(weights, tf.float32), _times(table))

    def _flows(self) -> Iterator[Links]:
        for name, links in self.listed.items():
            own = self.tables[name].schema
            links = _symmetric(links, self.count) if own.symmetric else links
            directions = zip((links, links.reversed()), own.ends or (), strict=True)
            for flow, source in [*directions][: own.messages * (1 + own.reverse)]:
                if own.time or self.tables[source].schema.time:
                    sent = tf.maximum(tf.gather(self.times, flow.senders), flow.times)
                    flow = flow.take(tf.where(sent <= tf.gather(self.times, flow.receivers))[:, 0])
                yield flow


def _times(table: Table) -> Tensor:
    if not (key := table.schema.time):
        return tf.fill([table.count], np.float64("-inf"))
    held = table.schema.columns.get(key)
    times = table.numbers(key, "date" if held and held.kind == "date" else "number")
    return table.checked(times, ~tf.math.is_nan(times), f"the time {key!r} is blank")


def _symmetric(links: Links, nodes: Tensor) -> Links:
    """Append the reverse of each edge whose reverse is not listed."""
    senders, receivers, nodes = (tf.cast(each, tf.int64) for each in (*links[:2], nodes))
    pairs = tf.concat([senders * nodes + receivers, receivers * nodes + senders], axis=0)
    # Pairs are numbered as they first occur, so the listed ones have the lowest numbers.
    listed, reverses = tf.split(tf.unique(pairs).idx, 2)
    lone = links.take(tf.where(reverses > tf.reduce_max(listed))[:, 0]).reversed()
    return Links(*(tf.concat(each, axis=0) for each in zip(links, lone, strict=True)))


def _joined(parts: Iterable[Tensor]) -> Tensor:
    return tf.concat([tf.zeros(0, tf.int32), *parts], axis=0)


def _numbered(parts: Iterable[Tensor]) -> Tensor:
    """Return, for each item of some parts, the number of its part."""
    return _joined(tf.fill(tf.shape(part), number) for number, part in enumerate(parts))
