import lzma
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from rdkit import Chem

import ruleweave as rw
from ruleweave.report.settings import data_sets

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
    smiles = "C/C=C/[C@H](N)C1CC2CCC1c1ccncc12"
    spellings = Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(smiles), 10, randomSeed=1)
    isomers = {"atom": smiles.replace("@", "@@"), "bond": smiles.replace("=C/", "=C\\")}
    graph = of(smiles, *spellings, *isomers.values(), descriptors=False)
    owners = graph.edges["part_of"].receivers
    for name, own, isomer in (
        ("atom", owners, 11),
        ("bond", owners[graph.edges["bond"].senders], 12),
    ):
        rows = pd.DataFrame({key: cells(graph, name, key) for key in graph.sets[name].columns})
        contents = [Counter(map(tuple, each.to_numpy())) for _, each in rows.groupby(own)]
        assert contents[:11] == [contents[0]] * 11
        assert contents[isomer] != contents[0]


def test_the_tables_columns_are_features_only_if_listed():
    patterns = {"ring": "[R]", "hydroxyl": "[OX2H]"}
    assert all(name.startswith("rdkit_") for name in read().nodes["graph"].inputs)
    graph = read(descriptors=False, substructures=patterns, features=["carbons", "ring"])
    assert graph.nodes["graph"].inputs == ("carbons", "ring")
    assert graph.column("graph", "ring").values.tolist() == [0, 1, 1, 0, 0]
    assert graph.column("graph", "hydroxyl").values.tolist() == [1, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("split", "groups"), [("random", "0001111233456"), ("scaffold", "0000000111200")]
)
def test_spellings_salts_and_stereoisomers_share_a_group(split, groups):
    ethanols = "CCO", "OCC", "[2H]C([2H])(C)O"
    alanines = "C[C@H](N)C(=O)O", "C[C@@H](N)C(=O)O", "Cl.CC(N)C(=O)O", "CC(N)C(=O)[O-].[Na+]"
    rings = "Cc1ccncc1", "c1ccncc1", "c1cc[nH+]cc1.[Cl-]", "c1ccccc1"
    graph = of(*ethanols, *alanines, *rings, "*C", "*N", split=split, descriptors=False)
    assert pd.factorize(graph.nodes["graph"].groups)[0].tolist() == [*map(int, groups)]


def test_descriptors_are_standardised_even_if_most_are_zero():
    alkanes = pd.DataFrame({"smiles": ["C" * n for n in range(1, 6)], "boils": [*range(5)]})
    found = rw.check({"data": {"format": "smiles", "path": alkanes}, "predict": ["boils"]})
    assert found.schema.sets["graph"].encoding.scaling.method == "standard"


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


def test_the_report_counts_the_rows_left_out():
    found = rw.check({"data": of("C(", "CC", "CO", descriptors=False)})
    assert data_sets(found)[1].size == "2 rows, without 1 that could not be read"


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


@pytest.mark.parametrize(("name", "text"), [("a.smiles.xz", "CO b\n"), ("a.csv.xz", "CO,b\n")])
def test_a_compressed_file_with_no_header(tmp_path, name, text):
    (tmp_path / name).write_bytes(lzma.compress(text.encode()))
    listing = read(tmp_path / name, id="name", columns=["smiles", "name"]).nodes["graph"].listing
    assert (listing["id"].tolist(), listing["smiles"].tolist()) == (["b"], ["CO"])
