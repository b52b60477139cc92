"""A network, and the rules of the problem that it solves."""

from functools import lru_cache, partial
from inspect import getfullargspec
from typing import Any, ClassVar, NamedTuple

import keras
import numpy as np
from keras import ops

from ruleweave import UserError
from ruleweave_keras import Tensor
from ruleweave_pointer.layers.attention import NEVER
from ruleweave_pointer.layers.decoder import Decoder, Memory
from ruleweave_pointer.layers.encoders import AttentionEncoder
from ruleweave_pointer.policy.batches import Batch, as_batch, real_items
from ruleweave_pointer.policy.decoding import Decoded, Method
from ruleweave_pointer.policy.prefix import END, Prefix
from ruleweave_pointer.policy.rules import Rules
from ruleweave_pointer.policy.search import Search, Way, search


class Encoded(NamedTuple):
    """A batch, and what the network makes of it before any choice."""

    items: Tensor
    valid: Tensor
    memory: Memory


@keras.saving.register_keras_serializable("ruleweave")
class Policy(Rules, keras.Model):
    """A distribution over sequences of positions in the input. As it is, over their orders.

    A subclass states another problem with `allowed`, `may_end` and `steps`, and may help the
    network with `context` and `hints`. These use `keras.ops`.

    Args:
        encoder: By default an `AttentionEncoder`.
        decoder: By default a `Decoder`.
        ranges: For each feature, the lowest value and the width that the encoder sees as 0 to 1.
            By default `trainer` takes them from its first batch, if the class `adapts`.
    """

    adapts: ClassVar[bool] = True

    def __init__(
        self, encoder: Any = None, decoder: Any = None, ranges: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.encoder, self.decoder = encoder or AttentionEncoder(), decoder or Decoder()
        self.ranges = ranges
        self.searches = lru_cache(16)(partial(Search, self))

    def decode(
        self,
        instances: Any,
        method: Method = "greedy",
        rows: int = 1,
        *,
        starts: bool = False,
        seed: int = 0,
    ) -> Decoded:
        """Return `rows` sequences for each instance.

        Each new shape is traced once. Set `policy.jit_compile = True` to have XLA compile it as
        well, which takes seconds and repays them over many batches.

        Args:
            instances: An array [batch, items, features], a list of instances, or a batch.
            method: `greedy` takes the likeliest item at each step, and `sample` draws it. `beam`
                keeps the `rows` likeliest prefixes, and gives the likeliest first.
            rows: How many samples, beams or starts.
            starts: Whether row r is made to begin at the r-th item that is allowed.
            seed: The seed of `sample`.
        """
        batch = {key: value for key, value in as_batch(instances).items() if key != "labels"}
        return search(self, batch, Way(method, rows, starts), seed)

    def build(self, batch_shape: Any) -> None:
        """Make the weights, given `{"items": (batch, items, features)}`."""
        _, size, self.features = batch_shape["items"]
        if self.decoder.built:  # Loading builds the parts first.
            return
        items, valid = ops.zeros((1, size, self.features)), ops.ones((1, size), "bool")
        prefix = Prefix.empty(items, valid, 1, self.steps(size))
        extras = self.context(prefix), self.hints(prefix)
        shapes = (None if each is None else tuple(each.shape) for each in extras)
        # Only the shape is wanted, and JAX would compile each operation for these sizes.
        states = self.encoder(
            *(keras.KerasTensor(each.shape, each.dtype) for each in (items, valid))
        )
        self.decoder.build(tuple(states.shape), *shapes)

    def call(self, batch: Batch) -> Tensor:
        """Return the log-probability of each of the `labels`, given those before it."""
        labels = ops.cast(batch["labels"], "int32")
        if len(labels.shape) == 3:
            return self.log_likelihoods(self.encode(batch), labels)
        return self.log_likelihoods(self.encode(batch), labels[:, None])[:, 0]

    def encode(self, batch: Batch) -> Encoded:
        items, valid = real_items(batch)
        if (given := items.shape[-1]) != self.features:
            raise UserError(
                f"this policy was built for items of {self.features} features, not {given}."
            )
        shown = items
        if self.ranges is not None:
            lowest, width = np.array(self.ranges, np.float32).T
            shown = ops.where(valid[..., None], (items - lowest) / width, 0.0)
        return Encoded(items, valid, self.decoder.remember(self.encoder(shown, valid), valid))

    def log_likelihoods(self, encoded: Encoded, sequences: Tensor) -> Tensor:
        """Score every step of sequences [batch, count, steps] at once: teacher forcing."""
        prefix = Prefix.all_of(encoded.items, encoded.valid, sequences)
        recalled = 0.0
        if self.decoder.recurrent:
            latest = prefix.take(prefix.last(), encoded.memory["states"])
            runs = ops.reshape(latest, (-1, sequences.shape[2], latest.shape[2]))
            recalled = ops.reshape(self.decoder.lstm(runs), ops.shape(latest))
        scores = self.scores(encoded.memory, prefix, recalled)
        choices = ops.reshape(sequences, ops.shape(prefix.first))
        chosen = ops.concatenate([prefix.marks(choices), choices[..., None] == END], -1)
        return ops.reshape(ops.sum(ops.where(chosen, scores, 0.0), -1), ops.shape(sequences))

    def scores(self, memory: Memory, prefix: Prefix, recalled: Tensor) -> Tensor:
        """Return the log-probabilities [batch, rows, items + 1] of each item, and of the end."""
        allowed = self.options(prefix)
        query = self.decoder.query(memory, prefix, self.context(prefix)) + recalled
        scores = self.decoder.scores(memory, query, allowed, self.hints(prefix))
        possible = ops.concatenate([allowed, self.endings(prefix)[..., None]], -1)
        masked = ops.where(possible, ops.concatenate(scores, -1), NEVER)
        return ops.where(possible, ops.log_softmax(masked), NEVER)

    def get_config(self) -> dict[str, Any]:
        """Return the arguments of the constructors, from the attributes of the same names."""
        kinds = (kind for kind in type(self).__mro__ if issubclass(kind, Policy))
        specs = (getfullargspec(kind.__init__) for kind in kinds)
        keys = ["name", *(key for spec in specs for key in spec.args[1:] + spec.kwonlyargs)]
        lost = [key for key in keys if not hasattr(self, key)]
        if lost and type(self).get_config is Policy.get_config:
            raise UserError(f"to save this policy, keep its argument as `self.{lost[0]}`.")
        config = {key: getattr(self, key) for key in keys if key not in lost}
        return dict(keras.saving.serialize_keras_object(config))

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "Policy":
        return cls(**keras.saving.deserialize_keras_object(config))
