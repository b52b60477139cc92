"""Labelled graphs, and the network that learns from them."""

from collections.abc import Sequence

import networkx as nx
import numpy as np

import ruleweave as rw

from .cycles import hamiltonian_cycle
from .families import Family, patched, plain

TAUGHT, SMALL, COUNT = (plain, patched, patched, patched), range(10, 21), 3000
# One obstacle is enough, in a graph of any size: so the readout is a maximum, and not a sum.
MODEL = {"name": "ggnn", "hidden": 32, "steps": 5, "readout": "max", "dropout": 0}


def sample(
    families: Sequence[Family], sizes: Sequence[int], count: int, random: np.random.Generator
) -> tuple[list[nx.Graph], np.ndarray]:
    """Draw from the families in turn. Every graph that is drawn is kept, with its exact label."""
    graphs = [families[i % len(families)](int(random.choice(sizes)), random) for i in range(count)]
    return graphs, np.array([hamiltonian_cycle(graph) is not None for graph in graphs])


def collection(graphs: list[nx.Graph], labels: np.ndarray | None = None) -> rw.Graph:
    return rw.convert.batch(map(rw.convert.from_networkx, graphs), labels)


def train(data: rw.Graph, epochs: int = 20, seed: int = 0, **model: int) -> rw.Run:
    """The vertices have no features. A tenth of the graphs choose the epoch."""
    rows = np.arange(len(data.nodes["graph"]))
    split = np.where(rows < len(rows) // 10, rw.Split.VAL, rw.Split.TRAIN)
    return rw.run(
        {
            "data": data.update("graph", split=split),
            "predict": ["graph.label"],
            "model": MODEL | model,
            "train": {"epochs": epochs, "schedule": "cosine", "seed": seed},
        }
    )


def verdicts(run: rw.Run, data: rw.Graph) -> np.ndarray:
    return run.predict(data)["label"].to_numpy(bool)
