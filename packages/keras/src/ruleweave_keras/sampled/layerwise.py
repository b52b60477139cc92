"""Exact predictions for a large graph: each stage in turn, on a run of nodes at a time."""

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from ruleweave import Graph
from ruleweave.graph.mapping import release, spans, stacked
from ruleweave.graph.predictions import Predictions
from ruleweave_keras.heads import subject_rows
from ruleweave_keras.predictor import Predictor
from ruleweave_keras.sampled.blocks import Blocks, Stage
from ruleweave_keras.sampled.prefetching import prefetched
from ruleweave_keras.sampled.probing import stages_of
from ruleweave_keras.sampled.room import doubling

RUN, _WIDE = 2**16, 256
"""About how many nodes and messages are taken at once, unless their states are wider."""
FEWEST_COMPILED = 32
"""Fewer runs do not repay compiling."""


class Layerwise:
    """Predicts with one model. What it finds out and compiles serves every later graph."""

    def __init__(self, model: Predictor) -> None:
        self.model = model
        self._stages: dict[bool, list[Stage] | None] = {}
        self._compiled: dict[Stage, Callable[[Any], Any]] = {}

    def __call__(self, graph: Graph) -> Predictions | None:
        """Return what the model gives on the whole graph, from every message, if it has stages."""
        model, example = self.model, self.model.example(graph)
        if (is_sparse := isinstance(example["features"], Mapping)) not in self._stages:
            self._stages[is_sparse] = stages_of(model.network, example)
        if not (stages := self._stages[is_sparse]):
            return None
        blocks, states = Blocks.of(graph, model.schema), None
        width = 0 if is_sparse else example["features"].shape[1]
        for stage in stages:
            size = RUN // doubling("", max(width, stage.width) // _WIDE)
            shape = len(blocks.sampler.counts), (width := stage.width)
            states = stacked(self._outputs(stage, blocks, states, size), shape)
            for nodes in graph.nodes.values():
                release(nodes.features)
        assert states is not None
        return {
            target.key: np.concatenate([*_read_out(model, number, graph, blocks, states)])
            for number, target in enumerate(model.schema.targets)
        }

    def _outputs(self, stage: Stage, blocks: Blocks, states: Any, size: int) -> Iterator[Any]:
        def inputs(run: tuple[int, int]) -> dict[str, Any]:
            sample = blocks.sampler.sample(np.arange(*run), [None] * stage.hops)
            return blocks.inputs(sample, [stage], doubling, states)

        runs = _runs(blocks.sampler.counts, stage.hops, size)
        step = self._step(stage, len(runs))
        for (start, stop), batch in zip(runs, prefetched(inputs, runs), strict=True):
            yield ops.convert_to_numpy(step(batch))[: stop - start]

    def _step(self, stage: Stage, runs: int) -> Callable[[Any], Any]:
        def call(batch: Mapping[str, Any]) -> Any:
            return stage.call(batch["features"], batch["blocks"][0], False)

        if runs < FEWEST_COMPILED or keras.config.backend() != "tensorflow":
            return call
        from ruleweave_keras.compiling import compiled_by_shape

        return self._compiled.setdefault(stage, compiled_by_shape(call, [self.model]))


def _runs(counts: NDArray[np.int64], hops: int, size: int) -> list[tuple[int, int]]:
    """Cut the nodes into runs that just fit a size, but for those with a hub."""
    costs = np.cumsum(1 + (counts * max(counts.mean(), 1) ** (hops - 1) if hops else 0 * counts))
    cuts = [0]
    while (start := cuts[-1]) < len(counts):
        spent = costs[start - 1] if start else 0
        cuts.append(max(int(np.searchsorted(costs, spent + size)), start + 1))
    return [*pairwise(cuts)]


def _read_out(
    model: Predictor, number: int, graph: Graph, blocks: Blocks, states: NDArray[Any]
) -> Iterator[NDArray[Any]]:
    target = model.schema.targets[number]
    count = len(graph.sets[target.set])
    for span in spans(count, states.shape[1]):
        rows = np.arange(*span.indices(count))
        nodes, subject = subject_rows(graph, target.set, rows, blocks.places)
        own, subject = keras.tree.map_structure(ops.convert_to_tensor, [states[nodes], subject])
        logits = model.read_out(number, own, subject)
        yield ops.convert_to_numpy(model.activate({target.key: logits})[target.key])
