import gzip
import re

import numpy as np
import pytest

import ruleweave as rw
from ruleweave.io.problems.tours import read_tour

TRIANGLE = """NAME: triangle
TYPE: TSP
DIMENSION: 3
EDGE_WEIGHT_TYPE: EUC_2D
NODE_COORD_SECTION
7 0 0
3 3 0
5 3 4
EOF
"""
MATRIX = [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]
LAYOUTS = {
    "FULL_MATRIX": "9999 1 2 3 1 9999 4 5 2 4 9999 6 3 5 6 9999",
    "UPPER_ROW": "1 2 3 4 5 6",
    "LOWER_ROW": "1 2 4 3 5 6",
    "UPPER_COL": "1 2 4 3 5 6",
    "LOWER_COL": "1 2 3 4 5 6",
    "UPPER_DIAG_ROW": "0 1 2 3 0 4 5 0 6 0",
    "LOWER_DIAG_ROW": "0 1 0 2 4 0 3 5 6 0",
    "UPPER_DIAG_COL": "0 1 0 2 4 0 3 5 6 0",
    "LOWER_DIAG_COL": "0 1 2 3 0 4 5 0 6 0",
}


def explicit(layout, numbers, size=4):
    head = f"DIMENSION: {size}\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout}\n"
    return f"{head}EDGE_WEIGHT_SECTION\n{numbers}\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "a.tsp").write_bytes(text.encode())
        return rw.problems.read("tsp", tmp_path / "a.tsp")

    return read


@pytest.mark.parametrize(
    ("metric", "a", "b", "distance"),
    [
        ("EUC_2D", "0 0", "1.5 2", 3),  # 2.5 rounds up, not to even.
        ("EUC_2D", "0 0", "1 1", 1),
        ("CEIL_2D", "0 0", "1 1", 2),
        ("CEIL_2D", "0 0", "3 4", 5),
        ("ATT", "0 0", "10 0", 4),  # √10, rounded up.
        ("ATT", "0 0", "30 10", 10),
        ("GEO", "0 0", "0 1", 112),  # A degree is 111.3 km, and one is added.
        ("GEO", "0 0", "0.59 0", 110),  # 59 minutes, though 0.59 is nearer to 1 degree.
        ("GEO", "0 0", "0.62 0", 116),  # 62 minutes, which ali535 has.
        ("GEO", "0 0", "0 100", 11133),  # 6378.388 × 3.141592 × 100 / 180 is 11,132.4.
        ("GEO", "-0.30 0", "0.30 0", 112),
        ("MAN_2D", "0 0", "3 4", 7),
        ("MAX_3D", "0 0 0", "3 4 -9", 9),
        ("EUC_3D", "0 0 0", "2 3 6", 7),
    ],
)
def test_a_distance_follows_the_specification(read, metric, a, b, distance):
    problem = read(f"DIMENSION: 2\nEDGE_WEIGHT_TYPE: {metric}\nNODE_COORD_SECTION\n1 {a}\n2 {b}")
    assert problem.distances([0, 1, 0], [1, 0, 0]).tolist() == [distance, distance, 0]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("gap", [" ", "\n"])
def test_every_layout_gives_the_same_matrix_wherever_its_lines_break(read, layout, gap):
    problem = read(explicit(layout, LAYOUTS[layout].replace(" ", gap)))
    assert (problem.weights.tolist(), problem.ids) == (MATRIX, [1, 2, 3, 4])


def test_places_for_show_are_matched_by_id_and_give_no_distances(read):
    shown = "DISPLAY_DATA_SECTION\n2 20 0\n1 10 0\n4 40 0\n3 30 0"
    problem = read(explicit("UPPER_ROW", LAYOUTS["UPPER_ROW"]) + shown)
    assert problem.plane()[:, 0].tolist() == [10, 20, 30, 40]
    assert problem.verify([0, 1, 2, 3]) == 1 + 4 + 6 + 3


@pytest.mark.parametrize(
    "text",
    [
        TRIANGLE,
        "\ufeff" + TRIANGLE.replace("\n", " \r\n\r\n"),
        TRIANGLE.replace(": ", " : ").replace("EOF\n", ""),
        TRIANGLE.replace(":", "").replace(" ", "\t").lower(),
        TRIANGLE.replace("TSP", "TSP (by hand)\nCOMMENT: a: b\nCOMMENT: 12"),
        TRIANGLE.replace("SECTION", "SECTION:").replace("5 3 4", "005 3.0e+00 +4.") + "bye\n1",
    ],
)
def test_spelling_does_not_matter_and_ids_are_the_files_own(read, text):
    problem = read(text)
    assert (problem.ids, problem.verify([0, 1, 2])) == ([7, 3, 5], 12)


def test_a_file_may_be_gzipped_and_have_any_name(tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(TRIANGLE.encode()))
    assert str(rw.problems.read("tsp", tmp_path / "a.txt.gz")) == "triangle, 3 cities, EUC_2D"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("TSP", "ATSP", ":2: the TYPE 'ATSP' is not supported"),
        ("EUC_2D", "XRAY1", ":4: the EDGE_WEIGHT_TYPE 'XRAY1' is not supported"),
        ("EOF", "DEPOT_SECTION\n7\n-1", ":9: DEPOT_SECTION is not supported"),
        ("EOF", "EDGE_WEIGHT_SECTION\n1 2 3", ":9: distances are listed, but line 4 says EUC_2D"),
        ("DIMENSION", "DIMENSON", ":3: no keyword 'DIMENSON'. Did you mean 'DIMENSION'?"),
        ("DIMENSION: 3\n", "", ": there is no DIMENSION"),
        (": 3", ": 2", ":3: DIMENSION is 2, but NODE_COORD_SECTION has 3 cities"),
        (": 3", f": {10**15}", ":3: DIMENSION is 1,000,000,000,000,000, but"),
        (": 3", ": -3", ":3: DIMENSION is '-3'"),
        ("3 3 0", "3 3,5 0", ":7: '3,5' in NODE_COORD_SECTION is no number"),
        ("3 3 0", "3 nan 0", ":7: 'nan' in"),
        ("3 3 0", "Rome 3 0", ":7: 'Rome' in NODE_COORD_SECTION is no number"),
        (TRIANGLE[TRIANGLE.index("DIM") : TRIANGLE.index("7")], "", ":3: '7 0 0' is in no section"),
        ("3 3 0", "3 3", ":7: '3 3' should be"),
        ("3 3 0", "3.5 3 0", ":7: '3.5 3 0' should be"),
        ("3 3 0", "7 3 0", ":7: the city 7 is already on line 6"),
        ("NODE_COORD_SECTION\n", "", ":5: '7 0 0' is in no section"),
        ("EOF\n", "EOF\n" + TRIANGLE, ":13: EDGE_WEIGHT_TYPE is already on line 4"),
    ],
)
def test_a_fault_is_named_with_its_line(read, old, new, message):
    with pytest.raises(rw.UserError, match=re.escape(f"a.tsp{message}")):
        read(TRIANGLE.replace(old, new))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (explicit("UPPER_ROW", "1 2 3", 10**9), ":1: DIMENSION is 1,000,000,000, for which"),
        (explicit("UPPER_ROW", LAYOUTS["UPPER_DIAG_ROW"]), "has 6 weights, but there are 10"),
        (explicit("UPPER", "1"), ":3: the EDGE_WEIGHT_FORMAT 'UPPER' is not supported"),
        (explicit("LOWER_ROW", "1\n2 4\n3 -5 6"), ":7: the distance from city 4 to 2 is negative"),
        (explicit("FULL_MATRIX", "0 1\n2 0", 2), ":5: the distance from city 1 to 2 differs"),
    ],
)
def test_a_faulty_matrix_is_refused(read, text, message):
    with pytest.raises(rw.UserError, match=re.escape(message)):
        read(text)


@pytest.mark.parametrize("body", ["5\n7\n3\n-1\nEOF", "5 7 3 -1 -1", "5 7\n3"])
def test_a_tour_is_read_by_ids(read, tmp_path, body):
    (tmp_path / "a.tour").write_text(f"TYPE : TOUR\nDIMENSION : 3\nTOUR_SECTION\n{body}")
    assert np.array_equal(read_tour(tmp_path / "a.tour", read(TRIANGLE)), [2, 0, 1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("TOUR_SECTION\n5\n7\n5", ":4: 5 is visited twice"),
        ("TOUR_SECTION\n5\n1\n3", ":3: 1 is no city"),
        ("TOUR_SECTION\n5 7 -1", ":1: the tour leaves out '3'"),
        ("TOUR_SECTION\n5 7 3 -1\n3 5 7 -1", ":2: -1 ends the tour, but more follows"),
        ("DIMENSION: 4\nTOUR_SECTION\n5 7 3", ":1: DIMENSION is 4, but there are 3 cities"),
        ("NAME: none", ": there is no TOUR_SECTION"),
    ],
)
def test_a_wrong_tour_is_refused(read, tmp_path, text, message):
    (tmp_path / "a.tour").write_text(text)
    with pytest.raises(rw.UserError, match=re.escape(f"a.tour{message}")):
        read_tour(tmp_path / "a.tour", read(TRIANGLE))
