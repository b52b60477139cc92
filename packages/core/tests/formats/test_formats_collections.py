import pytest

from ruleweave import UserError

TU = {"T_A.txt": "1, 2\n3, 4\n4, 5\n", "T_graph_indicator.txt": "1\n1\n2\n2\n2\n"}
LINQS = {
    "c.content.gz": "007\t0\t1\tNeural Nets\nb\t0.5\t0\tRules\nNA\t0\t0\t?\n",
    "c.cites": "007\tb\nb\tNA\n",
}


def test_tu_needs_only_edges_and_the_indicator(read, links):
    graph = read("tu", TU)
    assert links(graph) == [("1", "2"), ("3", "4"), ("4", "5")]
    assert [whole for _, whole in links(graph, "part_of")] == [*"11222"]
    assert graph.edges["part_of"].pool


def test_tu_labels_are_classes_and_attributes_numbers(read):
    more = {
        "T_graph_labels.txt": "1\n-1\n",
        "T_graph_attributes.txt.gz": "0\n1\n",
        "T_node_labels.TXT": "0\n1\n1\n0\n0\n",
        "T_edge_attributes.txt": "1,2.5\r\n3,4\r\n5,nan",
    }
    graph = read("tu", TU | more)
    assert [*graph.column("graph", "label").spelled()] == ["1", "-1"]
    assert graph.column("graph", "attribute").kind == "number"
    assert graph.column("node", "kind").kind == "class"
    assert [*graph.column("edge", "attribute_2").spelled()] == ["2.5", "4", ""]


def test_tu_labels_with_fractions_are_numbers(read):
    graph = read("tu", TU | {"T_graph_labels.txt": "0.5\n2\n"})
    assert graph.column("graph", "label").kind == "number"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"T_A.txt": "1, 2\n\n0, 1\n"}, "T_A.txt:3: '0, 1' names no node"),
        ({"T_A.txt": "2, 3\n"}, "T_A.txt:1: '2, 3' joins two graphs"),
        ({"T_A.txt": "1, 2\n1, x\n"}, "T_A.txt:2: 'x' is not a number"),
        ({"T_graph_indicator.txt": "1\n99999999999\n"}, "indicator.txt:2: .* names no graph"),
        ({"T_graph_indicator.txt": ""}, "indicator.txt: the file is empty"),
        ({"T_A.txt": ""}, "T_A.txt: the file is empty"),
        ({"T_A.txt": "1, 2\n3,"}, "T_A.txt:2: '3,' has 1 field"),
        ({"T_A.txt": "1, 2\n#REF!, 4\n"}, "T_A.txt:2: .* a spreadsheet's error"),
        ({"T_graph_attributes.txt": "1,234;1\n2;3\n"}, ":1: '1,234' is not a number"),
        ({"T_node_labels.txt": "1\n"}, "1 lines for 5 nodes"),
        ({"U_A.txt": ""}, "several data sets"),
    ],
)
def test_tu_mistakes(read, change, message):
    with pytest.raises(UserError, match=message):
        read("tu", TU | change)


def test_tu_names_the_file_that_is_absent(read):
    with pytest.raises(UserError, match=r"T_graph_indicator\.txt: no such file"):
        read("tu", {"T_A.txt": "1, 2\n"})


def test_linqs_edges_go_from_citing_to_cited(read, links):
    graph = read("linqs", LINQS, symmetric=False, missing="?")
    assert links(graph, "cites") == [("b", "007"), ("NA", "b")]
    assert graph.nodes["paper"].features.toarray().tolist() == [[0, 1], [0.5, 0], [0, 0]]
    assert [*graph.column("paper", "label").spelled()] == ["Neural Nets", "Rules", ""]
    assert links(read("linqs", LINQS), "cites")[2:] == [("007", "b"), ("b", "NA")]


def test_linqs_drops_unknown_papers_only_when_told(read, links):
    files = LINQS | {"c.cites": "007\tb\n7\tb\n"}
    with pytest.raises(UserError, match=r"c\.cites:2: .*`drop_unknown: true`"):
        read("linqs", files)
    assert links(read("linqs", files, drop_unknown=True), "cites") == [("b", "007"), ("007", "b")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a 1 x\na 0 y\n", ":2: the id 'a' is already used"),
        ("a 1 x\nb 1 0 y\nc 1 x\n", ":2: .* has 4 field"),
        ("a x\n", ":1: each paper needs a line"),
        ("a 1 x\n", r"c\.cites: the file is empty"),
    ],
)
def test_linqs_mistakes(read, content, message):
    with pytest.raises(UserError, match=message):
        read("linqs", {"c.content": content, "c.cites": ""})
