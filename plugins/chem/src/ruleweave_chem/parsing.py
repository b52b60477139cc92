"""From text to RDKit's molecules and patterns."""

from rdkit import Chem

from ruleweave import UserError

_PARSER = Chem.SmilesParserParams()
# Otherwise the slip `CC O` is ethane, with the name O.
_PARSER.parseName = False  # type: ignore[assignment]


def molecule(smiles: str, longest: int) -> Chem.Mol | str:
    """Return the molecule or, if there is none, the reason."""
    if not smiles:
        return "the SMILES is blank"
    if len(smiles) > longest:
        return f"the SMILES has {len(smiles):,} characters, and `longest` is {longest:,}"
    # RDKit would drop other characters from either end, and read what is left.
    if smiles.isascii() and smiles.isprintable():
        if (found := Chem.MolFromSmiles(smiles, _PARSER)) and found.GetNumAtoms():
            return found
        raw = Chem.MolFromSmiles(smiles, sanitize=False)
        if raw and (problems := Chem.DetectChemistryProblems(raw)):
            return f"RDKit refuses it ({' '.join(problems[0].Message().split()).rstrip('.')})"
    return "the SMILES does not parse"


def pattern(name: str, smarts: str) -> Chem.Mol:
    found = Chem.MolFromSmarts(smarts) if smarts.isascii() and len(smarts.split()) == 1 else None
    if not found:
        raise UserError(f"substructures: {name!r} is {smarts!r}, which does not parse as SMARTS.")
    return found
