"""The directed MPNN beside a random forest, and its epoch beside Chemprop's."""

import re
import sys
import time
from argparse import Namespace
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from rdkit import Chem, rdBase
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import roc_auc_score, root_mean_squared_error

import ruleweave as rw
from benchmarks.peers import python_in, timed
from benchmarks.tables import header, row

CASES = {
    "ESOL": ("delaney-processed.csv", "measured log solubility in mols per litre", "random"),
    "E. coli": ("ecoli.csv", "activity", "random"),
    "BBBP": ("BBBP.csv", "p_np", "scaffold"),
}
WAYS = {
    "ruleweave": ("weave_molecules", "plain"),
    "ruleweave, with descriptors and dropout": ("weave_molecules", "default"),
    "Chemprop, its loader": ("chemprop_epochs", "loader"),
    "Chemprop, batches made once": ("chemprop_epochs", "collated"),
}


def main(arguments: Namespace) -> None:
    folder, seeds = arguments.data / "molecules", range(arguments.seeds)
    header("Molecules: test RMSE or ROC-AUC", "Data", "Split", "Model", "Mean", "Seeds", "CPU s")
    models = {"dmpnn": network, "forest": forest}
    for (model, method), (name, (file, target, split)) in product(models.items(), CASES.items()):
        if re.search(arguments.only, f"{name} {model}"):
            graph, start = molecules(folder / file, split), time.process_time()
            found = [method(graph, target, seed) for seed in seeds]
            seconds = round((time.process_time() - start) / len(seeds))
            mean = f"{np.mean(found):.3f} ± {np.std(found):.3f}"
            row(name, split, model, mean, " ".join(f"{each:.3f}" for each in found), seconds)
    for hidden in (each for each in (128, 300) if re.search(arguments.only, f"speed {each}")):
        speed(folder / CASES["E. coli"][0], hidden, python_in(arguments.peers))


@cache
def molecules(path: Path, split: str) -> rw.Graph:
    return rw.read({"format": "smiles", "path": path, "split": split})


def experiment(graph: rw.Graph, target: str, seed: int) -> dict[str, object]:
    return {"data": graph, "predict": [target], "model": "dmpnn", "train": {"seed": seed}}


def network(graph: rw.Graph, target: str, seed: int) -> float:
    found = rw.run(experiment(graph, target, seed)).metrics["test"][target]
    return found["rmse"] if "rmse" in found else found["roc_auc"]


def forest(graph: rw.Graph, target: str, seed: int) -> float:
    """Score 500 trees on counted Morgan fingerprints and the network's descriptors and split."""
    rows = rw.check(experiment(graph, target, seed)).graph.nodes["graph"]
    smiles, labels = (
        rows.listing["smiles"][rows.listing["smiles_problem"] == ""],
        rows.columns[target],
    )
    fingerprint = GetMorganGenerator(radius=2, fpSize=2048).GetCountFingerprintAsNumPy
    with rdBase.BlockLogs():
        counts = np.array([fingerprint(Chem.MolFromSmiles(each)) for each in smiles])
    x = np.column_stack([counts, *(rows.columns[name].values for name in rows.inputs)])
    train, test, y = rows.split == rw.Split.TRAIN, rows.split == rw.Split.TEST, labels.values
    if labels.kind == "number":
        trees = RandomForestRegressor(500, max_features=1 / 3, random_state=seed)
        return root_mean_squared_error(y[test], trees.fit(x[train], y[train]).predict(x[test]))
    trees = RandomForestClassifier(500, random_state=seed).fit(x[train], y[train])
    return roc_auc_score(y[test], trees.predict_proba(x[test])[:, 1])


def speed(path: Path, hidden: int, peers: Path) -> None:
    """Time the libraries on three fifths of a table, which is what a run trains on."""
    table = pd.read_csv(path).set_axis(["smiles", "label"], axis=1)
    with rdBase.BlockLogs():
        table = table[table["smiles"].map(Chem.MolFromSmiles).notna() & (table.index % 5 < 3)]
    with TemporaryDirectory() as folder:
        table.to_csv(file := Path(folder, "molecules.csv"), index=False)
        title = f"An epoch on {len(table):,} molecules, at width {hidden}"
        header(title, "Library", "Epoch s", "Times ours", "Reading and first epoch s")
        epochs = []
        for name, (library, way) in WAYS.items():
            python = sys.executable if library == "weave_molecules" else peers
            found = timed(python, library, file, str(hidden), way)
            epochs.append(epoch := found["epoch"])
            row(name, f"{epoch:.2f}", f"{epoch / epochs[0]:.1f}", f"{found['first']:.1f}")
