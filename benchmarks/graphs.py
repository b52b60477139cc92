"""The graphs that speed is measured on, saved as arrays that every library can read."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse


def citations(folder: Path, path: Path) -> None:
    nodes, edges = pd.read_csv(folder / "nodes.csv"), pd.read_csv(folder / "edges.csv")
    sparse.save_npz(path.with_suffix(".features.npz"), sparse.load_npz(folder / "features.npz"))
    rows = np.flatnonzero(nodes["split"] == "train")
    _save(path, edges.to_numpy().T, nodes["label"], rows, hidden=64)


def power_law(path: Path, nodes: int, edges: int) -> None:
    """128 features and 40 classes, a tenth of them known, with degrees that follow a power law."""
    random = np.random.default_rng(0)
    chances = random.permutation(np.arange(1, nodes + 1) ** -0.5)
    pairs = random.choice(nodes, (2, edges // 2), p=chances / chances.sum())
    features = random.standard_normal((nodes, 128), np.float32)
    rows = np.sort(random.choice(nodes, nodes // 10, replace=False))
    _save(path, pairs, features[:, :40].argmax(axis=1), rows, hidden=128, features=features)


def molecules(path: Path, graphs: int = 4096) -> None:
    """Trees of 10 to 40 nodes of 16 kinds, in two classes."""
    random = np.random.default_rng(0)
    sizes = random.integers(10, 41, graphs)
    batch = np.repeat(np.arange(graphs), sizes)
    start = (np.cumsum(sizes) - sizes)[batch]
    children = np.flatnonzero(np.arange(len(batch)) > start)
    pairs = np.stack([children, random.integers(start[children], children)])
    features = np.eye(16, dtype=np.float32)[random.integers(0, 16, len(batch))]
    _save(path, pairs, sizes > 25, np.arange(graphs), hidden=64, features=features, batch=batch)


def _save(path: Path, pairs: Any, labels: Any, rows: Any, **more: Any) -> None:
    """Store each distinct pair in both directions, sorted, with no loops."""
    both = np.hstack([pairs, pairs[::-1]]).astype(np.int64)
    keys = np.unique((both[1] << 32 | both[0])[both[0] != both[1]])
    arrays = {"edges": [keys & 0xFFFFFFFF, keys >> 32], "labels": labels, "rows": rows}
    np.savez(path, **{name: np.asarray(each, np.int32) for name, each in arrays.items()}, **more)
