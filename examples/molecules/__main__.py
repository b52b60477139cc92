"""A directed MPNN learns two properties of molecules, one with a rule's help, and ranks others."""

from pathlib import Path

import pandas as pd
import yaml
from matplotlib.figure import Figure
from rdkit import Chem

import ruleweave as rw

from .library import library

KNOWN, ASSAYED, NEW = 500, 30, 300
QUICK = ["model.hidden=32", "model.dropout=0", "train.epochs=15", "train.learning_rate=0.02"]


def main(quick: bool = False, picture: Path = Path("molecules.png")) -> dict[str, float]:
    """Return the error in logP of new molecules, and the accuracy on which of them are acids."""
    table = library()
    known, new = table[:KNOWN].astype({"acidic": "boolean"}), table[-NEW:].reset_index(drop=True)
    known.loc[ASSAYED:, "acidic"] = pd.NA
    settings = yaml.safe_load(Path(__file__).with_name("experiment.yaml").read_text())
    settings["data"]["path"] = known
    ranked = rw.run(settings, overrides=QUICK if quick else ()).predict(new[["smiles"]])
    found = {
        "rmse": ((ranked["logp"] - new["logp"]) ** 2).mean() ** 0.5,
        "accuracy": (ranked["acidic"] == new["acidic"]).mean(),
    }
    print(f"On {NEW} new molecules: logP RMSE {found['rmse']:.2f}, acids {found['accuracy']:.1%}")
    if not quick:
        draw(ranked, new).savefig(picture, dpi=100)
    return found


def draw(ranked: pd.DataFrame, truth: pd.DataFrame) -> Figure:
    """Plot predicted against computed logP, beside the molecules ranked first and last."""
    from rdkit.Chem import Draw  # It needs X11's libraries, which a server may lack.

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    panels = figure.subplot_mosaic("SSabc;SSdef")
    axes = panels.pop("S")
    for acidic, own in ranked.groupby("acidic"):
        label = "predicted an acid" if acidic else "predicted no acid"
        axes.scatter(truth["logp"][own.index], own["logp"], s=10, label=label)
    axes.axline((0, 0), slope=1, color="grey", linewidth=0.8)
    axes.set(xlabel="computed logP", ylabel="predicted logP")
    axes.legend(frameon=False)
    ends = ranked.sort_values("logp_rank").iloc[[0, 1, 2, -3, -2, -1]]
    for panel, row in zip(panels.values(), ends.itertuples(), strict=True):
        panel.imshow(Draw.MolToImage(Chem.MolFromSmiles(row.smiles), size=(260, 200)))
        panel.set_title(f"rank {row.logp_rank}: {row.logp:.1f}", fontsize=10)
        panel.set_axis_off()
    return figure


if __name__ == "__main__":
    main()
