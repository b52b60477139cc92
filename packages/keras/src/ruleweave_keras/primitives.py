"""The sparse operations that every graph layer is made of. Sums are taken in float32."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from keras import ops

from ruleweave import UserError
from ruleweave_keras.tensors import GraphTensors, States, Tensor

Aggregation = Literal["sum", "mean", "max"]


class Edges(NamedTuple):
    """Weighted edges into `count` receivers: a sparse matrix, with a row for each receiver."""

    senders: Tensor
    receivers: Tensor
    weights: Tensor
    count: Tensor
    negative: bool = False


def edges(graph: GraphTensors) -> Edges:
    """Return a graph's edges as they are."""
    senders, receivers = _indices(graph["senders"]), _indices(graph["receivers"])
    weights = ops.cast(graph["weights"], "float32")
    return Edges(
        senders,
        receivers,
        weights,
        ops.shape(graph["node_set"])[0],
        bool(graph["negative"].shape[1]),
    )


def looped(graph: GraphTensors) -> Edges:
    """Return a graph's edges, and a loop of weight 1 at each node that has none."""
    own, loops = edges(graph), _indices(graph["loops"])
    return Edges(
        ops.concatenate([own.senders, loops]),
        ops.concatenate([own.receivers, loops]),
        ops.concatenate([own.weights, ops.ones_like(loops, "float32")]),
        own.count,
        own.negative,
    )


def normalized(links: Edges) -> Edges:
    """Scale the weights to D^-½ A D^-½, where D sums the weights that each node receives."""
    if links.negative:
        raise UserError(
            "some edge weights are negative, and this layer normalises by degrees, which needs "
            "them not to be. Make that column a feature instead of the `weight`."
        )
    degrees = pool(links.weights, links.receivers, links.count)
    scale = ops.where(degrees > 0, ops.rsqrt(ops.where(degrees > 0, degrees, 1.0)), 0.0)
    weights = gather(scale, links.senders) * links.weights * gather(scale, links.receivers)
    return links._replace(weights=weights)


def gather(values: Tensor, indices: Tensor) -> Tensor:
    """Return the rows of `values` at `indices`."""
    return ops.take(values, indices, axis=0)


def pool(values: Tensor, groups: Tensor, count: Tensor, how: Aggregation = "sum") -> Tensor:
    """Reduce the rows of `values` into `count` groups. An empty group gives zeros."""
    wide = ops.cast(values, "float32")
    pooled = (ops.segment_max if how == "max" else ops.segment_sum)(wide, groups, count)
    if how != "sum":
        sizes = _like(ops.segment_sum(ops.ones_like(groups, "float32"), groups, count), pooled)
        pooled = (
            ops.where(sizes > 0, pooled, 0.0) if how == "max" else pooled / ops.maximum(sizes, 1)
        )
    return ops.cast(pooled, values.dtype)


def softmax(scores: Tensor, groups: Tensor, count: Tensor) -> Tensor:
    """Turn scores into float32 weights that add up to 1 within each group."""
    scores = ops.cast(scores, "float32")
    highest = ops.stop_gradient(ops.segment_max(scores, groups, count))
    powers = ops.exp(scores - gather(highest, groups))
    return powers / gather(pool(powers, groups, count), groups)


def propagate(states: Tensor, links: Edges) -> Tensor:
    """Give each receiver the weighted sum of its senders' states.

    States of [nodes, heads, width] may go with weights of [edges, heads].
    """
    messages = gather(ops.cast(states, "float32"), links.senders)
    summed = pool(messages * _like(links.weights, messages), links.receivers, links.count)
    return ops.cast(summed, states.dtype)


def project(states: States, kernel: Tensor) -> Tensor:
    """Multiply node states, dense or sparse, by a matrix."""
    if not isinstance(states, Mapping):
        return ops.matmul(states, kernel)
    columns, rows = _indices(states["columns"]), _indices(states["rows"])
    entries = Edges(
        columns, rows, ops.cast(states["values"], "float32"), ops.shape(states["shape"])[0]
    )
    return propagate(ops.convert_to_tensor(kernel), entries)


def dense(states: States) -> Tensor:
    """Return node states as one [nodes, width] tensor."""
    if not isinstance(states, Mapping):
        return states
    places = ops.stack([_indices(states["rows"]), _indices(states["columns"])], axis=1)
    return ops.scatter(places, states["values"], ops.shape(states["shape"])[:2])


def _indices(values: Tensor) -> Tensor:
    # Keras rebuilds and exports some models with float inputs throughout.
    return ops.cast(values, "int32")


def _like(values: Tensor, other: Tensor) -> Tensor:
    """Add trailing axes to `values`, so that it broadcasts along the rows of `other`."""
    return values[(..., *[None] * (len(other.shape) - len(values.shape)))]
