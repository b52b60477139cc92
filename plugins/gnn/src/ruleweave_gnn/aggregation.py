"""The ways of combining neighbours that several layers share."""

from collections.abc import Callable, Mapping

from keras import ops

from ruleweave_keras import (
    Aggregation,
    Edges,
    GraphTensors,
    States,
    Tensor,
    collect,
    gather,
    is_block,
    pool,
    project,
    propagate,
    receiving,
)


def aggregate(states: Tensor, links: Edges, how: Aggregation) -> Tensor:
    """Combine the weighted states of each node's senders."""
    if how == "max":
        return collect(gather(states, links.senders), links, how)
    if how == "mean":
        links = averaged(links, links.receivers, links.count)
    return propagate(states, links)


def averaged(links: Edges, groups: Tensor, count: Tensor) -> Edges:
    """Divide each edge's weight by the number of edges in its group."""
    sizes = pool(ops.ones_like(links.weights), groups, count)
    return links._replace(weights=links.weights / gather(sizes, groups))


def project_own(states: States, kernel: Tensor, graph: GraphTensors) -> Tensor:
    """Return xᵢ W for each receiver i."""
    if isinstance(states, Mapping):
        return receiving(project(states, kernel), graph)
    return project(receiving(states, graph), kernel)


def mix_and_project(
    mix: Callable[[Tensor], Tensor], states: States, kernel: Tensor, graph: GraphTensors
) -> Tensor:
    """Return mix(x) W. `mix` is linear, so it can go where rows are narrower, or make them few."""
    if isinstance(states, Mapping) or (kernel.shape[1] < kernel.shape[0] and not is_block(graph)):
        return mix(project(states, kernel))
    return project(mix(states), kernel)


def relational(states: States, kernel: Tensor, links: Edges, graph: GraphTensors) -> Tensor:
    """Return Σ wⱼᵢ xⱼ Wᵣ over the edges j → i, for a kernel of [width, relations, units]."""
    width, relations, units = kernel.shape
    side_by_side = ops.reshape(kernel, (width, relations * units))
    if relations == 1:
        return mix_and_project(lambda rows: propagate(rows, links), states, side_by_side, graph)
    # With a row for each node and relation, an edge is visited once however many relations exist.
    table = ops.reshape(project(states, side_by_side), (-1, units))
    rows = links.senders * relations + ops.cast(graph["relation"], "int32")
    return collect(gather(table, rows), links)
