from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from rdkit import Chem

import ruleweave as rw

SAMPLE = Path(__file__).with_name("molecules.csv")


def read(path=SAMPLE, **options):
    return rw.read({"format": "smiles", "path": path, **options})


def of(*smiles, **options):
    return read(pd.DataFrame({"smiles": smiles}), **options)


def cells(graph, name, column):
    return graph.column(name, column).spelled().tolist()


def test_a_salt_gives_its_atoms_and_both_directions_of_its_bonds():
    graph = of("CC(=O)[O-].[Na+]")
    assert cells(graph, "atom", "element") == ["C", "C", "O", "O", "Na"]
    assert cells(graph, "atom", "formal_charge") == ["0", "0", "0", "-1", "1"]
    assert cells(graph, "atom", "hydrogens") == ["3", "0", "0", "0", "0"]
    assert cells(graph, "atom", "period") == ["2", "2", "2", "2", "3"]
    bonds = graph.edges["bond"]
    found = set(zip(bonds.senders, bonds.receivers, cells(graph, "bond", "bond_type"), strict=True))
    forth = {(0, 1, "single"), (1, 2, "double"), (1, 3, "single")}
    assert found == forth | {(b, a, kind) for a, b, kind in forth}
    assert graph.column("graph", "rdkit_MolWt").values[0] == pytest.approx(82.03, abs=0.01)


def test_case_tells_benzene_from_cyclohexane():
    graph = read()
    aromatic, wholes = graph.column("atom", "aromatic").values, graph.edges["part_of"].receivers
    assert pd.Series(aromatic).groupby(wholes).sum().tolist() == [0, 6, 0, 0, 0]


def test_no_column_depends_on_how_the_smiles_is_written():
    def contents(smiles, name):
        graph = of(smiles, descriptors=False)
        columns = (cells(graph, name, key) for key in graph.sets[name].columns)
        return Counter(zip(*columns, strict=True))

    smiles = "C/C=C/[C@H](N)C1CC2CCC1c1ccncc12"
    for other in Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(smiles), 10, randomSeed=1):
        assert contents(other, "atom") == contents(smiles, "atom")
        assert contents(other, "bond") == contents(smiles, "bond")
    assert contents(smiles.replace("@", "@@"), "atom") != contents(smiles, "atom")
    assert contents(smiles.replace("=C/", "=C\\"), "bond") != contents(smiles, "bond")


def test_the_tables_columns_are_features_only_if_listed():
    patterns = {"ring": "[R]", "hydroxyl": "[OX2H]"}
    assert all(name.startswith("rdkit_") for name in read().nodes["graph"].inputs)
    graph = read(descriptors=False, substructures=patterns, features=["carbons", "ring"])
    assert graph.nodes["graph"].inputs == ("carbons", "ring")
    assert graph.column("graph", "ring").values.tolist() == [0, 1, 1, 0, 0]
    assert graph.column("graph", "hydroxyl").values.tolist() == [1, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("split", "groups"), [("random", [0, 0, 1, 1, 1, 2, 3]), ("scaffold", [0, 0, 0, 0, 0, 1, 1])]
)
def test_spellings_salts_and_stereoisomers_share_a_group(split, groups):
    alanines = "C[C@H](N)C(=O)O", "C[C@@H](N)C(=O)O", "Cl.CC(N)C(=O)O"
    graph = of("CCO", "OCC", *alanines, "Cc1ccccc1", "Oc1ccccc1.O", split=split)
    assert pd.factorize(graph.nodes["graph"].groups)[0].tolist() == groups


def test_each_bad_row_is_reported_with_its_line_and_rdkit_is_silent(tmp_path, caplog, capfd):
    path = tmp_path / "new.csv"
    path.write_text(
        f"SMILES\nCCO\nC1CC\n\nC(C)(C)(C)(C)C\nCC O\nCCé\n{'C' * 1001}\n[U]\n\n", "utf-8"
    )
    molecules = read(path).nodes["graph"]
    assert molecules.ids.tolist() == ["0", "7"]
    assert len(molecules.listing["id"]) == 8
    reasons = "not parse", "blank", "valence", "not parse", "not parse", "1,001 characters"
    for line, (reason, message) in enumerate(zip(reasons, caplog.messages, strict=True), 3):
        assert message.startswith(f"{path}:{line}: ")
        assert reason in message
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "\ufeffMy library\r\n\r\nname;Canonical_SMILES\r\nsome acid; C#N \r\nb;CO\r\n"),
        ("a.smi", "# My library\nSMILES Name\nC#N\tsome acid\n\nCO b\n"),
    ],
)
def test_files_as_users_save_them(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    listing = read(tmp_path / name, id="name").nodes["graph"].listing
    assert (listing["id"].tolist(), listing["smiles"].tolist()) == (
        ["some acid", "b"],
        ["C#N", "CO"],
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"path": pd.DataFrame({"mol": ["C"]})}, "'mol' holds the SMILES"),
        ({"smiles": "smile"}, "Did you mean 'smiles'"),
        ({"smiles": "name"}, "molecules.csv:2: 'ethanol' is left out.*No other row"),
        ({"substructures": {"acid": "C(=O"}}, "'acid'.*SMARTS"),
        ({"substructures": {"Alcohol": "[OH]"}}, "'Alcohol' is also a column"),
        ({"split": "scafold"}, "no column 'scafold'.*`scaffold`"),
        ({"features": ["smiles"]}, "holds the SMILES"),
    ],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises(rw.UserError, match=message):
        read(**options)
