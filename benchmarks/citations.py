"""Experiments on the citation graphs, each a folder of nodes.csv, edges.csv and features.npz."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

SAME = "same: cites(X, Y) & label(X, C) -> label(Y, C)."
DIFFER = "differ: cites(X, Y) & label(X, C) -> ~label(Y, C)."


def nodes_of(folder: Path) -> pd.DataFrame:
    return pd.read_csv(folder / "nodes.csv")


def experiment(folder: Path, nodes: pd.DataFrame, *rules: str) -> dict[str, Any]:
    paper = {"path": nodes, "id": "id", "features": folder / "features.npz"}
    if "split" in nodes:
        paper["split"] = "split"
    cites = {"path": folder / "edges.csv", "symmetric": True}
    data = {"nodes": {"paper": paper}, "edges": {"cites": cites}, "missing": [-1]}
    return {"data": data, "predict": ["label"], "rules": rules}


def few_labels(nodes: pd.DataFrame, each: int, seed: int) -> pd.DataFrame:
    """Keep the public test rows, draw `each` training rows a class from the rest, and no others."""
    pool = nodes[(nodes["split"] != "test") & (nodes["label"] >= 0)]
    split = nodes["split"].where(nodes["split"] == "test", "none")
    split[pool.groupby("label").sample(each, random_state=seed).index] = "train"
    return nodes.assign(split=split)


def rare_target(nodes: pd.DataFrame) -> pd.DataFrame:
    """Make the smallest class the target, with as few of its rows labelled as gives 2%."""
    smallest = nodes["label"] == nodes["label"][nodes["label"] >= 0].value_counts().idxmin()
    kept = nodes[smallest].sample(round((~smallest).sum() * 2 / 98), random_state=0).index
    label = pd.Series(np.where(smallest, -1, 0))
    label[kept] = 1
    return nodes[["id"]].assign(label=label)
