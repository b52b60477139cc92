from pathlib import Path

from ruleweave_testing import parametrize_with_checks

OPTIONS = {
    "smiles": {"path": Path(__file__).with_name("molecules.csv")},
    "dmpnn": {"hidden": 8, "depth": 2, "dropout": 0.1},
}


@parametrize_with_checks("ruleweave-chem", options=OPTIONS)
def test_conformance(check):
    check()
