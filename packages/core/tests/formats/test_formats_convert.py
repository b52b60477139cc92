import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from ruleweave import Column, EdgeSet, Graph, NodeSet, UserError, convert
from ruleweave.graph.transforms import unbatch

quickly = settings(max_examples=25, deadline=None)


@st.composite
def graphs(draw):
    """Weighted multigraphs, with loops, lone nodes, blank labels, features and splits."""
    size = draw(st.integers(1, 4))
    row = st.integers(0, size - 1)
    edges = draw(st.lists(st.tuples(row, row, st.sampled_from([0, 0.5, 1, -2])), max_size=6))
    senders, receivers, weights = np.reshape(edges, (-1, 3)).T
    codes = draw(st.lists(st.sampled_from([0, 1, np.nan]), min_size=size, max_size=size))
    nodes = NodeSet(
        np.arange(size),
        columns={"label": Column("class", codes, ("3", "7"))},
        features=np.arange(2 * size, dtype=np.float32).reshape(size, 2),
        split=(np.arange(size) + 1) % 4,
    )
    columns = {"weight": Column("number", weights)}
    links = EdgeSet("node", "node", senders, receivers, columns=columns, weight="weight")
    return Graph({"node": nodes}, {"edge": links})


def entries(graph):
    matrix = convert.to_scipy(graph)
    return matrix.shape, sorted(zip(matrix.row, matrix.col, matrix.data, strict=True))


def contents(graph):
    nodes = graph.nodes["node"]
    labels = nodes.columns["label"].spelled() if nodes.columns else [""] * len(nodes)
    return [*nodes.ids], [*labels], nodes.features.tolist(), [*nodes.split], entries(graph)


@quickly
@given(graphs())
def test_each_conversion_is_undone_by_its_inverse(graph):
    assert contents(convert.from_networkx(convert.to_networkx(graph))) == contents(graph)
    assert contents(convert.from_pandas(*convert.to_pandas(graph))) == contents(graph)
    assert contents(convert.from_arrays(**convert.to_arrays(graph))) == contents(graph)
    assert entries(convert.from_scipy(convert.to_scipy(graph))) == entries(graph)


@quickly
@given(graphs())
def test_symmetric_sets_lose_nothing_in_networkx(graph):
    graph = Graph(graph.nodes, {"edge": graph.edges["edge"].symmetric()})
    assert entries(convert.from_networkx(convert.to_networkx(graph))) == entries(graph)


@quickly
@given(st.lists(graphs(), min_size=1, max_size=3))
def test_unbatch_undoes_batch(parts):
    for part, back in zip(parts, unbatch(convert.batch(parts)), strict=True):
        assert contents(back)[1:] == contents(part)[1:]


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_networkx_gets_its_own_class_back(kind):
    network = kind()
    network.add_nodes_from([("a", {"club": "x", "old": True}), ("b", {"size": 2.5})])
    network.add_edges_from([("b", "a", {"weight": 2}), ("b", "a", {"weight": 3}), ("a", "a")])
    back = convert.to_networkx(convert.from_networkx(network))
    network.add_edge("a", "a", **{"key": 0} if network.is_multigraph() else {}, weight=1)
    assert type(back) is kind
    assert nx.utils.graphs_equal(back, network)


def test_every_library_agrees_on_direction(links):
    matrix, index = [[0, 1, 0], [0, 0, 0], [0, 1, 0]], [[0, 2], [1, 1]]
    frame = pd.DataFrame({"source": ["0", "2"], "target": ["1", "1"]})
    for graph in (
        convert.from_scipy(sparse.csr_array(matrix)),
        convert.from_scipy(matrix),
        convert.from_arrays(edge_index=index),
        convert.from_pandas(edges=frame),
        convert.from_networkx(nx.DiGraph([(0, 1), (2, 1)])),
    ):
        assert links(graph) == [("0", "1"), ("2", "1")]
        assert convert.to_scipy(graph).toarray().tolist() == matrix
        assert convert.to_arrays(graph)["edge_index"].tolist() == index
        assert convert.to_pandas(graph)[1].equals(frame)
        assert [*convert.to_networkx(graph).edges] == [("0", "1"), ("2", "1")]


def test_frames_keep_dates_and_are_named_by_their_index():
    days = pd.to_datetime(["2024-01-31 10:20:30", None], format="ISO8601")
    graph = convert.from_pandas(pd.DataFrame({"day": days}, index=["007", "NA"]))
    nodes, edges = convert.to_pandas(graph)
    assert ([*nodes["id"]], [*nodes["day"]], len(edges)) == (["007", "NA"], [*days], 0)


def test_a_batch_of_arrays_is_a_collection(links):
    arrays = {"edge_index": [[1], [2]], "edge_attr": [[5]], "batch": [0, 1, 1], "y": [0.5, 2]}
    graph = convert.from_arrays(**arrays, test_mask=[False, True])
    assert links(graph, "part_of") == [("0", "0"), ("1", "1"), ("2", "1")]
    assert [*graph.column("graph", "label").values] == [0.5, 2]
    back = convert.to_arrays(graph)
    assert {name: back[name].tolist() for name in arrays} == arrays
    assert back["test_mask"].tolist() == [False, True]


def test_batch_gives_columns_one_meaning(links):
    first, second = nx.Graph([("a", "b")]), nx.Graph([("a", "b", {"weight": 2})])
    first.add_nodes_from([("a", {"atom": "O", "charge": 0}), ("b", {"atom": "N", "charge": 1})])
    second.add_nodes_from([("a", {"atom": "C", "charge": -1})])
    graph = convert.batch(map(convert.from_networkx, (first, second)), labels=["p", "q"])
    assert links(graph)[:3] == [("0/a", "0/b", 1), ("1/a", "1/b", 2), ("0/b", "0/a", 1)]
    assert graph.edges["edge"].listed == 2
    arrays = convert.to_arrays(graph)
    assert arrays["x"][:3].tolist() == [[0, 0, 1, 0], [0, 1, 0, 1], [1, 0, 0, -1]]
    assert (arrays["batch"].tolist(), arrays["y"].tolist()) == ([0, 0, 1, 1], [0, 1])


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"edge_index": [[0, 1], [1, 2], [2, 0]]}, r"not \[2, edges\]"),
        ({"edge_index": [[0], [2]], "x": np.eye(2)}, "refers to row 2"),
        ({"edge_index": [[0], [-1]]}, "refers to row -1"),
        ({"edge_index": [[0], [0.5]]}, "integers"),
        ({"edge_index": [[0], [1]], "batch": [0, 1]}, "joins two graphs"),
        ({"x": np.eye(2), "y": [1, 2, 3]}, "y has the shape"),
        ({"x": np.eye(2), "train_mask": [1, 0], "val_mask": [1, 1]}, "another mask"),
    ],
)
def test_wrong_arrays_are_refused(arrays, message):
    with pytest.raises(UserError, match=message):
        convert.from_arrays(**arrays)


def test_other_mistakes_are_refused():
    with pytest.raises(UserError, match="'9' in column 'target' is not an id"):
        convert.from_pandas(pd.DataFrame({"id": [1]}), pd.DataFrame({"source": [1], "target": [9]}))
    with pytest.raises(UserError, match="both spelt '1'"):
        convert.from_networkx(nx.Graph([(1, "1")]))
    with pytest.raises(UserError, match="square"):
        convert.from_scipy(np.ones((2, 3)))
    with pytest.raises(UserError, match="widths"):
        convert.batch([convert.from_arrays(np.eye(2)), convert.from_arrays(np.eye(3))])
