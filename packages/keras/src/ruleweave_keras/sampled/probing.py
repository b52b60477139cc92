"""Finding how a network can be sampled, by trying its parts on a small graph.

A layer declares nothing. It is given blocks of more and more hops, until it gives from a block
what it gives from the whole graph.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from math import sqrt
from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray
from scipy import sparse

from ruleweave import Column, EdgeSet, Graph, NodeSet
from ruleweave_keras.layer import leading_shape
from ruleweave_keras.network import Network
from ruleweave_keras.primitives import is_block
from ruleweave_keras.sampled.blocks import Blocks, Stage
from ruleweave_keras.sampled.room import exact
from ruleweave_keras.tensors import graph_tensors, node_features

MOST_HOPS = 3
_NODES, _SEEDS, _REPEATS, _DRAWN = 48, np.arange(9, 33), 64, 16
_TOLERANCE, _BIASED = 3e-5, 0.5


def stages_of(network: keras.layers.Layer, example: Mapping[str, Any]) -> list[Stage] | None:
    """Return a built network's stages, or `None` if no few hops decide a node's output.

    `example` is the inputs for any graph of the right kind, however small.
    """
    if not all(getattr(layer, "local", True) for layer in network._flatten_layers()):
        return None
    shapes = keras.tree.map_structure(np.shape, example)
    probe = _Probe(
        leading_shape(shapes["features"])[1],
        isinstance(example["features"], Mapping),
        shapes["graph"],
    )

    def whole(states: Any, graph: Any, training: bool) -> Any:
        return network(states, graph, training=training)

    with _generic_weights(network):
        if isinstance(network, Network) and (found := probe.stages(network.rounds(), whole)):
            return found
        return probe.stages([whole], whole)


class _Probe:
    """A ring in which each node hears the next, and perhaps the one after it, and itself."""

    def __init__(self, width: int, is_sparse: bool, shapes: Mapping[str, Any]) -> None:
        self.rng, self.shapes = np.random.default_rng(0), shapes
        self.features = self.rng.standard_normal(
            (_NODES, min(width, 4096 if is_sparse else width)), np.float32
        )
        if is_sparse:
            self.features = sparse.csr_array(np.maximum(self.features, 0))
            self.features.resize(_NODES, width)
        ring = np.arange(_NODES)
        receivers = np.concatenate([ring, ring[::2], ring[::3]])
        senders = np.concatenate([ring + 1, ring[::2] + 2, ring[::3]]) % _NODES
        self.plain = self._graph(senders, receivers, 1)
        self.repeated = self._graph((ring + 1) % _NODES, ring, _REPEATS)

    def stages(
        self, calls: Sequence[Callable[..., Any]], whole: Callable[..., Any]
    ) -> list[Stage] | None:
        """Return the calls as stages, unless one reaches too far or they are not the `whole`."""
        chained, states, found = self.features, self.features, []
        for call in calls:
            output = self._on_whole(call, states, self.plain)
            if not (stage := self._stage(call, states, output)):
                return None
            found.append(stage)
            chained = output if states is chained else self._on_whole(call, chained, self.plain)
            # Each gets new states: after a ReLU, the last one's might be all zeros.
            states = self.rng.standard_normal(output.shape, np.float32)
        wanted = self._on_whole(whole, self.features, self.plain)
        return found if _error(chained, wanted) < _TOLERANCE else None

    def _stage(self, call: Callable[..., Any], states: Any, output: NDArray[Any]) -> Stage | None:
        ways = [(0, False), (1, True), *((hops, False) for hops in range(1, MOST_HOPS + 1))]
        for stage in (Stage(call, *way, width=output.shape[1]) for way in ways):
            # A layer that cannot take fewer receivers than senders may fail in any way.
            with suppress(Exception):
                if _error(self._on_block(stage, states, self.plain), output[_SEEDS]) < _TOLERANCE:
                    break
        else:
            return None
        if not stage.hops:
            return stage
        return self._scaled(stage, states)._replace(relational=self._tells(call, states, output))

    def _tells(self, call: Callable[..., Any], states: Any, output: NDArray[Any]) -> bool:
        """Tell whether the output changes when the edges are dealt among the relations."""
        if (count := self.shapes["relations"][1]) < 2:
            return False
        dealt = self.rng.integers(count, size=len(self.plain.edges["edge"]), dtype=np.int32)
        return _error(self._on_whole(call, states, self.plain, relation=dealt), output) > _TOLERANCE

    def _scaled(self, stage: Stage, states: Any) -> Stage:
        """Where a node's edges are all alike, a few must give what all do. A sum needs scaling."""
        wanted = self._on_whole(stage.call, states, self.repeated)[_SEEDS]
        ways = stage, stage._replace(scaled=True)
        errors = [
            _error(self._on_block(way, states, self.repeated, _DRAWN), wanted) for way in ways
        ]
        return ways[np.argmin(errors)]._replace(biased=min(errors) > _BIASED)

    def _on_whole(
        self, call: Callable[..., Any], states: Any, graph: Graph, **changes: NDArray[Any]
    ) -> NDArray[Any]:
        features = node_features(graph.update("node", features=states))
        return self._run(call, features, graph_tensors(graph) | changes, graph)

    def _on_block(
        self, stage: Stage, states: Any, graph: Graph, fanout: int | None = None
    ) -> NDArray[Any]:
        blocks = Blocks(graph)
        sample = blocks.sampler.sample(_SEEDS, [fanout] * stage.hops, 0)
        inputs = blocks.inputs(sample, [stage], exact, states)
        output = self._run(stage.call, inputs["features"], inputs["blocks"][0], graph)
        return output[: len(_SEEDS)]

    def _run(
        self, call: Callable[..., Any], states: Any, arrays: Mapping[str, Any], graph: Graph
    ) -> NDArray[Any]:
        arrays = {**arrays, "relations": np.zeros(self.shapes["relations"], np.float32)}
        if graph is self.repeated:  # Among fewer edges, an added loop would draw more attention.
            arrays["loops"] = arrays["loops"][:0]
            arrays |= {"looped_degrees": arrays["degrees"]} if is_block(arrays) else {}
        tensors = keras.tree.map_structure(ops.convert_to_tensor, [states, arrays])
        return np.asarray(ops.convert_to_numpy(call(*tensors, False)), np.float32)

    def _graph(self, senders: NDArray[Any], receivers: NDArray[Any], repeats: int) -> Graph:
        weights = self.rng.uniform(0.5, 1.5, len(senders)) / repeats
        features = self.rng.standard_normal((len(senders), self.shapes["edge_features"][1]))
        senders, receivers, weights, features = (
            np.repeat(each, repeats, 0) for each in (senders, receivers, weights, features)
        )
        columns = {"weight": Column("number", weights)}
        edges = EdgeSet(
            "node", "node", senders, receivers, columns=columns, weight="weight", features=features
        )
        return Graph({"node": NodeSet(np.arange(_NODES))}, {"edge": edges})


def _generic_weights(network: keras.layers.Layer) -> keras.StatelessScope:
    """Stand fixed weights in for the network's, whose zeros could hide a path that training opens.

    So one kind of network has the same stages whatever its seed, and before and after training.
    """
    rng = np.random.default_rng(0)

    def drawn(shape: tuple[int, ...]) -> NDArray[Any]:
        if len(shape) < 2:
            return rng.uniform(0.1, 0.3, shape)
        return rng.standard_normal(shape, np.float32) / sqrt(max(*shape, 1))

    return keras.StatelessScope([(w, drawn(tuple(w.shape))) for w in network.trainable_weights])


def _error(found: NDArray[Any], wanted: NDArray[Any]) -> float:
    return float(np.abs(found - wanted).max() / (np.abs(wanted).max() or 1))
