"""The sparse operations that every graph layer is made of. Sums are taken in float32."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

import keras
from keras import ops

from ruleweave import UserError
from ruleweave_keras.tensors import GraphTensors, States, Tensor

# Other back ends have no use for the tuned path, and do not pay for importing TensorFlow.
if _TUNED := keras.config.backend() == "tensorflow":
    from ruleweave_keras import tuned

Aggregation = Literal["sum", "mean", "max"]


class Layout(NamedTuple):
    """The arrays of `tiles.both_ways`, and the ends of the edges that they were made for."""

    arrays: Mapping[str, Tensor]
    senders: Tensor
    receivers: Tensor


class Degrees(NamedTuple):
    """What each node of a block receives in the whole graph, by the `weights` that it goes with."""

    totals: Tensor
    weights: Tensor


class Edges(NamedTuple):
    """Weighted edges into `count` receivers: a sparse matrix, with a row for each receiver."""

    senders: Tensor
    receivers: Tensor
    weights: Tensor
    count: Tensor
    negative: bool = False
    layout: Layout | None = None
    degrees: Degrees | None = None


def edges(graph: GraphTensors) -> Edges:
    """Return a graph's edges as they are."""
    senders, receivers = _indices(graph["senders"]), _indices(graph["receivers"])
    weights, count = ops.cast(graph["weights"], "float32"), ops.shape(graph["node_set"])[0]
    layout = _layout(graph, senders, receivers, graph["loops"].shape[0])
    degrees = Degrees(graph["degrees"], weights) if is_block(graph) else None
    negative = bool(graph["negative"].shape[1])
    return Edges(senders, receivers, weights, count, negative, layout, degrees)


def looped(graph: GraphTensors) -> Edges:
    """Return a graph's edges, and a loop of weight 1 at each node that has none."""
    own, loops = edges(graph), _indices(graph["loops"])
    ends = ops.concatenate([own.senders, loops]), ops.concatenate([own.receivers, loops])
    weights = ops.concatenate([own.weights, ops.ones_like(loops, "float32")])
    degrees = Degrees(graph["looped_degrees"], weights) if own.degrees else None
    return Edges(*ends, weights, own.count, own.negative, _layout(graph, *ends), degrees)


def is_block(graph: GraphTensors) -> bool:
    """Tell whether a graph is part of a large one. Far fewer of its nodes receive than send."""
    return "degrees" in graph


def receiving(states: Tensor, graph: GraphTensors) -> Tensor:
    """Return the states of the nodes that receive: all of a graph's, or the first of a block's."""
    return states[: ops.shape(graph["node_set"])[0]] if is_block(graph) else states


def normalized(links: Edges) -> Edges:
    """Scale the weights to D^-½ A D^-½, where D sums the weights that each node receives."""
    if links.negative:
        raise UserError(
            "some edge weights are negative, and this layer normalises by degrees, which needs "
            "them not to be. Make that column a feature instead of the `weight`."
        )
    if links.degrees and links.degrees.weights is links.weights:
        degrees = links.degrees.totals
    else:
        degrees = pool(links.weights, links.receivers, links.count)
    scale = ops.where(degrees > 0, ops.rsqrt(ops.where(degrees > 0, degrees, 1.0)), 0.0)
    weights = gather(scale, links.senders) * links.weights * gather(scale, links.receivers)
    return links._replace(weights=weights)


def gather(values: Tensor, indices: Tensor) -> Tensor:
    """Return the rows of `values` at `indices`."""
    return ops.take(values, indices, axis=0)


def checked_aggregation(how: Aggregation) -> Aggregation:
    """Return the name of an aggregation, if it is one."""
    if how not in (known := get_args(Aggregation)):
        raise ValueError(f"aggregation must be one of {known}, not {how!r}")
    return how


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


def collect(messages: Tensor, links: Edges, how: Aggregation = "sum") -> Tensor:
    """Weigh a message for each edge, and combine those that each node receives."""
    weighted = ops.cast(messages, "float32") * links.weights[:, None]
    return ops.cast(pool(weighted, links.receivers, links.count, how), messages.dtype)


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
    wide = ops.cast(states, "float32")
    if ways := _tiles(wide, links):
        summed = tuned.propagate(wide, links.weights, (links.senders, links.receivers), ways)
    else:
        messages = gather(wide, links.senders)
        summed = pool(messages * _like(links.weights, messages), links.receivers, links.count)
    return ops.cast(summed, states.dtype)


def additive(sent: Tensor, received: Tensor, links: Edges, slope: float = 0.2) -> Edges:
    """Weigh each edge j → i by the softmax, over i's edges, of LeakyReLU(sentⱼ + receivedᵢ)."""
    scores = gather(sent, links.senders) + gather(received, links.receivers)
    weights = softmax(ops.leaky_relu(scores, slope), links.receivers, links.count)
    return links._replace(weights=weights)


def attend(
    values: Tensor,
    sent: Tensor,
    received: Tensor,
    links: Edges,
    slope: float = 0.2,
    rate: float = 0.0,
    seeds: keras.random.SeedGenerator | None = None,
) -> Tensor:
    """Propagate [nodes, heads, width] values by `additive` weights, of which `rate` are dropped."""
    if slope > 0 and (seeds or not rate) and len(ways := _tiles(values, links)) == 2:
        wide, sent, received = (ops.cast(each, "float32") for each in (values, sent, received))
        seed = seeds.next() if seeds and rate else None
        summed = tuned.attend(wide, sent, received, ways, links.senders.shape[0], slope, rate, seed)
        return ops.cast(summed, values.dtype)
    links = additive(sent, received, links, slope)
    return propagate(values, links._replace(weights=dropout(links.weights, rate, seeds)))


def dropout(values: Tensor, rate: float, seeds: keras.random.SeedGenerator | None) -> Tensor:
    """Zero a share of the values at random, and scale the rest to keep their expectation."""
    if not rate:
        return values
    if seeds and _TUNED and tuned.suits(values):
        return tuned.dropout(values, rate, seeds.next())
    return keras.random.dropout(values, rate, seed=seeds)


def project(states: States, kernel: Tensor) -> Tensor:
    """Multiply node states, dense or sparse, by a matrix."""
    if not isinstance(states, Mapping):
        return ops.matmul(states, kernel)
    columns, rows = _indices(states["columns"]), _indices(states["rows"])
    values, count = ops.cast(states["values"], "float32"), ops.shape(states["shape"])[0]
    entries = Edges(columns, rows, values, count, layout=_layout(states, columns, rows))
    return propagate(ops.convert_to_tensor(kernel), entries)


def dense(states: States) -> Tensor:
    """Return node states as one [nodes, width] tensor."""
    if not isinstance(states, Mapping):
        return states
    places = ops.stack([_indices(states["rows"]), _indices(states["columns"])], axis=1)
    return ops.scatter(places, states["values"], ops.shape(states["shape"])[:2])


def _layout(
    arrays: Mapping[str, Tensor], senders: Tensor, receivers: Tensor, unused: int | None = 0
) -> Layout | None:
    """Tiles serve where sizes are known, and are those that they were made for."""
    sizes = arrays["tiled"].shape[0], senders.shape[0], unused
    fits = all(sizes[:2]) and unused is not None and sizes[0] == sizes[1] + unused
    return Layout(arrays, senders, receivers) if fits else None


def _tiles(states: Tensor, links: Edges) -> "list[tuned.Tiles]":
    """Return the tiles of both ways, or of none. A block has only those of the way in."""
    if not (_TUNED and (layout := links.layout) and tuned.suits(states, links.senders.shape[0])):
        return []
    if layout.senders is not links.senders or layout.receivers is not links.receivers:
        return []
    ways = {"in": links.count} | ({} if is_block(layout.arrays) else {"out": states.shape[0]})
    return [tuned.Tiles.of(layout.arrays, way, rows) for way, rows in ways.items()]


def _indices(values: Tensor) -> Tensor:
    # Keras rebuilds and exports some models with float inputs throughout.
    return ops.cast(values, "int32")


def _like(values: Tensor, other: Tensor) -> Tensor:
    """Add trailing axes to `values`, so that it broadcasts along the rows of `other`."""
    return values[(..., *[None] * (len(other.shape) - len(values.shape)))]
