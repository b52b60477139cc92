import numpy as np
import pytest

from ruleweave import Column, EdgeSet, Graph, NodeSet, UserError, as_column


def test_a_graph_cannot_be_changed():
    graph = Graph({"n": NodeSet([7, 8])}, {"e": EdgeSet("n", "n", [0], [1])})
    assert graph.nodes["n"].ids.tolist() == ["7", "8"]
    with pytest.raises(ValueError, match="read-only"):
        graph.edges["e"].senders[0] = 1
    with pytest.raises(TypeError):
        graph.nodes["m"] = NodeSet([])


@pytest.mark.parametrize("row", [2, -1])
def test_an_edge_must_end_at_a_node(row):
    with pytest.raises(UserError, match=f"row {row} of 'n', which has 2 rows"):
        Graph({"n": NodeSet([7, 8])}, {"e": EdgeSet("n", "n", [0], [row])})


def test_parts_of_a_set_have_one_length():
    with pytest.raises(UserError, match="features has 3 rows, but its set has 2"):
        NodeSet([7, 8], features=np.ones((3, 1)))


def test_classes_are_matched_whatever_their_case_or_number_form():
    column = as_column(["B", "1.0", "a", None, "new"]).recode(["a", "b", "1"])
    np.testing.assert_array_equal(column.values, [1, 2, 0, np.nan, np.nan])


def test_a_column_is_read_as_another_kind_where_nothing_is_lost():
    numbers = Column("number", np.array([10, 2.5, np.nan]))
    assert numbers.as_kind("class", "c").spelled().tolist() == ["10", "2.5", ""]
    assert as_column(["01", "12"]).as_kind("number", "c").values.tolist() == [1, 12]
    with pytest.raises(UserError, match=r"must hold 0/1, true/false or yes/no, but it has '2\.5'"):
        numbers.as_kind("boolean", "c")
