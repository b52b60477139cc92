"""What makes two molecules too alike to lie on two sides of a split."""

from rdkit import Chem
from rdkit.Chem.Scaffolds import MurckoScaffold


def parent(molecule: Chem.Mol) -> str:
    """Return a name for the largest fragment."""
    return _skeleton(_largest(molecule))


def scaffold(molecule: Chem.Mol) -> str:
    """Return a name for its rings and their linkers (Bemis and Murcko, 1996), or ''."""
    rings = MurckoScaffold.GetScaffoldForMol(_largest(molecule))  # type: ignore[no-untyped-call]
    return _skeleton(rings)


GROUPINGS = {None: parent, "random": parent, "scaffold": scaffold}
"""What a split keeps together, by the value of `split:`. Any other value names a column."""


def _largest(molecule: Chem.Mol) -> Chem.Mol:
    if len(Chem.GetMolFrags(molecule)) == 1:
        return molecule
    fragments: tuple[Chem.Mol, ...] = Chem.GetMolFrags(molecule, asMols=True)
    return max(fragments, key=lambda each: (each.GetNumHeavyAtoms(), _skeleton(each)))


def _skeleton(molecule: Chem.Mol) -> str:
    """An InChIKey's first block ignores protonation, isotopes and stereochemistry.

    A molecule with a wildcard atom has no InChI.
    """
    key: str = Chem.MolToInchiKey(molecule)  # type: ignore[no-untyped-call]
    return key.partition("-")[0] or Chem.MolToSmiles(molecule, isomericSmiles=False)
