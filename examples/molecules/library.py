"""A generated library: rings with two substituents. Its labels are computed, not measured."""

from itertools import combinations

import pandas as pd
from rdkit import Chem
from rdkit.Chem import Crippen

CORES = (
    *("c1cc({})ccc1{}", "c1cc({})ncc1{}", "c1nc({})ncc1{}", "C1CC({})CCC1{}", "C1CC({})OCC1{}"),
    *("c1c({})scc1{}", "c1c({})occ1{}", "c1c({})[nH]cc1{}", "C1C({})CCC1{}", "C1CC({})NCC1{}"),
    *("c1cc2cc({})ccc2cc1{}", "c1cc2nc({})ccc2cc1{}", "c1cc2[nH]c({})cc2cc1{}"),
)
ACIDS = ("C(=O)O", "CC(=O)O", "c8nnn[nH]8", "S(=O)(=O)O")
OTHERS = ("C", "CCC", "F", "Cl", "Br", "O", "OC", "N", "C#N", "C(F)(F)F", "C(N)=O", "C(=O)OC")


def library() -> pd.DataFrame:
    """Return molecules in a fixed random order, with Crippen's logP and whether one is an acid."""
    pairs = [*combinations(ACIDS + OTHERS, 2)]
    rows = [(core.format(*pair), any(x in ACIDS for x in pair)) for core in CORES for pair in pairs]
    table = pd.DataFrame(rows, columns=["smiles", "acidic"]).sample(frac=1, random_state=0)
    table["logp"] = [Crippen.MolLogP(Chem.MolFromSmiles(each)) for each in table["smiles"]]
    return table.reset_index(drop=True)
