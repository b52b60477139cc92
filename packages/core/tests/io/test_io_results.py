import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruleweave.io.results import read_csv, write_csv

TEXT = st.text() | st.text("'=+-@ \t\r\n\",;1.e\ufeff\0", max_size=5)


@pytest.mark.parametrize(
    ("text", "written"),
    [
        *[(text, text) for text in ("-", "+", "-1.5", "+1e3", "a=b", "'tis", "007")],
        *[(text, f"'{text}") for text in ("=A1", "@x", "-1+2", "+x", "'=A1", " =A1")],
        ("a;=A1", '"a;=A1"'),
    ],
)
def test_only_formulas_get_an_apostrophe(tmp_path, text, written):
    write_csv(pd.DataFrame({text: [text, None], "n": [-0.5, None]}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == f"{written},n\n{written},-0.5\n,\n"


@settings(deadline=None)
@given(
    st.integers(1, 3).flatmap(lambda n: st.lists(st.tuples(*[TEXT] * n), min_size=1, max_size=4))
)
def test_any_text_comes_back_exactly(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_csv(pd.DataFrame(rows[1:], columns=list(rows[0])), path)
    frame = read_csv(path)
    assert [tuple(frame.columns), *map(tuple, frame.to_numpy())] == rows


def test_the_table_reader_removes_the_apostrophe_too(tmp_path, read):
    write_csv(pd.DataFrame({"id": ["=A1", "'@b", " =c"], "-x": list("abc")}), tmp_path / "a.csv")
    rows = read(nodes={"n": {"path": "a.csv", "id": "id"}}).nodes["n"]
    assert (rows.ids.tolist(), list(rows.columns)) == (["=A1", "'@b", "=c"], ["-x"])
