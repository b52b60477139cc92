from datetime import date

import numpy as np
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from ruleweave.errors import UserError
from ruleweave.io.columns import as_column

JANUARY_31 = 19_753


@pytest.mark.parametrize(
    ("cells", "kind", "values", "labels"),
    [
        (["0", "1.0", ""], "boolean", [0, 1, nan], ("0", "1")),
        (["Yes", "no", "YES", "Yes"], "boolean", [1, 0, 1, 1], ("no", "Yes")),
        (["TRUE", "NA"], "boolean", [1, nan], ("FALSE", "TRUE")),
        ([True, None], "boolean", [1, nan], ("False", "True")),
        (np.array([1.0, nan]), "boolean", [1, nan], ("0", "1")),
        (["1e3", "+.5", "N/A", "null", "NaN", "NA"], "number", [1000, 0.5, *[nan] * 4], ()),
        (["1,234.5", "12,34,567", "−2"], "number", [1234.5, 1234567, -2], ()),
        (["1 234,5", "1.000", "0,25"], "number", [1234.5, 1000, 0.25], ()),
        (["1.234", "2.345"], "number", [1.234, 2.345], ()),
        ([2, "3", None], "number", [2, 3, nan], ()),
        (pd.Series([2, None], dtype="Int64"), "number", [2, nan], ()),
        (pd.to_timedelta(["36h", None]), "number", [1.5, nan], ()),
        ([None, ""], "number", [nan, nan], ()),
        ([], "number", [], ()),
        (["007", "10", "9"], "class", [0, 2, 1], ("007", "9", "10")),
        (["b", "A ", "a", "a"], "class", [1, 0, 0, 0], ("a", "b")),
        (["t", "f"], "class", [1, 0], ("f", "t")),
        (["none", "-", "+", "Na"], "class", [3, 1, 0, 2], ("+", "-", "Na", "none")),
        (["NA", "DE"], "class", [1, 0], ("DE", "NA")),
        (["NA", "EMEA", "Other"], "class", [1, 0, 2], ("EMEA", "NA", "Other")),
        (["NA", "HIGH", "LOW"], "class", [nan, 0, 1], ("HIGH", "LOW")),
        ([None, "$1,234.50", "-$2", "$-3", "0"], "number", [nan, 1234.5, -2, -3, 0], ()),
        (["1.234,50\u00a0€", "-2 €"], "number", [1234.5, -2], ()),
        (["$", "$$"], "class", [0, 1], ("$", "$$")),
        (["NA", "YES", "NO"], "boolean", [nan, 1, 0], ("NO", "YES")),
        (["1.2.10", "1.2.11"], "class", [0, 1], ("1.2.10", "1.2.11")),
        (pd.Categorical(["y", "x", None]), "class", [1, 0, nan], ("x", "y")),
        ([date(1970, 1, 3), None], "date", [2, nan], ()),
        (pd.to_datetime(["1970-01-02 14:00+02:00"]), "date", [1.5], ()),
        (["August 1st, 1970", "1 August 1970"], "date", [212, 212], ()),
        (["13/01/1970", "01/02/1970", None], "date", [12, 31, nan], ()),
        (["01/13/1970", "01/02/1970"], "date", [12, 1], ()),
    ],
)
def test_cells_are_typed(cells, kind, values, labels):
    column = as_column(cells)
    assert (column.kind, column.labels, column.doubt) == (kind, labels, None)
    assert_array_equal(column.values, values)


@pytest.mark.parametrize(
    "day",
    [
        *["2024-01-31", "2024/1/31", "31.01.2024", "1/31/24", "31 Jan 2024", "January 31, 2024"],
        *["Wednesday, January 31st, 2024", "Wed 31st Jan 2024"],
    ],
)
@pytest.mark.parametrize(
    ("time", "fraction"),
    [("", 0), (" 6:00", 0.25), (" 12:00 GMT", 0.5), ("T20:00:00+02:00", 0.75), (" 6:00 PM", 0.75)],
)
def test_every_spelling_of_a_date_is_one_moment(day, time, fraction):
    assert as_column([day + time]).values.tolist() == [JANUARY_31 + fraction]


def test_labels_do_not_depend_on_the_order_of_rows():
    cells = ["Cat", "cat", "dog", "10", "9", "DOG", "é", "e\u0301"]
    assert (
        as_column(cells).labels == as_column(cells[::-1]).labels == ("9", "10", "cat", "dog", "é")
    )


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        *[
            (["1", "2", dirty], f"nodes.csv:4: {dirty!r} in column 'x' is not a number")
            for dirty in ("12 kg", "#DIV/0!", "inf", "1e999", "(3)", "many")
        ],
        (["$1", "€2"], "nodes.csv:3: '€2' in column 'x' is not a number"),
        (["1.5", "2,5"], "nodes.csv:3: '2,5' in column 'x' is not a number like the others"),
        (["12", "1,234"], "nodes.csv:3: '1,234' in column 'x' can be read in two ways"),
        (["12", "1.234"], "`decimal: ','`"),
        (["01/02/2024", "03/04/2024"], "`dates: day-first`"),
        (["13/01/2024", "01/13/2024"], "is not a date like the others"),
        (["2024-01-31", "2024-02-30"], "nodes.csv:3: '2024-02-30' in column 'x' is not a date"),
        *[([day], "not a date") for day in ("2024-01-31 08:00 CST", "1. Mai 2024", "2024年5月1日")],
        (["9007199254740993", "2"], "too many digits"),
    ],
)
def test_a_doubtful_column_is_kept_as_classes_with_its_message(nodes, cells, message):
    column = nodes("x;y\n" + "".join(f"{cell};a\n" for cell in cells)).columns["x"]
    assert column.kind == "class"
    assert column.spelled().tolist() == cells
    assert message in column.doubt


def test_infinity_in_memory_is_doubted_too():
    assert as_column([1.5, np.inf]).doubt.startswith("row 1: 'inf'")


@pytest.mark.parametrize(
    ("cells", "options", "kind", "values"),
    [
        (["1,234"], {"decimal": ","}, "number", [1.234]),
        (["1,234"], {"decimal": "."}, "number", [1234]),
        (["01/02/1970"], {"dates": "day-first"}, "date", [31]),
        (["01/02/1970"], {"dates": "month-first"}, "date", [1]),
        (["007", "1"], {"types": {"X": "number"}}, "number", [7, 1]),
        (["0", "1"], {"types": {"x": "number"}}, "number", [0, 1]),
        (["10", "9", "3+"], {"types": {"x": "class"}}, "class", [1, 0, 2]),
        (["t", "F"], {"types": {"x": "boolean"}}, "boolean", [1, 0]),
        (["19700103"], {"types": {"x": "date"}}, "date", [2]),
        (["-1", "-1.0", "-1,0", "1"], {"missing": [-1]}, "boolean", [nan, nan, nan, 1]),
        (["?", "Unknown", "a"], {"missing": ["?", "unknown"]}, "class", [nan, nan, 0]),
        (["NA", "Asia"], {"keep_na": "X"}, "class", [1, 0]),
        (["NA", "EMEA"], {"missing": "NA"}, "class", [nan, 0]),
        (
            ["NA", "DE"],
            {"trained": {"X": ("class", False), "z": ("date", False)}},
            "class",
            [nan, 0],
        ),
        (["k. Ä.", "2"], {"missing": ["k. Ä."]}, "number", [nan, 2]),
    ],
)
def test_options_settle_a_doubt(nodes, cells, options, kind, values):
    column = nodes("x;y\n" + "".join(f"{cell};a\n" for cell in cells), **options).columns["x"]
    assert (column.kind, column.doubt) == (kind, None)
    assert_array_equal(column.values, values)


@pytest.mark.parametrize(
    ("old", "new", "value"),
    [
        ("x;y\n13.01.1970;a", "x;y\n01.02.1970;a", 31),
        ("x,y\n1/13/1970,a", "x,y\n1/2/1970,a", 1),
        ("x;y\n13.01.1970;a", "x,y\n1/14/1970,a", 13),
        ("x;y\n2,5;a", "x;y\n2,550;a", 2.55),
        ("x;y\n2,5;a", "x;y\n2.550;a", 2550),
        ("x,y\n2.5,a", 'x,y\n"2,550",a', 2550),
        ("x,y\n2.5,a", "x;y\n2,550;a", None),
        ("x;y\n2;a", "x;y\n2,550;a", None),
        ("x,y\n1970-01-13,a", "x,y\n1/2/1970,a", None),
    ],
)
def test_what_training_showed_settles_a_doubt_in_a_like_file(nodes, old, new, value):
    column = nodes(old).columns["x"]
    trained = {"x": (column.kind, False, column.notation)}
    if value is None:
        with pytest.raises(UserError, match="two ways"):
            nodes(new, trained=trained)
    else:
        assert nodes(new, trained=trained).columns["x"].values.tolist() == [value]


@pytest.mark.parametrize("kind", ["number", "boolean", "date"])
def test_a_cell_that_breaks_a_declared_kind_is_refused(nodes, kind):
    with pytest.raises(UserError, match=r"nodes\.csv:2: 'what' in column 'x' is not"):
        nodes("x\nwhat\n", types={"x": kind})
