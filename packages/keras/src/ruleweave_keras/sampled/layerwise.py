"""Exact predictions for a large graph: each stage in turn, on a run of nodes at a time."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from ruleweave import Graph
from ruleweave.graph.mapping import spans, stacked
from ruleweave.graph.predictions import Predictions
from ruleweave_keras.heads import subject_rows
from ruleweave_keras.predictor import Predictor
from ruleweave_keras.sampled.blocks import Blocks, Stage
from ruleweave_keras.sampled.prefetching import prefetched
from ruleweave_keras.sampled.probing import stages_of
from ruleweave_keras.sampled.room import doubling

RUN = 2**16
"""About how many nodes and messages are taken at once."""
FEWEST_COMPILED = 32
"""Fewer runs do not repay compiling."""


def predict(model: Predictor, graph: Graph) -> Predictions | None:
    """Return what the model gives on the whole graph, from every message, if it has stages."""
    if not (stages := stages_of(model.network, model.example(graph))):
        return None
    blocks, states = Blocks.of(graph, model.schema), None
    for stage in stages:
        shape = len(blocks.sampler.counts), stage.width
        states = stacked(_outputs(model, stage, blocks, states), shape)
    assert states is not None
    return {
        target.key: np.concatenate([*_read_out(model, number, graph, blocks, states)])
        for number, target in enumerate(model.schema.targets)
    }


def _outputs(model: Predictor, stage: Stage, blocks: Blocks, states: Any) -> Iterator[NDArray[Any]]:
    def inputs(run: tuple[int, int]) -> dict[str, Any]:
        sample = blocks.sampler.sample(np.arange(*run), [None] * stage.hops)
        return blocks.inputs(sample, [stage], doubling, states)

    def call(batch: Mapping[str, Any]) -> Any:
        return stage.call(batch["features"], batch["blocks"][0], False)

    runs, step = _runs(blocks.sampler.counts, stage.hops), call
    if len(runs) >= FEWEST_COMPILED and keras.config.backend() == "tensorflow":
        from ruleweave_keras.compiling import compiled_by_shape

        step = compiled_by_shape(call, [model])
    for (start, stop), batch in zip(runs, prefetched(inputs, runs), strict=True):
        yield ops.convert_to_numpy(step(batch))[: stop - start]


def _runs(counts: NDArray[np.int64], hops: int) -> list[tuple[int, int]]:
    """Cut the nodes into runs that just fit `RUN`, but for those with a hub."""
    costs = np.cumsum(1 + (counts * max(counts.mean(), 1) ** (hops - 1) if hops else 0 * counts))
    cuts = [0]
    while (start := cuts[-1]) < len(counts):
        spent = costs[start - 1] if start else 0
        cuts.append(max(int(np.searchsorted(costs, spent + RUN)), start + 1))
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
