"""Atoms and bonds as a node set and an edge set.

No column depends on the order in which a SMILES is written.
"""

from array import array
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem

from ruleweave import Column, EdgeSet, NodeSet

_ELEMENTS = Chem.GetPeriodicTable()
_HANDS = {"R": 1, "S": 2}


class Structure:
    """Collects the atoms and bonds of molecules as whole numbers, so that none need be kept."""

    def __init__(self) -> None:
        self.sizes: list[int] = []
        self._atoms, self._bonds = array("i"), array("i")
        self._count = 0

    def add(self, molecule: Chem.Mol) -> None:
        rings, size = molecule.GetRingInfo(), molecule.GetNumAtoms()
        for at, atom in enumerate(map(molecule.GetAtomWithIdx, range(size))):
            self._atoms.extend(
                (
                    atom.GetAtomicNum(),
                    atom.GetDegree(),
                    atom.GetFormalCharge(),
                    atom.GetTotalNumHs(),
                    atom.GetHybridization(),
                    atom.GetIsAromatic(),
                    rings.MinAtomRingSize(at),
                    _HANDS.get(atom.GetProp("_CIPCode"), 0) if atom.HasProp("_CIPCode") else 0,
                )
            )
        for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
            self._bonds.extend(
                (
                    self._count + bond.GetBeginAtomIdx(),
                    self._count + bond.GetEndAtomIdx(),
                    bond.GetBondType(),
                    bond.GetIsConjugated(),
                    bond.IsInRing(),
                    bond.GetStereo(),
                )
            )
        self.sizes.append(size)
        self._count += size

    def atoms(self, molecules: Iterable[str]) -> NodeSet:
        """Return the atoms, each named by its molecule's id and its own place, as in `12:0`."""
        element, degree, charge, hydrogens, orbitals, aromatic, ring, hand = _fields(self._atoms, 8)
        columns = {
            "element": _classes(element, _ELEMENTS.GetElementSymbol),
            # Its place in the periodic table still says something of an element that is new.
            "period": _numbers(element, _ELEMENTS.GetRow),
            "outer_electrons": _numbers(element, _ELEMENTS.GetNOuterElecs),
            "degree": _classes(degree, str),
            "formal_charge": _classes(charge, str),
            "hydrogens": _classes(hydrogens, str),
            "hybridization": _classes(orbitals, _named(Chem.HybridizationType.values)),
            "aromatic": boolean(aromatic),
            "ring_size": _classes(ring, str),
            "chirality": _classes(hand, ("none", *_HANDS).__getitem__),
        }
        pairs = zip(molecules, self.sizes, strict=True)
        ids = [f"{name}:{at}" for name, size in pairs for at in range(size)]
        return NodeSet(np.array(ids, object), columns=columns)

    def bonds(self) -> EdgeSet:
        """Return each bond in both directions."""
        senders, receivers, order, conjugated, in_ring, stereo = _fields(self._bonds, 6)
        columns = {
            "bond_type": _classes(order, _named(Chem.BondType.values)),
            "conjugated": boolean(conjugated),
            "in_ring": boolean(in_ring),
            "stereo": _classes(stereo, _named(Chem.BondStereo.values, "stereo")),
        }
        return EdgeSet("atom", "atom", senders, receivers, columns=columns).symmetric()


def boolean(values: NDArray[Any]) -> Column:
    return Column("boolean", values, ("false", "true"))


def _fields(flat: "array[int]", width: int) -> NDArray[Any]:
    return np.asarray(flat).reshape(-1, width).T


def _classes(codes: NDArray[Any], spell: Callable[[int], str]) -> Column:
    distinct, places = np.unique(codes, return_inverse=True)
    return Column("class", places.astype(np.float64), tuple(map(spell, distinct.tolist())))


def _numbers(codes: NDArray[Any], measure: Callable[[int], int]) -> Column:
    distinct, places = np.unique(codes, return_inverse=True)
    return Column("number", np.array([*map(measure, distinct.tolist())])[places])


def _named(members: Mapping[int, Any], prefix: str = "") -> Callable[[int], str]:
    return lambda code: str(members[code]).lower().removeprefix(prefix)
