"""Labelled graphs, and the network that learns from them."""

from collections.abc import Sequence

import networkx as nx
import numpy as np

import ruleweave as rw

from .cycles import hamiltonian_cycle
from .families import Family, patched, plain

TAUGHT, SMALL, COUNT = (plain, patched, patched, patched), range(10, 21), 3000
# One obstacle is enough, in a graph of any size: so the readout is a maximum, and not a sum.
MODEL = {"name": "ggnn", "hidden": 32, "steps": 3, "readout": "max", "dropout": 0}
# With more rounds and longer steps, some seeds learn nothing beyond the least degree.
TRAINING = {"epochs": 20, "learning_rate": 0.004, "schedule": "cosine"}


def sample(
    families: Sequence[Family], sizes: Sequence[int], count: int, random: np.random.Generator
) -> tuple[list[nx.Graph], np.ndarray]:
    """Draw from the families in turn. Every graph that is drawn is kept, with its exact label."""
    graphs = [families[i % len(families)](int(random.choice(sizes)), random) for i in range(count)]
    return graphs, np.array([hamiltonian_cycle(graph) is not None for graph in graphs])


def collection(graphs: list[nx.Graph], labels: np.ndarray | None = None) -> rw.Graph:
    return rw.convert.batch(map(rw.convert.from_networkx, graphs), labels)


def train(data: rw.Graph, seed: int = 0) -> rw.Run:
    """The vertices have no features. A tenth of the graphs choose the epoch."""
    rows = np.arange(len(data.nodes["graph"]))
    split = np.where(rows < len(rows) // 10, rw.Split.VAL, rw.Split.TRAIN)
    return rw.run(
        {
            "data": data.update("graph", split=split),
            "predict": ["graph.label"],
            "model": MODEL,
            "train": TRAINING | {"seed": seed},
        }
    )


def verdicts(run: rw.Run, data: rw.Graph) -> np.ndarray:
    return run.predict(data)["label"].to_numpy(bool)
