"""Neighbour sampling (Hamilton et al., 2017): a few messages into some nodes, hop by hop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ruleweave.errors import UserError
from ruleweave.graph.graph import Graph
from ruleweave.graph.roles import Flow, flows
from ruleweave.graph.transforms import node_rows

Places = NDArray[np.int32]


@dataclass(frozen=True)
class Sample:
    """The nodes and messages around some seeds, the nearest first.

    Attributes:
        nodes: Each node once. The first `node_counts[h]` are within h hops of a seed.
        seeds: The place in `nodes` of each seed, as they were given.
        senders: With `receivers`, the places in `nodes` of each message's ends. The first
            `edge_counts[h]` messages are those of the first h hops.
        repeats: How many messages each stands for. Weighted by it, a sum is right on average.
        messages: The sampler's own number for each.
    """

    nodes: Places
    seeds: Places
    senders: Places
    receivers: Places
    repeats: NDArray[np.float32]
    messages: NDArray[np.int64]
    node_counts: tuple[int, ...]
    edge_counts: tuple[int, ...]


class Sampler:
    """A graph's messages, filed by receiver. Node sets are numbered one after another.

    A relation is one direction of an edge set. Messages that `time` forbids are never drawn.

    Attributes:
        counts: How many messages each node receives.
    """

    def __init__(self, graph: Graph) -> None:
        self.flows, self._places = [*flows(graph)], node_rows(graph)
        self.counts = self._received(lambda flow: None).astype(np.int64)
        self._starts = np.append(0, np.cumsum(self.counts))
        self._senders = self._filed(lambda _, flow: self._places[flow.source][flow.senders])
        self._relation = np.zeros(0, np.int32)
        if len(self.flows) > 1:
            self._relation = self._filed(lambda n, flow: np.full(len(flow.senders), n, np.int32))
        self._weighted = any(graph.edges[flow.name].weight for flow in self.flows)

    def sample(
        self,
        seeds: ArrayLike,
        fanout: Sequence[int | None],
        rng: Any = None,
        together: bool = False,
    ) -> Sample:
        """Draw `fanout[h]` messages of each relation, or all if `None`, for each node of hop h.

        `rng` is a NumPy generator or a seed. Several threads may sample at once. If `together`, a
        node draws as many, but from all its messages alike, so that their mean is right on average.
        """
        given, rng = np.asarray(seeds), np.random.default_rng(rng)
        whole = given.ndim == 1 and given.dtype.kind in "iu"
        if given.size and not (whole and 0 <= given.min() <= given.max() < len(self.counts)):
            raise UserError(f"seeds are a list of nodes, from 0 to {len(self.counts) - 1:,}.")
        if any(each is not None and each < 1 for each in fanout):
            raise UserError(f"a fan-out is 1 or more, or None for all, and {[*fanout]} is given.")
        places, nodes = pd.factorize(given.astype(np.int32))
        node_counts, edge_counts = [0, len(nodes)], [0]
        hops = [(nodes[:0], nodes[:0], np.zeros(0, np.float32), places[:0])]
        for most in fanout:
            messages, owners, repeats = self._draw(nodes[node_counts[-2] :], most, together, rng)
            senders, nodes = pd.factorize(np.append(nodes, self._senders[messages]))
            senders = senders[node_counts[-1] :].astype(np.int32)
            hops.append((senders, owners + node_counts[-2], repeats, messages))
            node_counts.append(len(nodes))
            edge_counts.append(edge_counts[-1] + len(messages))
        senders, receivers, repeats, messages = map(np.concatenate, zip(*hops, strict=True))
        counts = tuple(node_counts[1:]), tuple(edge_counts)
        return Sample(
            nodes, places.astype(np.int32), senders, receivers, repeats, messages, *counts
        )

    def relations(self, messages: NDArray[np.int64]) -> Places:
        """Return the relation of each message, as its place in `flows`."""
        return self._relation[messages] if len(self._relation) else np.zeros_like(messages, "i4")

    def rows(self, messages: NDArray[np.int64]) -> Places:
        """Return the row of each message in its edge set."""
        return self._rows[messages]

    def weights(self, messages: NDArray[np.int64]) -> NDArray[np.float32]:
        return self._weights[messages] if self._weighted else np.ones(len(messages), np.float32)

    @cached_property
    def degrees(self) -> NDArray[np.float32]:
        """The sum of the weights that each node receives."""
        sums = self._received(lambda flow: flow.weights) if self._weighted else self.counts
        return sums.astype(np.float32)

    @cached_property
    def unlooped(self) -> NDArray[np.bool_]:
        """Marks the nodes that send themselves no message."""
        found = np.ones(len(self.counts), bool)
        for flow in (each for each in self.flows if each.source == each.target):
            found[self._places[flow.source][flow.senders[flow.senders == flow.receivers]]] = False
        return found

    @cached_property
    def _rows(self) -> Places:
        def rows(_: int, flow: Flow) -> Places:
            every = isinstance(flow.rows, slice)
            return np.asarray(np.arange(len(flow.senders)) if every else flow.rows, np.int32)

        return self._filed(rows)

    @cached_property
    def _weights(self) -> NDArray[np.float32]:
        filed = self._filed(lambda _, flow: flow.weights.astype(np.float32).view(np.int32))
        return filed.view(np.float32)

    def _draw(
        self, nodes: Places, most: int | None, together: bool, rng: np.random.Generator
    ) -> tuple[Any, ...]:
        from ruleweave.graph.choosing import choose

        counts = self.counts[nodes]
        limit = min(most or np.inf, counts.max(initial=1))
        room = int(np.minimum(counts, limit * len(self.flows)).sum())
        found = np.empty(room, np.int64), np.empty(room, np.int32), np.empty(room, np.float32)
        draws = rng.random(room if most else 0)
        count = choose(nodes, self._starts, self._relation, int(limit), together, draws, *found)
        return tuple(each[:count] for each in found)

    def _received(self, weights: Callable[[Flow], Any]) -> NDArray[np.float64]:
        totals = np.zeros(sum(map(len, self._places.values())))
        for flow in self.flows:
            own = self._places[flow.target]
            totals[own] += np.bincount(flow.receivers, weights(flow), len(own))
        return totals

    def _filed(self, values: Callable[[int, Flow], Places]) -> Places:
        """Return a value for each message, in the order of receivers and then of relations."""
        from ruleweave.graph.choosing import file_by_receiver  # Only a sampler waits for numba.

        ends, filed = self._starts[:-1].copy(), np.empty(self._starts[-1], np.int32)
        for number, flow in enumerate(self.flows):
            if len(flow.receivers):
                first = self._places[flow.target][0]
                file_by_receiver(flow.receivers, values(number, flow), ends[first:], filed)
        return filed
