"""A gated graph network that weighs, for each read, every variable that could stand there."""

import ast
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import keras
import numpy as np
from keras import ops

from ruleweave_gnn import GGNN
from ruleweave_keras import Tensor, gather, graph_tensors, node_features, pool

from .function import Function
from .graph import CODES, Program, as_graph

_LINKS = 4
"""How many lists `Program.links` gives."""


class Finder(keras.Model):
    """Maps `inputs_of(functions)` to the log-odds that each of their `repairs` is right.

    A repair is judged from its codes, and from the mean state of each kind of node that it would
    be linked to: these are the paper's speculative edges.
    """

    def __init__(self, units: int = 48, rounds: int = 3) -> None:
        super().__init__()
        self.embedding = keras.layers.Embedding(
            CODES, units, keras.initializers.RandomNormal(0, 0.2)
        )
        self.gnn = GGNN(units, steps=rounds)
        self.hidden, self.verdict = keras.layers.Dense(2 * units, "relu"), keras.layers.Dense(1)
        # A first call makes the weights.
        self(inputs_of([Function.of(ast.parse("def first(a, b): return a").body[0])]))

    @classmethod
    def load(cls, path: Path) -> Self:
        (finder := cls()).load_weights(path)
        return finder

    def call(self, inputs: Mapping[str, Any]) -> Tensor:
        nodes, repairs = (ops.sum(self.embedding(inputs[key]), 1) for key in ("nodes", "repairs"))
        states, count = self.gnn(nodes, inputs["graph"]), ops.shape(repairs)[0]
        linked = pool(gather(states, inputs["linked"]), inputs["links"], count * _LINKS, "mean")
        linked = ops.reshape(linked, (count, _LINKS * self.gnn.units))
        return self.verdict(self.hidden(ops.concatenate([repairs, linked], axis=1)))


def inputs_of(functions: Sequence[Function]) -> dict[str, Any]:
    programs, start = [*map(Program, functions)], 0
    repairs, links = [], []
    for program in programs:
        for row, name in program.function.repairs():
            repairs.append(program.codes(row, name))
            links += [[start + end for end in ends] for ends in program.links(row, name)]
        start += len(program.function)
    graph = as_graph(programs)
    return {
        "nodes": node_features(graph),
        "graph": graph_tensors(graph),
        "repairs": np.int32(repairs),
        "linked": np.int32([end for ends in links for end in ends]),
        "links": np.repeat(np.arange(len(links), dtype=np.int32), [*map(len, links)]),
    }
