"""The demo project: scikit-learn's copy of the UCI handwritten digits, as ordinary files."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

from ruleweave.errors import UserError
from ruleweave.experiment.folder import beside
from ruleweave.plugins import installed

_LABELS_A_CLASS = 2
_NEIGHBOURS = 7

_EXPERIMENT = """\
# Handwritten digits: E. Alpaydin and C. Kaynak, UCI Machine Learning Repository (CC BY 4.0).
data:
  nodes:
    image: {path: images.csv, id: id, split: split}  # 8 x 8 pixels; two labels a digit train
  edges:
    similar: {path: similar.csv, symmetric: true}    # each image's 7 nearest neighbours
predict: [digit]
model: gcn
rules: rules.txt
train: {seed: 0}
"""
_RULES = """\
% Images that look alike show the same digit.
look_alike: similar(X, Y) & digit(X, D) -> digit(Y, D).
"""


def write_demo(folder: Path, seed: int = 0) -> Path:
    """Write the project into a new or empty folder, and return its experiment's path."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} exists. Name a new folder, as in: ruleweave demo another-demo")
    for kind, name in (("task", "predict"), ("layer", "gcn"), ("regularizer", "logic")):
        installed().find(name, kind)

    pixels, digits = load_digits(return_X_y=True)
    random = np.random.default_rng(seed)
    split = np.full(len(digits), "test", object)
    for digit in range(10):
        split[random.choice(np.flatnonzero(digits == digit), _LABELS_A_CLASS, replace=False)] = (
            "train"
        )
    images = pd.DataFrame(pixels.astype(int)).add_prefix("pixel")
    images.insert(0, "digit", digits)
    images.insert(1, "split", split)

    distances = cdist(pixels, pixels, "sqeuclidean")
    np.fill_diagonal(distances, np.inf)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :_NEIGHBOURS]
    sources = np.repeat(np.arange(len(digits)), _NEIGHBOURS)

    with beside(folder / "files") as scratch:
        images.to_csv(scratch / "images.csv", index_label="id")
        edges = pd.DataFrame({"source": sources, "target": nearest.ravel()})
        edges.to_csv(scratch / "similar.csv", index=False)
        (scratch / "rules.txt").write_text(_RULES, encoding="utf-8")
        (scratch / "experiment.yaml").write_text(_EXPERIMENT, encoding="utf-8")
        for file in [*scratch.iterdir()]:
            file.rename(folder / file.name)
    return folder / "experiment.yaml"
