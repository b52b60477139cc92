"""RDKit's descriptors of whole molecules."""

import re

from rdkit import Chem
from rdkit.Chem import Descriptors

# Size, polarity, and counts of rings and groups. The topological indices cost twice all of these.
_WANTED = re.compile(
    r"MolWt|MolLogP|MolMR|TPSA|LabuteASA|FractionCSP3|\w+Count|Num\w+|(SlogP|SMR|PEOE)_VSA\d+|fr_\w+"
)
_MEASURES = {name: measure for name, measure in Descriptors.descList if _WANTED.fullmatch(name)}

NAMES = tuple(f"rdkit_{name}" for name in _MEASURES)


def describe(molecule: Chem.Mol) -> list[float]:
    """Return a value for each of `NAMES`."""
    return [measure(molecule) for measure in _MEASURES.values()]
