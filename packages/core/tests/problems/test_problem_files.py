import bz2
import gzip
import io
import lzma
import random
import subprocess
import sys
import tarfile
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import ruleweave as rw
from ruleweave.io.problems import contents
from ruleweave.problems import read, read_all

CNF = "p cnf 3 2\n1 -2 0\n2 3 0\n"
PUZZLE = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79"
DIGITS = PUZZLE.replace(".", "0")
ROWS = [PUZZLE[at : at + 9] for at in range(0, 81, 9)]
HCP = (
    "TYPE : HCP\nDIMENSION : 4\nEDGE_DATA_FORMAT : EDGE_LIST\nEDGE_DATA_SECTION\n1 2\n3 2\n-1\nEOF"
)


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(data, name="f"):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return name

    return save


@pytest.mark.parametrize(
    "text",
    [
        CNF,
        "c SATLIB\np cnf 3  2 \n 1 -2 0\n2 3 0\n%\n0\n\n",
        "p cnf 3 2\n1\n-2\n0 2 3\n0",
        "p cnf 3 2\n1 -2 0 2 3 0",
        "\ufeffp cnf 3 2\r\n1\t-2 0\r\nc between\r\n\r\n+2 3 0\r\n\x1a",
        "p cnf 3 2\r1 -2 0\r2 3 0\r",
        "p cnf 3 2\n1 -2 0\n2 3\n",
        "1 -2 0\n2 3 0\n",
        "My formula\n% by me\nP CNF 3 2 c sizes\n1 -2 0 c one\n2 3 0 #two\n%\n0\nc end",
        f"```\n{CNF}```\n",
        b"c G\xf6del\n" + CNF.encode(),
        *(packer.compress(CNF.encode()) for packer in (gzip, bz2, lzma)),
    ],
    ids=range(14),
)
def test_a_formula_is_the_same_however_it_is_saved(saved, text):
    assert read("sat", saved(text)).clauses.lists() == [[1, -2], [2, 3]]


@pytest.mark.parametrize(
    ("text", "variables", "lists"),
    [
        ("p cnf 5 1\n1 0", 5, [[1]]),
        ("p cnf 0 0\n", 0, []),
        ("p cnf 1 3\n0 1 0 0", 1, [[], [1], []]),
    ],
)
def test_unused_variables_and_empty_clauses_are_kept(text, variables, lists):
    clauses = read("sat", text).clauses
    assert (clauses.variables, clauses.lists()) == (variables, lists)


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("p wcnf 2 3 9\n9 1 2 0\n4 -1 0\n10 0", [None, 4, None]),
        ("p wcnf 2 3\n9 1 2 0\n4 -1 0\n10 0", [9, 4, 10]),
        ("c new\nh 1 2 0\n4 -1 0\nH 0", [None, 4, None]),
        ("%\n0 1 2 0\n0 -1 0\n0 0", [0, 0, 0]),
        ("h 1 2 0 2.5 -1 0\n1e3 0", [None, 2.5, 1000]),
        (f"p wcnf 2 3 {2**64}\n{2**64} 1 2 0\n{2**63 - 1} -1 0\n1 0", [None, 2**63 - 1, 1]),
        ("p cnf 2 3\n1 2 0\n-1 0\n0", [1, 1, 1]),
    ],
)
def test_each_dialect_of_wcnf(text, weights):
    problem = read("maxsat", text)
    assert problem.clauses.lists() == [[1, 2], [-1], []]
    assert np.where(problem.hard, None, problem.weights).tolist() == weights


def named_edges(problem):
    graph = problem.graph
    ends = [frozenset(graph.ids[end] for end in edge) for edge in graph.edges]
    return {*graph.ids}, dict(zip(ends, graph.weights.tolist(), strict=True))


def path(*ids, weights=(1, 1)):
    return {*ids}, dict(zip(map(frozenset, (ids[:2], ids[1:3])), weights, strict=True))


GML = "graph [ node [id 1] node [id 2] node [id 3] edge [source 1 target 2 weight 2.5]\n"
GML += "edge [source 3 target 2 weight -1] ]"
WEIGHED = nx.Graph([("a", "b", {"weight": 2}), ("b", "c", {"weight": -1})])


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("c lone 4\np edge 4 2\ne 1 2\ne 3 2\n", path(1, 2, 3, 4)),
        ("p col 3 4\ne 1 2\ne 2 1\ne 2 3\ne 3 2", path(1, 2, 3)),
        ("p edge 3 2\ne 1 2\ne 2 1\ne 2 3\ne 3 2", path(1, 2, 3)),
        ("p edge 3 4\ne 1 2\ne 2 3", path(1, 2, 3)),
        ("p edge 3 3\ne 1 2\ne 2 2\ne 2 3", path(1, 2, 3)),
        ("p td 3 2\n1 2\n2 3", path(1, 2, 3)),
        (f"4 2 \n1 2 -1\n2 3 {2**63 - 1}\n", path(1, 2, 3, 4, weights=(-1, 2**63 - 1))),
        (HCP, path(1, 2, 3, 4)),
        ("# SNAP\r\n70\t0\r\n0\t70\r\n0\t5\r\n", path(70, 0, 5)),
        ("1 2 0.5\n2 3 1e1\n", path(1, 2, 3, weights=(0.5, 10))),
        ("007 7\n7 8\n", path("007", "7", "8")),
        ("10.0.0.1 e\ne 1.5\n", path("10.0.0.1", "e", "1.5")),
        ("3 4\n1 2\n2 1\n2 3\n3 2", path(1, 2, 3)),
        ("5 0\n", ({1, 2, 3, 4, 5}, {})),
        ("left,right\n1,2\n2,3\n", path(1, 2, 3)),
        ("node1,node2\na,b\nb,c\n", path(*"abc")),
        ("node1,node2\nnode2,c\n", path("node1", "node2", "c")),
        ("c e\ne p\n", path("c", "e", "p")),
        ("target,source,weight\nAnn Lee,b,2\nb,c,3\n", path("Ann Lee", "b", "c", weights=(2, 3))),
        ("from,to,Cost\na,b,2\nb,c,-1\n", path(*"abc", weights=(2, -1))),
        (pd.DataFrame([(1, 2, 5), (2, 3, 7), (3, 3, 1)]), path(1, 2, 3, weights=(5, 7))),
        (GML, path(1, 2, 3, weights=(2.5, -1))),
        ("\n".join(nx.generate_graphml(WEIGHED)), path(*"abc", weights=(2, -1))),
        ("%%MatrixMarket matrix coordinate pattern symmetric\n4 4 2\n2 1\n3 2", path(1, 2, 3, 4)),
        (WEIGHED, path(*"abc", weights=(2, -1))),
        (nx.grid_2d_graph(1, 3), path((0, 0), (0, 1), (0, 2))),
        (rw.convert.from_networkx(WEIGHED), path(*"abc", weights=(2, -1))),
        (nx.to_pandas_edgelist(WEIGHED), path(*"abc", weights=(2, -1))),
        (nx.to_pandas_adjacency(WEIGHED), path(*"abc", weights=(2, -1))),
        (nx.to_numpy_array(WEIGHED), path(0, 1, 2, weights=(2, -1))),
        (sparse.coo_array(([1, 1, 0], ([0, 1, 0], [1, 2, 2])), (3, 3)), path(0, 1, 2)),
        ([("a", "b", 2), ("b", "c", -1)], path(*"abc", weights=(2, -1))),
        (np.array([[5, 6], [6, 7]]), path(5, 6, 7)),
        ("My graph\nP EDGE 3 2\nE 1 2 c first\nE 2 3", path(1, 2, 3)),
        ("1 2 # first\n2 3\n", path(1, 2, 3)),
        ("u v\na b\nb c\n", path(*"abc")),
        ("Exam A;Exam B\nart;bio\nbio;law\n", path("art", "bio", "law")),
        ("ann,bob\nbob,cyd\n", path("ann", "bob", "cyd")),
        ("city,other,cost\na,b,2\nb,c,-1\n", path(*"abc", weights=(2, -1))),
        (",source,target\n0,a,b\n1,b,c\n", path(*"abc")),
        (GML.replace("weight", "value"), path(1, 2, 3, weights=(2.5, -1))),
        ("0 2 0\n2 0 5\n0 5 0\n", path(0, 1, 2, weights=(2, 5))),
        ("0,1,0,0\n0,0,1,0\n0,0,0,0\n0,0,0,0\n", path(0, 1, 2, 3)),
        (np.array([[1, 1, 0], [1, 1, 1], [0, 1, 1]]), path(0, 1, 2)),
        ([(0, 1, 5), (1, 0, 2), (1, 2, 0)], path(0, 1, 2, weights=(7, 0))),
        (WEIGHED.edges, path(*"abc", weights=(2, -1))),
        (nx.MultiGraph(["ab", "ab", "bc"]).edges, path(*"abc", weights=(2, 1))),
        (pd.DataFrame({"id": [7, 8], "dst": [*"bc"], "src": [*"ab"]}), path(*"abc")),
        ("i j\n1 2\n2 3\n", path(1, 2, 3)),
        ("city other cost\na b 2\nb c -1\n", path(*"abc", weights=(2, -1))),
        ("a;b;c\n0;1,5;0\n1,5;0;2\n;;\n0;2;0\n", path(*"abc", weights=(1.5, 2))),
        ('"a","b","c"\n"0","1","0"\n"1","0","1"\n"0","1","0"\n', path(*"abc")),
        ("0 2 0 0\n0 0 3 0\n0 0 0 0\n0 0 0 0\n", path(0, 1, 2, 3, weights=(2, 3))),
        (nx.to_pandas_adjacency(WEIGHED).reset_index(drop=True), path(*"abc", weights=(2, -1))),
        (f"{'a' * 254} custard\ncustard pie\n", path("a" * 254, "custard", "pie")),
    ],
    ids=range(55),
)
def test_a_graph_keeps_its_ids_and_weights(source, expected):
    assert named_edges(read("maxcut", source)) == expected


def test_whole_ids_beside_fractional_weights_are_integers():
    assert str(read("maxcut", np.array([[5, 6, 0.5], [6, 7, 1.5]])).graph.ids) == "[5, 6, 7]"


@pytest.mark.parametrize("two", ["2.0", "2E+00", "2.000000e+00", "２"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 {}\n2 3\n", path(1, 2, 3)),
        ("4 5\n1 {}\n2 3\n1 1\n2 2\n3 3\n", path(1, 2, 3, 4)),
        ("source,target\n1,{}\n2,3\n", path(1, 2, 3)),
        ("0 {} 0\n2 0 5\n0 5 0\n", path(0, 1, 2, weights=(2, 5))),
        ("2 c\na {}\n", path(*"a2c")),
    ],
)
def test_a_number_is_the_same_however_it_is_spelt(text, expected, two):
    assert named_edges(read("maxcut", text.format(two))) == expected


@pytest.mark.parametrize("two", ["2.0", "2E+00", "２"])
def test_a_citys_number_is_the_same_however_it_is_spelt(two):
    assert read("tsp", f"id,x,y\n1,0,0\n{two},1,1\n").ids == [1, 2]
    with pytest.raises(rw.UserError, match=":3: the id '2' is already used"):
        read("tsp", f"id,x,y\n2,0,0\n{two},1,1\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("source target weight\na b 0,5\nb c -1,5\n", path(*"abc", weights=(0.5, -1.5))),
        ("a b 0,5\nb c 1\n", path(*"abc", weights=(0.5, 1))),
        ("0 0,5 0\n0,5 0 2\n0 2 0\n", path(0, 1, 2, weights=(0.5, 2))),
        ("source,target\na b 0,5\nb c 1,5\n", path("a b 0", "5", "b c 1")),
    ],
)
def test_decimal_commas_may_stand_between_spaces(text, expected):
    assert named_edges(read("maxcut", text)) == expected


def test_a_comma_that_may_be_decimal_or_part_ids_is_refused():
    with pytest.raises(rw.UserError, match=":1: 'a b 0,5' may have a decimal comma"):
        read("maxcut", "a b 0,5\nb c 1,5\n")


@pytest.mark.parametrize(("size", "top"), [(3, 1), (4, 1), (4, 9), (5, 9)])
def test_a_matrix_that_has_lost_a_column_is_no_list_of_edges(size, top):
    matrix = np.random.default_rng(0).integers(1, top + 1, (size, size)) * (1 - np.eye(size))
    for lost in range(size):
        frame = pd.DataFrame(matrix.astype(int), columns=[*"abcde"[:size]])
        for header in (False, True):
            text = frame.drop(columns=frame.columns[lost]).to_csv(index=False, header=header)
            with pytest.raises(rw.UserError, match="matrix that has lost a column"):
                read("mis", text)


@pytest.mark.parametrize(
    "text",
    [
        "Source,Target\n0,1\n1,0\n1,1\n",
        "from,to\n0,1\n1,0\n1,1\n",
        "Source,Target,Weight\n0,1,1\n1,0,1\n0,0,1\n",
    ],
)
def test_a_header_of_edges_rules_out_a_matrix(text):
    assert named_edges(read("mis", text)) == ({0, 1}, {frozenset({0, 1}): 1})


def test_four_weighted_edges_are_no_matrix():
    assert len(read("maxcut", "0 1 2\n2 0 1\n3 0 1\n2 3 4\n").graph.edges) == 4
    assert len(read("maxcut", "source target w\n0 1 2\n2 0 1\n3 1 0\n2 3 4\n").graph.edges) == 4


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("puzzle,level\n,easy\n{},hard", 2),
        (",easy\n{},hard", 1),
        ('by;puzzle\n"Lee; Ann";\n"Roe; Bob";{}', 2),
        ("puzzle\tlevel\nNULL\teasy\n{}\thard", 2),
        ("puzzle\nNaN\n{}", 2),
        ("| puzzle | level |\n|---|---|\n| | easy |\n| {} | hard |", 3),
        ("Puzzle 1,{0}\nPuzzle 2,\nPuzzle 3,{0}", 2),
    ],
)
def test_a_row_without_its_puzzle_is_no_title(saved, text, line):
    with pytest.raises(rw.UserError, match=f"f:{line}: the line has a blank"):
        [*read_all("sudoku", saved(text.format(PUZZLE)))]


def test_a_title_above_a_header_and_a_name_beside_a_small_puzzle_do_no_harm():
    text = "My list,\nname,puzzle\nPuzzle 1,1...3.1..1.34..1\n,\nlast,..3.4......1.2..\n"
    found = [str(puzzle) for _, puzzle in read_all("sudoku", text)]
    assert found == ["4 by 4, 7 givens", "4 by 4, 4 givens"]


def test_a_title_above_numbered_puzzles_is_no_row():
    assert len([*read_all("sudoku", f"My puzzles,\n1,{PUZZLE}\n2,{PUZZLE}\n")]) == 2


def boxed(rows):
    lines = [" | ".join(" ".join(row[at : at + 3]) for at in (0, 3, 6)) for row in rows]
    return "\n------+-------+------\n".join("\n".join(lines[at : at + 3]) for at in (0, 3, 6))


@pytest.mark.parametrize(
    "source",
    [
        PUZZLE,
        DIGITS,
        " ".join(DIGITS),
        f"1\n{DIGITS}\n",
        f"quizzes,solutions\n{DIGITS},{'123456789' * 9}\n",
        f'id;solution;puzzle\n7;{"123456789" * 9};"{PUZZLE}"\n',
        f"# rated\n00015097c6c3 {DIGITS}  7.2\n",
        "Grid 01\n" + "\n".join(ROWS).replace(".", "0"),
        boxed(ROWS),
        boxed(ROWS).replace(".", "_"),
        "\n".join(map(",".join, ROWS)).replace(".", ""),
        "\n".join(map("\t".join, ROWS)).replace(".", ""),
        "\n".join(", ".join(f"{cell}.0" for cell in row.replace(".", "0")) for row in ROWS),
        f"{np.reshape([*map(int, DIGITS)], (9, 9))}",
        f"{np.reshape([*map(int, DIGITS)], (9, 9)).tolist()}\n",
        [[int(cell) if cell != "." else None for cell in row] for row in ROWS],
        pd.DataFrame([[*row] for row in ROWS]).to_csv(),
        "Monday's puzzle,,\n,,\n" + "\n".join(",".join(row) for row in ROWS),
        "\n".join(",".join(row) + "," for row in ROWS).replace(".", "nan"),
        ROWS,
        "\n".join(ROWS).replace(".", "x") + " # easy",
        "\n".join(f"| {' | '.join(row)} |" for row in ROWS).replace(".", " "),
        [[*row] for row in ROWS],
    ],
    ids=range(23),
)
def test_a_puzzle_is_the_same_however_it_is_written(source):
    assert read("sudoku", source).givens.ravel().tolist() == [*map(int, DIGITS)]


@pytest.mark.parametrize(
    ("symbols", "blank"),
    [
        ("1234", "."),
        ("123456", "0"),
        ("123456789ABCDEFG", "0"),
        ("0123456789ABCDEF", "."),
        ("ABCDEFGHIJKLMNOP", "."),
        ([*map(str, range(1, 17))], "0"),
    ],
)
@pytest.mark.parametrize("between_rows", ["", "\n"])
def test_a_puzzle_of_any_size_keeps_its_symbols(symbols, blank, between_rows):
    givens, gap = np.diag(np.arange(len(symbols)) + 1), " " * isinstance(symbols, list)
    rows = (gap.join([blank, *symbols][digit] for digit in row) for row in givens)
    puzzle = read("sudoku", (between_rows or gap).join(rows) + "\n")
    assert (puzzle.givens.tolist(), puzzle.symbols) == (givens.tolist(), tuple(symbols))


@pytest.mark.parametrize(
    ("problem", "text", "message"),
    [
        ("sat", "c\np cnf 3 2\n1 0\n2 x 0", "f:4: 'x' is no number"),
        ("sat", "p cnf 3 1\n1-2 0", "f:2: '1-2' is no number"),
        ("sat", "p cnf 3 1\n- 2 0", "f:2: '-' is no number"),
        ("sat", "p cnf 3 1\n1.5 0", "f:2: '1.5' is no literal"),
        ("sat", f"p cnf 3 1\n{2**64 + 1} 0", "f:2: '18446744073709551617' is no literal"),
        ("sat", "p cnf 3 1\n1 0\n-1 0", "f:1: the header declares 1 clause, but the file has 2"),
        ("sat", "p cnf 3 2\n1 0", "f:1: the header declares 2 clauses, but the file has 1"),
        ("sat", "p cnf 3 1\n1\n-4 0", "f:3: the literal '-4' is beyond the header's 3 variables"),
        ("sat", "p cnf 30 2\n1 0\n2 3", "f:3: a clause ends in '3'"),
        ("sat", "p cnf 3 2\n1 0\n%\n0\n2 0", "f:3: '%' and '0' close a formula"),
        ("sat", "1 -2\n2 3 0", "f:1: the line ends in '-2'"),
        ("sat", "h 1 0\n2 -1 0", "f: the clauses have weights"),
        ("sat", "p cnf 3\n1 0", "f:1: a header is like"),
        ("sat", CNF + CNF, "f:4: a second header"),
        ("sat", "p cnf 2000000000 1\n1 0", "f:1: the header declares 2,000,000,000 variables"),
        ("sat", "2000000000 0", "f:1: the literal '2000000000' leaves over 1,000,000"),
        ("sat", "p wcnf 1 1\n1 1 0", "f:1: the clauses have weights"),
        ("sat", "p edge 2 1\ne 1 2", "f:1: the format is 'edge'"),
        ("sat", "", "f: there is no header and no clause"),
        ("sat", CNF.encode("utf-16"), "f: the file is not UTF-8"),
        ("sat", gzip.compress(CNF.encode())[:-9], "f: cannot read the file"),
        ("sat", lzma.compress(CNF.encode())[:20] + b"damaged" * 9, "f: cannot read the file"),
        ("sat", b"PK\x03\x04 cut short", "f: cannot unpack"),
        ("maxsat", "h 1 0\n-3 1 0", "f:2: the weight '-3' is negative"),
        ("maxsat", "h 1 h 2 0", "f:1: 'h' is no literal"),
        ("maxsat", "4 1\n3 2 0", "f:1: the line ends in '1'"),
        ("mis", "3 9\n1 2\n2 3", "f:1: the line may be an edge, or the graph's sizes"),
        ("sudoku", f"{PUZZLE},{'1' * 81}\n,{'1' * 81}", "f:2: the line has a solution, but no"),
        ("sudoku", f"{PUZZLE},easy\n#DIV/0!,hard", "f:2: '#DIV/0!' is a spreadsheet's error"),
        ("maxsat", f"h 1 0\n{2**63} 1 0", "f:2: the weight '9223372036854775808' is beyond"),
        ("color", "p edge 2 1\ne 0 1", "f:2: '0' is no vertex"),
        ("color", "p edge 2 1\nc\ne 1 3", "f:3: '3' is no vertex"),
        ("color", "p edge 3 2\ne 1 2\ne 3", "f:3: an edge's line has its two ends"),
        ("color", "p edge 3 3\ne 1 2", "f:1: the header declares 3 edges, but the file has 1"),
        ("color", "c\ne 1 2\ne 2 3", "f:2: an edge comes before the header"),
        ("color", f"p edge {10**12} 0", "f:1: the header declares 1,000,000,000,000 vertices"),
        ("color", CNF, "f:1: this is a formula"),
        ("mis", "p edge 2 1\nn 1 5\ne 1 2", "f:2: the line weighs a vertex"),
        ("mis", "3 2\n1 2\n2 3", "f:1: the line may be an edge, or the graph's sizes"),
        ("mis", HCP.replace("3 2", "3 5"), "f:6: '5' is no vertex"),
        ("mis", HCP.replace("-1", ""), "f:4: the section does not end"),
        ("mis", bz2.compress(b"a b\nb c\nd"), "f:3: "),
        *(
            ("mis", text, "f:2: each line needs just the two ends")
            for text in ("1 - 2\n2 - 3", "(1, 2)\n(2, 3)", "a: b\nb: c", '{"edges": []\n}')
        ),
        ("mis", "# x\nperson,friend\nann,bob\nbob,cy", "f:2: 'person,friend' may be a header"),
        *(
            ("mis", f"{top}\nann{mark}bob\nbob{mark}cy", f"f:1: {top!r} may be a header")
            for top, mark in (
                ("My graph", " "),
                ('"a b" c', " "),
                ("v1,v2", ","),
                ("Who?|Whom?", "|"),
            )
        ),
        ("mis", "0 1 0 0\n0 0 inf 0\n0 0 0 0\n0 0 0 0", "f: the matrix has a blank or infinite"),
        ("tsp", "x,y,z\n0,1,1\n1,0,1\n1,1,0", "f: these look like distances"),
        ("mis", "node,a,b,c\n1,0,1,0\n2,1,0,1\n3,0,1,0", "f: which of the columns 'node'"),
        ("mis", "who,whom,how\nann,bob,x\nbob,cy,y", "f:1: 'who,whom,how' may be a header"),
        ("mis", "`a", "f:1: '`a' has 1 field(s). Give a source and a target."),
        ("mis", "id,a,b\n1,5,6\n2,6,7", "f: which of the columns 'id', 'a', 'b'"),
        ("maxcut", "source,target,km\na,b,5", "f: the edges have numbers under 'km'"),
        ("maxcut", "3 2\n1 2 1", "f:1: the header declares 2 edges, but the file has 1"),
        ("maxcut", "3 2\n1 2 1\n2 3 nan", "f:3: 'nan' is no number"),
        ("sudoku", PUZZLE[1:], "f:1: the line has 80 cells"),
        ("sudoku", f"{PUZZLE}\n{PUZZLE[1:]}", "f:2: the line has 80 cells, not 81"),
        ("sudoku", f"{PUZZLE}\nnot one", "f:2: the line has 6 cells"),
        ("sudoku", f"puzzle\n{PUZZLE[1:]}z", "f:2: 'Z' is no cell"),
        ("sudoku", "\n".join(ROWS[1:]), "f:1: the grid that starts here has 8 of its 9 rows"),
        ("sudoku", "puzzle,solution\n", "f: there is no puzzle"),
        ("rules", gzip.compress(b"a.\nb & ."), "f:2:5: "),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_a_fault_is_reported_with_its_line(saved, problem, text, message):
    with pytest.raises(rw.UserError) as error:
        read(problem, saved(text))
    assert str(error.value).startswith(message)


@pytest.mark.parametrize(
    ("problem", "source"),
    [
        *(("sat", each) for each in (3, [["a"]], [[1, None]], [[2_000_000_000]])),
        *(("mis", each) for each in (np.array(3), np.full((4, 4), np.nan))),
        ("maxcut", pd.DataFrame({"a": [1], "b": [2], "km": [5]})),
        *(("mis", each) for each in (3, {1: [2]}, [1, 2], [(1, 2), (3,)], [([], 1)])),
        ("mis", pd.DataFrame({"source": [1], "target": [None]})),
        ("maxcut", [(1, 2, "heavy")]),
        *(("sudoku", each) for each in (3, [[1, 2], [3]], [[0.5] * 4] * 4)),
        ("rules", 3),
    ],
)
def test_other_data_is_a_users_mistake(problem, source):
    with pytest.raises(rw.UserError):
        read(problem, source)


@pytest.mark.parametrize(
    "text",
    [
        "My graph:\n1 2\n2 3",
        "1 2 3 4\n2 3 4 5",
        "a b x\nb c y",
        "left,right,cost\n1,2,5\n2,3,x\n3,4,7\n4,1,8\n",
        f"left,right,cost\n1,2,{'9' * 25}\n",
        "source,target,weight\na,b,\n",
        "%%MatrixMarket matrix coordinate pattern general\n3000000 3000000 1\n1 2",
    ],
)
def test_no_advice_names_a_setting_of_an_experiment(text):
    with pytest.raises(rw.UserError, match=r"^<maxcut>:\d: [^`]*\.$"):
        read("maxcut", text)


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, data in files.items():
            (entry := tarfile.TarInfo(name)).size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_an_archive_gives_each_of_its_formulas(saved, pack):
    files = {"set/a.cnf": CNF.encode(), "set/b.cnf.xz": lzma.compress(b"1 0")}
    name = saved(pack(files | {"set/._a.cnf": b"\0", "set/notes.txt": b"easy"}))
    assert {n: len(each.clauses) for n, each in read_all("sat", name)} == dict(
        zip(files, (2, 1), strict=True)
    )
    assert read("sat", name, member="b").clauses.lists() == [[1]]
    with pytest.raises(rw.UserError, match=r"2 instances.*`solve_all`"):
        read("sat", name)
    with pytest.raises(rw.UserError, match=r"Did you mean 'set/a\.cnf'"):
        read("sat", name, member="set/a.cfn")
    with pytest.raises(rw.UserError, match=r"^f/bad\.cnf:2: "):
        read("sat", saved(pack({"README": b"easy", "bad.cnf": b"1 0\nx"})))


@pytest.mark.parametrize("separator", ",\t")
def test_a_line_of_separators_is_a_row_if_the_grid_needs_it(separator):
    for text, rows in (
        ("1,,,\n,,,\n2,,,\n3,,,", [1, 0, 2, 3]),
        ("1,,,\n,,,\n2,,,\n3,,,\n4,,,", [1, 2, 3, 4]),
    ):
        assert read("sudoku", text.replace(",", separator)).givens[:, 0].tolist() == rows


def test_dashes_alone_are_a_row_where_dashes_are_blanks():
    assert read("sudoku", "1---\n----\n2---\n----").givens[:, 0].tolist() == [1, 0, 2, 0]


def test_puzzles_are_numbered_from_one():
    text = "\n".join(["Grid 1", *ROWS, "", "Grid 2", *ROWS[::-1]])
    assert [name for name, _ in read_all("sudoku", text)] == ["1", "2"]
    assert read("sudoku", text, member=2).givens[8, :2].tolist() == [5, 3]


@pytest.mark.parametrize("pack", [bz2.compress, lambda data: zipped({"a": data})])
def test_a_bomb_is_refused(saved, monkeypatch, pack):
    monkeypatch.setattr(contents, "_FREELY", 1000)
    with pytest.raises(rw.UserError, match="which is the limit"):
        read("sat", saved(pack(b" " * 300_000)))


@pytest.mark.parametrize(
    ("problem", "text"),
    [
        ("sat", CNF),
        ("maxsat", "p wcnf 2 2 9\n9 1 2 0\n4 -1 0\n"),
        ("color", "p edge 3 2\ne 1 2\ne 2 3\n"),
        ("maxcut", "3 2\n1 2 1\n2 3 -1\n"),
        ("maxsat", "h 1 2 0\n4 -1 0\n"),
        ("mis", HCP),
        ("maxcut", "source;target;weight\nann;bob;1,5\nbob;cyd;2\n"),
        ("sudoku", "12..\n..12\n....\n....\n"),
        ("tsp", "DIMENSION: 2\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 0 0\n2 3 4\n"),
        ("tsp", "id,x,y\na,0.5,2\nb,3,4\n"),
    ],
    ids=range(10),
)
@pytest.mark.filterwarnings("error")
def test_a_damaged_file_is_read_or_refused_by_name_and_never_crashes(problem, text):
    rng, refusals = random.Random(0), []
    for _ in range(100):
        at, word = rng.randrange(len(text)), rng.choice([*'0-\n h%e.c,;"', "", "9" * 25, "é"])
        try:
            read(problem, f"{text[:at]}{word}{text[at + rng.randrange(3) :]}\n")
        except rw.UserError as error:
            refusals.append(str(error))
    assert 0 < len(refusals) < 100
    assert {each.partition(":")[0] for each in refusals} == {f"<{problem}>"}


def test_formulas_and_numbered_graphs_import_no_heavy_library(saved):
    sources = {"sat": CNF, "color": "p edge 2 1\ne 1 2", "mis": "1 2\n2 3", "sudoku": PUZZLE}
    script = (
        "import sys, ruleweave.cli.solve, ruleweave as rw\n"
        f"for each in {sources}.items(): rw.problems.read(*each)\n"
        "print({'pandas', 'scipy', 'pyarrow', 'networkx', 'matplotlib'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
