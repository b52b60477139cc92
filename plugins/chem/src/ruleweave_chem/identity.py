"""What makes two molecules too alike to lie on two sides of a split."""

from rdkit import Chem
from rdkit.Chem.Scaffolds import MurckoScaffold


def parent(molecule: Chem.Mol) -> str:
    """Return the canonical SMILES of the largest fragment, with no stereochemistry or isotopes."""
    return _spelt(_largest(molecule))


def scaffold(molecule: Chem.Mol) -> str:
    """Return the largest fragment's rings and their linkers (Bemis and Murcko, 1996), or ''."""
    rings = MurckoScaffold.GetScaffoldForMol(_largest(molecule))  # type: ignore[no-untyped-call]
    return _spelt(rings)


GROUPINGS = {None: parent, "random": parent, "scaffold": scaffold}
"""What a split keeps together, by the value of `split:`. Any other value names a column."""


def _largest(molecule: Chem.Mol) -> Chem.Mol:
    if len(Chem.GetMolFrags(molecule)) == 1:
        return molecule
    fragments: tuple[Chem.Mol, ...] = Chem.GetMolFrags(molecule, asMols=True)
    return max(fragments, key=lambda each: (each.GetNumAtoms(), _spelt(each)))


def _spelt(molecule: Chem.Mol) -> str:
    return Chem.MolToSmiles(molecule, isomericSmiles=False)
