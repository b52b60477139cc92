"""Batches of a large graph: some rows of each target, and a sample of the nodes around them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from keras import ops
from numpy.typing import NDArray

from ruleweave import Graph
from ruleweave.graph.predictions import Predictions
from ruleweave_keras.compiling import compiled_by_shape
from ruleweave_keras.defaults import SAMPLED_ROWS
from ruleweave_keras.heads import ENDS, subject_rows
from ruleweave_keras.predictor import Predictor
from ruleweave_keras.sampled.blocks import Blocks, Stage
from ruleweave_keras.sampled.prefetching import prefetched
from ruleweave_keras.sampled.room import Room, exact, measured
from ruleweave_keras.stepping import Stream
from ruleweave_keras.tensors import Tensor

Rows = Mapping[str, NDArray[np.int64]]
"""Some rows of each target, by its key."""


@dataclass(frozen=True)
class Epochs(Stream):
    """`draw(rng)` gives one epoch's function from place to batch, which is called ahead of time."""

    def epoch(self, rng: np.random.Generator, places: range) -> Iterator[Any]:
        return prefetched(self.draw(rng), places)


@dataclass(frozen=True)
class Batcher:
    """Makes the inputs of a model's `stages` for any rows of a graph, and runs them."""

    model: Predictor
    graph: Graph
    stages: Sequence[Stage]
    fanout: Sequence[int]

    def __post_init__(self) -> None:
        Blocks.of(self.graph, self.model.schema)  # Before any thread asks.

    @property
    def _together(self) -> bool:
        """Drawn relation by relation, a mean or softmax over all would overweigh the rare ones."""
        passing = [stage for stage in self.stages if stage.hops]
        return not (all(s.scaled for s in passing) or any(s.relational for s in passing))

    def inputs(self, rows: Rows, rng: np.random.Generator, room: Room) -> dict[str, Any]:
        blocks, targets = Blocks.of(self.graph, self.model.schema), self.model.schema.targets
        found = [subject_rows(self.graph, t.set, rows[t.key], blocks.places) for t in targets]
        given = np.concatenate([nodes for nodes, _ in found])
        sample = blocks.sampler.sample(given, self.fanout, rng, self._together)
        seeds = np.split(sample.seeds, np.cumsum([len(nodes) for nodes, _ in found]))
        subjects = [
            {name: own[values] if name in ENDS else values for name, values in subject.items()}
            for own, (_, subject) in zip(seeds, found, strict=False)
        ]
        most = max(self.fanout, default=0) * len(blocks.sampler.flows)
        return blocks.inputs(sample, self.stages, room, most=most) | {"subjects": subjects}

    def logits(self, inputs: Mapping[str, Any], training: bool = False) -> dict[str, Tensor]:
        """Return the raw outputs for those rows. Each stage passes on only what the next reads."""
        states = inputs["features"]
        for number, (stage, block) in enumerate(zip(self.stages, inputs["blocks"], strict=True)):
            read = states[: ops.shape(block["degrees"])[0]] if number else states
            states = stage.call(read, block, training)
        return {
            target.key: self.model.read_out(number, states, inputs["subjects"][number])
            for number, target in enumerate(self.model.schema.targets)
        }

    def predictor(self, rows: Rows, size: int) -> Callable[[], Predictions]:
        """Return a way to predict some rows, always from one sample. The others are left at 0."""
        most = max(map(len, rows.values()))
        steps = -(-most // max(size, SAMPLED_ROWS))
        mixed = {key: np.random.default_rng(0).permutation(own) for key, own in rows.items()}
        share, model = shares(mixed, most, steps), self.model

        def inputs(place: int, room: Room) -> dict[str, Any]:
            return self.inputs(share(place), np.random.default_rng(place), room)

        room = measured(inputs) if steps > 1 else exact
        step = compiled_by_shape(lambda batch: model.activate(self.logits(batch)), [model])

        def predict() -> Predictions:
            sets, targets = self.graph.sets, model.schema.targets
            found = {t.key: np.zeros((len(sets[t.set]), t.width), np.float32) for t in targets}
            for place, batch in enumerate(prefetched(lambda n: inputs(n, room), range(steps))):
                for key, predicted in step(batch).items():
                    found[key][share(place)[key]] = predicted
            return found

        return predict


def shares(rows: Rows, most: int, steps: int) -> Callable[[int], Rows]:
    """Deal `most` rows of each target over some steps, evenly. Those that run out start again."""
    size = -(-most // steps)

    def share(place: int) -> Rows:
        counts = {key: min(size, len(own)) for key, own in rows.items()}
        return {
            key: rows[key].take(place * n + np.arange(n), mode="wrap") for key, n in counts.items()
        }

    return share
