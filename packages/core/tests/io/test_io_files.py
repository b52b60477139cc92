import bz2
import gzip
import lzma
import zipfile
from io import BytesIO

import pandas as pd
import pytest

from ruleweave.errors import UserError

CLEAN = "id,kind,price\n007,cat,1234.5\nNA,dog,-2\n"
FRAME = pd.DataFrame({"id": ["007", "NA"], "kind": ["cat", "dog"], "price": [1234.5, -2]})
SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "title": "Pets, 2024\n\n" + CLEAN,
    "padded title": "Pets,,\n,,\nExported,2024-01-01,\n" + CLEAN,
    "comments": "# one, two, three\n# four\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n \n,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": '"id", "kind", "price"\n"007", "cat", "1,234.5"\n"NA", "dog", "-2"',
    "decimal commas": "id;kind;price\n007;cat;1.234,5\nNA;dog;-2\n",
    "total": CLEAN + "Total,,1232.50\n",
    "row index": ",id,kind,price\n0,007,cat,1234.5\n1,NA,dog,-2\n",
}


def cells(rows):
    return {name: column.spelled().tolist() for name, column in rows.columns.items()}


def assert_pets(rows):
    assert rows.ids.tolist() == ["007", "NA"]
    assert cells(rows) == {"kind": ["cat", "dog"], "price": ["1234.5", "-2"]}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_reads_the_same_however_it_is_saved(nodes, form):
    assert_pets(nodes(SAVED_AS[form], id="ID"))


@pytest.mark.parametrize("form", SAVED_AS)
def test_the_header_is_found_with_no_key_to_look_for(nodes, form):
    rows = nodes(SAVED_AS[form])
    assert list(rows.columns) == ["id", "kind", "price"]
    assert rows.columns["price"].values.tolist() == [1234.5, -2]


def zipped(content, names=("pets/a", "__MACOSX/pets/._a")):
    with zipfile.ZipFile(file := BytesIO(), "w") as archive:
        archive.mkdir("pets")
        for name in names:
            archive.writestr(name, content)
    return file.getvalue()


PACKERS = {"": bytes, ".GZ": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}


@pytest.mark.parametrize(("suffix", "pack"), [*PACKERS.items(), (".zip", zipped)])
def test_every_format_gives_the_same_table(nodes, suffix, pack):
    assert_pets(nodes(pack(CLEAN.encode()), f"a.CSV{suffix}", id="id"))
    assert_pets(nodes(pack(FRAME.to_parquet()), f"a.Parquet{suffix}", id="id"))


@pytest.mark.parametrize(
    ("names", "message"), [(["a.csv", "b.csv"], "has 2 files"), (["a.xlsx"], "a workbook")]
)
def test_an_archive_must_hold_one_table(nodes, names, message):
    with pytest.raises(UserError, match=f"a.zip: .*{message}"):
        nodes(zipped(CLEAN, names), "a.zip")


@pytest.mark.parametrize(
    "content", ["007,cat,1234.5\nNA,dog,-2\n", "\ufeff\n007;cat;1.234,5\r\nNA;dog;-2", CLEAN]
)
def test_columns_name_a_file_that_has_no_header(nodes, content):
    assert_pets(nodes(content, id="id", columns=["id", "kind", "price"]))
    with pytest.raises(UserError, match="`columns:` has 4 names"):
        nodes(content, columns=[*"abcd"])


@pytest.mark.parametrize(
    "content",
    [
        "0,0,7\n1,2,3\n",
        "6,148,33.6\n1,85,26.6\n",
        "1.5e+00,2.5e-01,3.0e+00\n1e+00,2e+00,3e+00\n",
        "5.1,3.5,setosa\n4.9,3.0,setosa\n7.0,3.2,versicolor\n",
        "low,big,bad\nlow,small,good\nhigh,big,bad\n",
        "2024-01-01,3.5,1\n2024-01-02,3.6,2\n",
        ".5,-.3,+1\n1,2,3\n",
        "?,3.5,cat\n4.9,3.0,cat\n7.0,3.2,dog\n",
    ],
)
def test_a_first_row_of_data_is_not_taken_for_names(nodes, content):
    with pytest.raises(UserError, match=r"nodes.csv:1: .* data, not names. .*`columns:`"):
        nodes(content)
    assert len(nodes(content, columns=[*"abc"])) == content.count("\n")


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("2021,2020,2019", "1,2,3"),
        ("0,1,2", "0,1,1\n1,0,2"),
        ("400,410.5,420,430,440,450,460,475", "1,2,3,4,5,6,7,8"),
        ("sample,7157,672", "a,2,3"),
        ("2024-01-01,2024-01-02", "1,2"),
        ("0,1,2,spam", "1,2,3,spam\n4,5,6,ham"),
        ("age,smoker,diabetic", "50,smoker,diabetic\n40,non-smoker,healthy"),
        ("Red,Green,Blue", "Red,,Blue\n,Green,Blue"),
    ],
)
def test_names_may_be_numbers_or_come_again_as_ticks(nodes, header, rows):
    assert [*nodes(f"{header}\n{rows}\n").columns] == header.split(",")


def test_columns_vouch_for_a_header_of_any_numbers(nodes):
    assert len(nodes("7157,672\n1,2\n", columns=["7157", "672"])) == 1


def test_an_index_is_a_column_only_when_it_is_a_key(read, nodes):
    frame = FRAME.set_index("id")
    assert_pets(read(nodes={"n": {"path": frame, "id": "id"}}).nodes["n"])
    assert_pets(nodes(frame.to_parquet(), "a.parquet", id="id"))
    assert list(read(nodes={"n": frame}).nodes["n"].columns) == ["kind", "price"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("tags\na|b\nc\nd\n", {"tags": ["a|b", "c", "d"]}),
        ("a,b\nx;y;z,u\nv;w;t,u\n", {"a": ["x;y;z", "v;w;t"], "b": ["u", "u"]}),
        ("# rooms,b\n2,3\n", {"# rooms": ["2"], "b": ["3"]}),
        ("a,b\nx,y\n#z,w\n", {"a": ["x", "#z"], "b": ["y", "w"]}),
        ("a,n\ntotal,2\ntotal,2\n", {"a": ["total", "total"], "n": ["2", "2"]}),
        ("a,b,c\nx,y,z\nAl B,,\n", {"a": ["x", "Al B"], "b": ["y", ""], "c": ["z", ""]}),
        ("Sales\nshop,2023,2024\nx,2,3\n", {"shop": ["x"], "2023": ["2"], "2024": ["3"]}),
    ],
)
def test_data_that_looks_like_decoration_is_kept(nodes, content, expected):
    assert cells(nodes(content)) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the table is empty"),
        ("id,x\n", "the table is empty"),
        ("id,x,x\n1,2,3\n", "nodes.csv:1: 2 columns are named 'x'"),
        ("id,,x\n1,2,3\n", "nodes.csv:1: column 2 has values but no name"),
        ("id,x\n1,2\n3\n", "nodes.csv:3: .* 2 columns, but '3' has 1"),
        ("id,x\n1,2,5\n", "nodes.csv:2: .* '1,2,5' has 3. Put quotes"),
        ('id,x\n1,"a\n2,b\n', "nodes.csv:2: a quoted cell does not end"),
        ("id,x\n1,2\n,3\n", "nodes.csv:3: column 'id' is blank"),
        ('Title\n\nid,x\n1,"a\nb"\n\n1,c\n', "nodes.csv:7: the id '1' is .* at .*nodes.csv:4"),
        ("Title\n\nid,x\n1,a\n\n1,c\n", "nodes.csv:6: the id '1' is .* at .*nodes.csv:4"),
        ("ids,x\n1,2\n", "no column 'id' for `id:`. Did you mean 'ids'"),
        ("key,kind\n1,id\n2,x\n", "no column 'id'"),
        ("id,x\na,0\nb,1\ntotal,1\n", "nodes.csv:4: .* looks like a total"),
        ("id,k,x\na,b,2\nc,d,3\nTotal,,9\n", "nodes.csv:4: .* looks like a total"),
        (
            "id,x,y\na,1,2\n,,\nSource: us,,\nDraft,,\n",
            "nodes.csv:4: 'Source: us' looks like a note",
        ),
        ("id,x\na,2\nid,x\nb,3\n", "nodes.csv:3: the header is repeated"),
        ("id\nZürich\n".encode("cp1252"), "Save it as UTF-8"),
        ("id\n1\n".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_faulty_table_is_refused_at_its_line(nodes, content, message):
    with pytest.raises(UserError, match=message):
        nodes(content, id="id")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        *[(name, "cannot read") for name in ("a.csv.gz", "a.zip")],
        ("a.parquet", "not a sound Parquet"),
        *[(name, "a workbook .* as CSV") for name in ("a.xlsx", "a.XLSM")],
        *[(name, "Unpack it") for name in ("a.tar.gz", "a.csv.zst")],
    ],
)
def test_a_file_that_cannot_be_read_is_named(nodes, name, message):
    with pytest.raises(UserError, match=f"{name}: .*{message}"):
        nodes(CLEAN, name)


def test_a_missing_file_gets_the_nearest_name(tmp_path, read):
    (tmp_path / "nodes.csv").touch()
    with pytest.raises(UserError, match=r"no such file\. Did you mean 'nodes\.csv'"):
        read(nodes={"n": "node.csv"})
