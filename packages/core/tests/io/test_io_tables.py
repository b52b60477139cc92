import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from ruleweave.errors import UserError
from ruleweave.graph.graph import Split

NODES = {"path": pd.DataFrame({"id": ["3", "007", "c"]}), "id": "id"}


def links(source, target, **columns):
    return pd.DataFrame({"source": source, "target": target, **columns})


def pairs(edges):
    return list(zip(edges.senders.tolist(), edges.receivers.tolist(), strict=True))


def test_keys_are_not_columns_and_names_match_loosely(nodes):
    rows = nodes(
        "ID,Net Income,Paid,Split\na,2,3,train\n",
        id="id",
        split="split",
        features=["net_income"],
        train_only=["paid"],
    )
    assert list(rows.columns) == ["Net Income", "Paid"]
    assert (rows.inputs, rows.train_only, rows.features) == (("Net Income",), ("Paid",), None)


def test_rows_count_from_zero_without_an_id(nodes):
    rows = nodes("x\na\nb\n")
    assert (rows.ids.tolist(), rows.split, rows.inputs) == (["0", "1"], None, None)


def test_splits_have_several_spellings(nodes):
    rows = nodes("x,s\n1,Training\n2,VALID\n3, test\n4,later\n5,\n", split="s")
    assert rows.split.tolist() == [Split.TRAIN, Split.VAL, Split.TEST, Split.UNUSED, Split.UNUSED]


def test_markers_of_the_block_and_of_the_table_add_up(read):
    table = {"path": pd.DataFrame({"x": [-1, 99, 5]}), "missing": [99]}
    column = read(nodes={"n": table}, missing=[-1]).nodes["n"].columns["x"]
    assert column.blank.tolist() == [True, True, False]


@pytest.mark.parametrize("three", [3, 3.0, "3.0", " 3 ", "3.000e+00"])
def test_a_whole_float_names_the_same_node(read, three):
    edges = read(nodes={"n": NODES}, edges={"e": links([three], ["007"])}).edges["e"]
    assert pairs(edges) == [(0, 1)]
    assert (edges.source, edges.target, edges.reverse) == ("n", "n", False)


@pytest.mark.parametrize("matrix", [np.array, sparse.csr_matrix])
def test_symmetric_adds_only_the_reverses_that_are_absent(read, matrix):
    frame = links(["3", "007", "c", "3"], ["007", "3", "c", "c"], w=[2, 3, 4, 5])
    table = {"path": frame, "symmetric": True, "features": matrix([[2], [3], [4], [5]])}
    edges = read(nodes={"n": NODES}, edges={"e": table}).edges["e"]
    assert pairs(edges) == [(0, 1), (1, 0), (2, 2), (0, 2), (2, 0)]
    assert edges.columns["w"].values.tolist() == [2, 3, 4, 5, 5]
    assert edges.features.sum(axis=1).tolist() == [2, 3, 4, 5, 5]


def test_messages_flow_back_between_two_node_sets(read):
    table = {"path": links(["c"], [1]), "from": "a", "to": "b"}
    edges = {"e": table, "f": {**table, "reverse": False, "messages": False}}
    graph = read(nodes={"a": NODES, "b": pd.DataFrame({"x": [5, 6]})}, edges=edges)
    assert pairs(graph.edges["e"]) == [(2, 1)]
    assert [(e.reverse, e.messages) for e in graph.edges.values()] == [(True, True), (False, False)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"path": links(["3", "7"], ["c", "c"])},
            "'e', row 1: '7' in column 'source' is not an id",
        ),
        ({"path": links(["3"], [None])}, "row 0: column 'target' is blank"),
        ({"to": None}, "needs `to:`. Choose from 'paper', 'author'"),
        ({"to": "papers"}, "Did you mean 'paper'"),
        ({"to": "author", "symmetric": True}, "cannot be symmetric"),
        ({"target": "source"}, "name one column"),
        ({"features": ["source"]}, "'source' is a key"),
        ({"features": ["w"], "train_only": ["w"]}, "cannot be a feature"),
        ({"keep_na": "ww"}, "no column 'ww' for `keep_na:`. Did you mean 'w'"),
        ({"types": {"ww": "class"}}, "no column 'ww' for `types:`. Did you mean 'w'"),
    ],
)
def test_a_faulty_edge_set_is_refused(read, options, message):
    table = {"path": links(["3"], ["c"], w=[2]), "from": "paper", "to": "paper", **options}
    with pytest.raises(UserError, match=message):
        read(nodes={"paper": NODES, "author": NODES}, edges={"e": table})
