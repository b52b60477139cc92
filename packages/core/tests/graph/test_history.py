"""What a dated row recalls of earlier ones, and columns that one file gives to two tables."""

import numpy as np
import pandas as pd
import pytest

import ruleweave as rw
from ruleweave.experiment.sources import read_new
from ruleweave.graph.encoding import Link
from ruleweave.graph.features import encode, fit_encodings
from ruleweave.graph.hiding import for_training
from ruleweave.graph.history import summaries


def payments(size=60):
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": np.arange(size),
            "day": random.integers(0, 20, size),
            "card": random.integers(0, 4, size),
            "shop": random.integers(0, 3, size),
            "amount": random.random(size),
            "fraud": random.random(size) < 0.3,
        }
    )


def graph_of(table, form="nodes", **link):
    nodes = {"card": pd.DataFrame({"age": range(4)}), "shop": pd.DataFrame({"size": range(3)})}
    if form == "edges":
        ends = {"source": "card", "target": "shop", "from": "card", "to": "shop"}
        edges = {"pay": {"path": table.drop(columns="id"), "time": "day", **ends}}
        return rw.read({"nodes": nodes, "edges": edges})
    nodes["pay"] = {"path": table, "id": "id", "time": "day"}
    link = {"path": table, "source": "id", "target": "card", "from": "pay", "to": "card", **link}
    return rw.read({"nodes": nodes, "edges": {"with": link}})


def fitted(graph):
    return fit_encodings(rw.Schema.of(graph, ["fraud"]), graph)


@pytest.mark.parametrize(
    ("form", "edges", "end"), [("nodes", "with", "target"), ("edges", "pay", "source")]
)
def test_a_row_recalls_all_rows_of_its_nodes_last_strictly_earlier_days(form, edges, end):
    table, link = payments(), Link(edges=edges, end=end, spans=(1, 10), depth=5)
    found = summaries(graph_of(table, form), "pay", [link], table[["amount"]].to_numpy())
    for row in table.itertuples():
        earlier = table[(table["card"] == row.card) & (table["day"] < row.day)]
        earlier, expected = earlier[earlier["day"].isin(np.unique(earlier["day"])[-5:])], []
        for span in link.spans:
            w = np.exp((earlier["day"] - row.day) / span)
            expected += [np.log1p(w.sum()), (w * earlier["amount"]).sum() / (1 + w.sum())]
        np.testing.assert_allclose(found[row.Index], expected, rtol=1e-5, atol=1e-7)


def test_a_link_that_is_made_later_counts_from_then():
    table = pd.DataFrame({"id": range(4), "day": range(4), "card": 0, "made": [0, 2.5, 2, 3]})
    link = Link(edges="with", end="target", spans=(1e9,), depth=5)
    found = summaries(graph_of(table, time="made"), "pay", [link], np.zeros((4, 0)))
    np.testing.assert_allclose(np.expm1(found[:, 0]), [0, 0, 1, 3], atol=1e-5)


@pytest.mark.parametrize("form", ["nodes", "edges"])
def test_features_follow_from_earlier_rows_and_from_no_label(form):
    table = payments()
    schema = rw.Schema.model_validate_json(fitted(graph_of(table, form)).model_dump_json())
    changed = table.assign(fraud=~table["fraud"], amount=table["amount"] + (table["day"] == 10))
    first, second = (encode(graph_of(t, form), schema).sets["pay"] for t in (table, changed))
    moved = (first.features != second.features).any(axis=1)
    assert not moved[table["day"] < 10].any()
    assert moved[table["day"] > 10].mean() > 0.5


def test_new_data_need_not_say_again_which_column_is_the_time():
    schema = fitted(graph := graph_of(payments()))
    said, unsaid = (encode(each, schema) for each in (graph, graph.update("pay", time=None)))
    np.testing.assert_array_equal(said.nodes["pay"].features, unsaid.nodes["pay"].features)
    with pytest.raises(rw.UserError, match="needs the edge set 'with'"):
        encode(rw.Graph(graph.nodes), schema)


def test_new_rows_that_come_without_their_past_are_mentioned(caplog):
    schema = fitted(graph_of(table := payments()))
    read_new(graph_of(table), schema, None)
    assert not caplog.text
    read_new(graph_of(table[table["day"] >= 17]), schema, None)
    assert "'pay' covers only 11% of the time" in caplog.text


def test_the_ids_that_edges_lead_to_are_no_feature():
    table = payments().assign(card=lambda rows: rows["id"] % 40, shop=lambda rows: rows["id"] % 39)
    link = {"path": table, "source": "id", "target": "card", "from": "pay", "to": "card"}
    nodes = {"pay": table, "card": pd.DataFrame({"age": range(40)})}
    inputs = fitted(rw.read({"nodes": nodes, "edges": {"with": link}})).sets["pay"].encoding.numbers
    assert ("card" in inputs, "shop" in inputs) == (False, True)


@pytest.mark.parametrize("link", [{"messages": False}, {"reverse": False}])
def test_nothing_is_recalled_where_no_message_could_come_back(link):
    assert fitted(graph_of(payments())).sets["pay"].encoding.history
    assert not fitted(graph_of(payments(), **link)).sets["pay"].encoding.history


@pytest.mark.parametrize("rows", [slice(None), slice(50, 5, -1)])
def test_a_target_that_an_edge_table_repeats_is_no_feature_and_is_hidden_too(rows):
    table = payments()
    graph = graph_of(table, path=table[rows].assign(fee=range(60)[rows]))
    graph = graph.update("pay", split=np.where(table["day"] < 10, rw.Split.TRAIN, rw.Split.TEST))
    schema = fitted(graph)
    assert [*schema.sets["with"].encoding.numbers] == ["fee"]
    hidden = for_training(graph, schema).column("with", "fraud").blank
    assert hidden.tolist() == (table["day"][rows] >= 10).tolist()
    with pytest.raises(rw.UserError, match="would copy the answer"):
        fitted(graph_of(table, features=["fraud"]))


def checked(predict, *, nodes=(), **edges):
    """Return the columns of each set, where `pay` and every edge set come from one table."""
    table = payments().assign(refund=lambda rows: rows["amount"] < 0.5, part="train")
    sets = {"card": pd.DataFrame({"age": range(4)}), "shop": pd.DataFrame({"size": range(3)})}
    if nodes:
        sets["pay"] = {"path": table, **nodes}
    link = {"path": table, "source": "card", "target": "shop", "from": "card", "to": "shop"}
    data = {"nodes": sets, "edges": {name: link | own for name, own in edges.items()}}
    graph = rw.check({"data": data, "predict": predict}).graph
    return {name: {*rows.columns} for name, rows in graph.sets.items()}


def test_what_an_edge_set_hides_is_in_no_other_table_of_its_file():
    own = {"train_only": ["refund"], "time": "day"}
    found = checked("paid.fraud", nodes={"id": "id"}, paid=own, again={})
    assert {"fraud", "refund"} <= found["paid"]
    for name in ("pay", "again"):
        assert found[name] & {"fraud", "refund", "amount"} == {"amount"}
    with pytest.raises(rw.UserError, match=r"'again' lists 'fraud'.* would copy the answer"):
        checked("paid.fraud", paid={}, again={"features": ["fraud"]})


@pytest.mark.parametrize(
    ("cells", "kind", "own"),
    [
        ([0, 1, 1, -1], None, {"missing": [-1]}),
        (["yes", "no", "open", "no"], None, {"missing": ["open"]}),
        ([2.5, -999, 0.125, 7], None, {"missing": [-999]}),
        (["yes", "no"], "number", {}),
        ([10, 20, 5], "class", {}),
    ],
)
@pytest.mark.parametrize("late", [[], ["y"]])
def test_a_twin_is_found_however_each_table_reads_it(cells, kind, own, late):
    size = 48
    table = pd.DataFrame({"y": np.resize(cells, size), "source": range(size), "x": range(size)})
    table["target"] = np.roll(table["source"], 1)
    edges = {"paid": {"path": table, **own}, "again": {"path": table}}
    data = {"nodes": {"pay": {"path": table, "train_only": late}}, "edges": edges}
    graph = rw.check({"data": data, "predict": [{"name": "paid.y", "type": kind}]}).graph
    assert [name for name, rows in graph.sets.items() if "y" in rows.columns] == ["paid"]


def test_a_hidden_column_cannot_serve_another_table():
    with pytest.raises(rw.UserError, match=r"`weight` of 'again' .* would copy the answer"):
        checked("paid.amount", paid={}, again={"weight": "amount"})
    with pytest.raises(rw.UserError, match="'part', which is the `split` of another set"):
        checked("pay.fraud", nodes={"split": "part"}, paid={"features": ["part"]})


def test_the_split_of_one_table_is_no_column_of_another_from_its_file():
    assert "part" in checked("pay.fraud", nodes={"id": "id"}, paid={})["paid"]
    assert "part" not in checked("pay.fraud", nodes={"split": "part"}, paid={})["paid"]
