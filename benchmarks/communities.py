"""A large graph as a user would bring it: two tables and a file of features."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet

from benchmarks.citations import SAME

CLASSES, FEATURES, LIKENESS, SIGNAL = 10, 128, 0.5, 0.08


def generate(folder: Path, nodes: int, edges: int, suffix: str = "parquet") -> None:
    """Degrees follow a power law, half the edges seek out their own class, and features are noisy.

    A tenth of the nodes are for training, and a twentieth each for validation and test.
    """
    random = np.random.default_rng(0)
    names = random.permutation(nodes)  # The n-th most linked node has this id, and class n mod 10.
    ends = (nodes * random.random((2, edges)) ** 2).astype(np.int32)
    alike = random.random(edges) < LIKENESS
    ends[1] += alike * (ends[0] % CLASSES - ends[1] % CLASSES)
    ends = names[ends[:, ends[0] != ends[1]]]
    labels = np.argsort(names) % CLASSES
    features = random.standard_normal((nodes, FEATURES), np.float32)
    features += SIGNAL * random.standard_normal((CLASSES, FEATURES), np.float32)[labels]
    split = random.choice(["train", "val", "test", "none"], nodes, p=[0.1, 0.05, 0.05, 0.8])
    folder.mkdir(exist_ok=True)
    np.save(folder / "features.npy", features)
    tables = {
        "nodes": {"id": np.arange(nodes), "label": labels, "split": split},
        "edges": {"source": ends[0], "target": ends[1]},
    }
    plain = partial(csv.write_csv, write_options=csv.WriteOptions(quoting_style="none"))
    write = plain if suffix == "csv" else parquet.write_table
    for name, columns in tables.items():
        write(pa.table(columns), folder / f"{name}.{suffix}")


def experiment(folder: Path, suffix: str = "parquet", symmetric: bool = False) -> dict[str, Any]:
    paper = {"path": folder / f"nodes.{suffix}", "id": "id", "split": "split"}
    cites = {"path": folder / f"edges.{suffix}", "symmetric": symmetric}
    nodes = {"paper": paper | {"features": folder / "features.npy"}}
    data = {"nodes": nodes, "edges": {"cites": cites}}
    return {"data": data, "predict": ["label"], "model": "gcn", "rules": [SAME]}
