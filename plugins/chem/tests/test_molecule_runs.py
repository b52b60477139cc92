import numpy as np
import pandas as pd
import pytest
from rdkit import Chem

import ruleweave as rw
from ruleweave_keras import collection, predictor

pytestmark = pytest.mark.tensorflow


@pytest.fixture(scope="module")
def run():
    rows = [("C" * n + end, n + 0.5, end == "O") for n in range(1, 13) for end in ("", "O", "N")]
    table = pd.DataFrame([("C(", 99.5, True), *rows], columns=["smiles", "size", "alcohol"])
    table = table.astype({"alcohol": "boolean"}).assign(answer=table["size"])
    table.loc[3, "size"] = table.loc[7, "alcohol"] = None
    settings = {
        "data": {"format": "smiles", "path": table},
        "predict": ["graph.size", "alcohol"],
        "model": {"hidden": 16, "depth": 2},
        "train": {"epochs": 80, "learning_rate": 0.02},
    }
    return rw.run(settings)


def test_it_learns_two_targets_with_blanks_from_the_structure_alone(run):
    assert run.settings["model"]["name"] == "dmpnn"
    assert run.metrics["test"]["size"]["r2"] > 0.9
    assert run.metrics["test"]["alcohol"]["accuracy"] == 1
    assert "answer" not in run.schema.sets["graph"].encoding.numbers
    assert run.schema.targets[0].center < 8  # The label of the bad row counts for nothing.
    assert run.predictions["size"].isna().tolist() == [True] + [False] * 36


def test_new_molecules_are_ranked_and_bad_rows_keep_their_places(run, tmp_path):
    (tmp_path / "new.csv").write_text("smiles\nCCO\n=bad\n\nCCCCCCCCCC\nCCCCCN\n")
    for _ in range(2):  # Earlier predictions may be replaced.
        found = run.predict(tmp_path / "new.csv", tmp_path / "ranked.csv")
    assert found["id"].tolist() == [*"01234"]
    assert found["smiles"].tolist() == ["CCO", "=bad", "", "CCCCCCCCCC", "CCCCCN"]
    assert found["size_rank"].tolist() == [3, pd.NA, pd.NA, 1, 2]
    assert found["alcohol"].tolist() == [True, pd.NA, pd.NA, False, False]
    assert found["alcohol_rank"][0] == 1
    lines = (tmp_path / "ranked.csv").read_text().splitlines()
    assert lines[2:4] == ["1,'=bad,the SMILES does not parse,,,,,", "2,,the SMILES is blank,,,,,"]
    with pytest.raises(rw.UserError, match="exists"):
        run.predict(tmp_path / "new.csv", tmp_path / "new.csv")
    with pytest.raises(rw.UserError, match="'1' was left out"):
        run.explain(1, data=tmp_path / "new.csv")


def test_copies_of_a_molecule_share_a_rank(run):
    aspirin = Chem.MolToRandomSmilesVect(Chem.MolFromSmiles("CC(=O)Oc1ccccc1C(=O)O"), 40, 1)
    found = run.predict(pd.DataFrame({"smiles": ["C", "C" * 40, *aspirin, "C"]}))
    assert found["size_rank"].tolist() == [42, 1, *[2] * 40, 42]


def test_a_prediction_depends_on_no_other_row(run, monkeypatch):
    odd = pd.DataFrame({"smiles": ["OCC", "[U]", "[Na+].[Cl-]", "c1ccccc1[Se]", "*C", "CCO"]})
    together = run.predict(odd)["size"]
    assert np.isfinite(together).all()
    assert together[0] == pytest.approx(together[5], rel=1e-4)
    assert run.predict(odd[1:2])["size"][0] == pytest.approx(together[1], rel=1e-4)
    for module in (collection, predictor):
        monkeypatch.setattr(module, "PIECE", 10)
    np.testing.assert_allclose(run.predict(odd)["size"], together, rtol=1e-4)
