import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def communities():
    """Return a maker of graphs in which most edges join two nodes of one class."""

    def make(seed=0, size=300, labels=2, val=0):
        random = np.random.default_rng(seed)
        classes = np.arange(size) % 3
        features = np.eye(3, 8)[classes] + random.normal(0, 0.9, (size, 8))
        split = np.array(["train"] * 3 * labels + ["val"] * val + ["test"] * size)[:size]
        nodes = pd.DataFrame(features).add_prefix("x")
        nodes = nodes.assign(topic=np.array(["red", "green", "blue"])[classes], split=split)
        sources = np.repeat(np.arange(size), 3)
        noise = random.integers(0, 3, len(sources)) * (random.random(len(sources)) < 0.1)
        targets = (sources + 3 * random.integers(1, size // 3, len(sources)) + noise) % size
        edges = pd.DataFrame({"source": sources, "target": targets})
        return {
            "nodes": {"paper": {"path": nodes, "split": "split"}},
            "edges": {"cites": {"path": edges, "symmetric": True}},
        }

    return make
