"""Weighted model counting on decision diagrams, as one gather and one sum for each layer.

The diagrams of all groundings lie side by side. A node's value is the chance of reaching `true`
from it, and node 0 of each layer is `true` itself.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruleweave.logic.bindings import Index
from ruleweave.logic.circuit import Circuit
from ruleweave.logic.decisions import Decisions, OverBudget, decide
from ruleweave.logic.joins import check_values
from ruleweave.logic.semantics import Array
from ruleweave.logic.shapes import CERTAIN, Layer, compile_shape
from ruleweave.logic.unrolling import Shape, Unroller, too_tangled
from ruleweave.logic.world import World


def layer_arrays(
    circuit: Circuit, unroller: Unroller, shapes: Sequence[Shape]
) -> tuple[dict[str, NDArray[Any]], Index]:
    """Return the input arrays for these shapes' groundings, and the grounding of each root."""
    diagrams = _compile(circuit, unroller, shapes)
    pairs = [*zip(shapes, diagrams, strict=True)]
    size = sum(len(shape.groundings) * e.edges.size for shape, layers in pairs for e in layers)
    check_values(size, unroller.world, circuit.rule.span)
    arrays, positions = _chances(circuit, shapes, unroller.world)
    nodes: dict[int, int] = defaultdict(lambda: 1)
    edges = defaultdict(list, {0: [np.zeros((0, 3), np.int32)]})
    for (shape, layers), cells in zip(pairs, positions, strict=True):
        copies = np.arange(len(shape.groundings))[:, None]
        widths = [*(layer.nodes for layer in layers), 0]
        for depth, layer in enumerate(layers):
            parent, chosen, child = layer.edges.T
            parents = nodes[depth] + copies * widths[depth] + parent
            children = (nodes[depth + 1] + copies * widths[depth + 1] + child) * (child != CERTAIN)
            first = cells[:, [layer.slot]] if layer.slot != CERTAIN else 0 * copies
            chances = (first + chosen) * (chosen != CERTAIN)
            edges[depth].append(np.stack([parents, chances, children], 2, dtype=np.int32))
            nodes[depth] += len(copies) * layer.nodes
    for depth, parts in edges.items():
        arrays[f"{circuit.key}_edges{depth}"] = np.concatenate([e.reshape(-1, 3) for e in parts])
        arrays[f"{circuit.key}_nodes{depth}"] = np.eye(1, nodes[depth], dtype=np.float32)[0]
    return arrays, np.concatenate([np.zeros(0, np.int64), *(each.groundings for each in shapes)])


def root_values(
    circuit: Circuit, ops: Any, predictions: Mapping[str, Array], arrays: Mapping[str, Array]
) -> Array:
    """Return the value of each root, given the arrays of `layer_arrays`."""
    key = circuit.key
    values = arrays[f"{key}_nodes0"][:1]
    read = (
        ops.reshape(ops.take(predictions[target.key], arrays[f"{key}_rows{n}"], axis=0), (-1,))
        for n, target in enumerate(circuit.targets)
    )
    chances = ops.concatenate([values, *read], axis=0)
    for depth in reversed([*takewhile(lambda n: f"{key}_edges{n}" in arrays, count())]):
        edges, nodes = arrays[f"{key}_edges{depth}"], arrays[f"{key}_nodes{depth}"]
        flows = ops.take(chances, edges[:, 1], axis=0) * ops.take(values, edges[:, 2], axis=0)
        values = nodes + ops.segment_sum(flows, edges[:, 0], ops.shape(nodes)[0])
    return values[1:]


def _compile(circuit: Circuit, unroller: Unroller, shapes: Sequence[Shape]) -> list[list[Layer]]:
    limits = unroller.world.limits
    if (slots := max((shape.cells.shape[1] for shape in shapes), default=0)) > limits.cells:
        finding = f"one grounding ties {slots:,} predicted cells together"
        raise too_tangled(circuit.rule.span, finding, "cells", limits.cells)
    if (size := sum(len(shape.tokens) for shape in shapes)) > limits.nodes:
        finding = f"its different groundings have {size:,} parts to compile"
        raise too_tangled(circuit.rule.span, finding, "nodes", limits.nodes)

    def compile_all(decisions: Decisions) -> list[list[Layer]]:
        diagrams, nodes = [], 0
        for shape in shapes:
            diagrams.append(compile_shape(unroller.formula(shape), decisions))
            if (nodes := nodes + sum(layer.nodes for layer in diagrams[-1])) > limits.nodes:
                raise OverBudget
        return diagrams

    try:
        return decide(compile_all, slots * max(t.width for t in circuit.targets), limits.nodes)
    except OverBudget:
        finding = "its decision diagrams need more nodes than they may have"
        raise too_tangled(circuit.rule.span, finding, "nodes", limits.nodes) from None


def _chances(
    circuit: Circuit, shapes: Sequence[Shape], world: World
) -> tuple[dict[str, NDArray[Any]], list[Index]]:
    """Return the rows to read of each target, and where each cell's chances will then start.

    Position 0 is kept for a chance of 1.
    """
    every = np.concatenate([np.zeros(0, np.int64), *(shape.cells.ravel() for shape in shapes)])
    cells, targets = np.unique(every), world.schema.targets
    arrays, starts, taken = {}, np.zeros(len(cells), np.int64), 1
    for number, target in enumerate(circuit.targets):
        own = np.flatnonzero(cells % len(targets) == targets.index(target))
        arrays[f"{circuit.key}_rows{number}"] = (cells[own] // len(targets)).astype(np.int32)
        starts[own] = taken + target.width * np.arange(len(own))
        taken += target.width * len(own)
    return arrays, [starts[np.searchsorted(cells, shape.cells)] for shape in shapes]
