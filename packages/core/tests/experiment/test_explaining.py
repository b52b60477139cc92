"""Explanations of models whose causes are planted."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import ruleweave as rw
from ruleweave.graph.features import encode


class Planted:
    """Log-odds of true: `own` · a node's features, plus the sum of `heard` · its senders'."""

    calls = 0

    def __init__(self, schema, own=(), heard=(), everyone=0.0):
        self.schema, self.own, self.heard, self.everyone = schema, dict(own), dict(heard), everyone

    def predict_graph(self, graph):
        self.calls += 1
        (target,), (nodes,) = self.schema.targets, graph.nodes.values()
        own, heard = (
            sum(
                (weight * nodes.features[:, at] for at, weight in each.items()),
                np.zeros(len(nodes)),
            )
            for each in (self.own, self.heard)
        )
        for edges in graph.edges.values():
            own = own + np.bincount(edges.receivers, heard[edges.senders], len(nodes))
        own = own + self.everyone * nodes.features[:, 0].mean()
        if edges := graph.edges.get(target.set):
            own = own[edges.receivers]
        return {target.key: expit(np.column_stack([-own, own])).astype(np.float32)}

    def save(self, path):
        path.write_text(self.schema.model_dump_json())


def graph_of(features, senders=None, receivers=None, ids=None):
    size = features.shape[0]
    flag = rw.Column("boolean", np.arange(size) % 2, ("no", "yes"))
    nodes = rw.NodeSet(ids or range(size), columns={"flag": flag}, features=features)
    edges = {} if senders is None else {"link": rw.EdgeSet("row", "row", senders, receivers)}
    return rw.Graph({"row": nodes}, edges)


def test_the_planted_features_are_found_among_thousands_in_a_few_calls(run_with):
    features = np.random.default_rng(0).normal(size=(20, 5000))
    features[3, [4321, 77]] = 3
    make = partial(Planted, own={4321: 90, 77: -30})
    run = run_with(make, {"data": graph_of(features), "predict": "flag"})
    found = run.explain(3)
    assert [each.name for each in found.features] == ["features[4321]", "features[77]"]
    assert found.features[0].without < 0.5 < found.probability < found.features[1].without
    assert (found.prediction, found.nodes, found.neighbours) == ("yes", 1, [])
    assert run.model.calls < 10


def test_a_feature_has_its_columns_name_and_the_rows_value(run_with):
    table = pd.DataFrame({"age": [1, 2, None, 4], "town": [*"xxyy"], "flag": [0, 1, 0, 1]})
    # The encoded columns are age, its mark for a blank, and the two towns.
    make = partial(Planted, own={1: 1, 3: 4})
    found = run_with(make, {"data": {"nodes": {"row": table}}, "predict": "flag"}).explain(2)
    assert [(each.name, each.value) for each in found.features] == [("town = y", "y"), ("age", "")]


@pytest.mark.parametrize(("size", "everyone"), [(1500, 0), (12, 0.5)])
def test_the_planted_neighbour_is_found_even_if_the_model_is_not_local(run_with, size, everyone):
    features = np.random.default_rng(0).normal(size=(size, 3))
    features[:, 1] = np.select([np.arange(size) == 7, np.arange(size) == 9], [1, -1], 0)
    senders = np.delete(np.arange(1, size), 8)
    graph = graph_of(features, senders, 0 * senders)
    make = partial(Planted, heard={1: 0.3}, everyone=everyone)
    run = run_with(make, {"data": graph, "predict": "flag"})
    first, *others = run.explain(0).neighbours
    assert (first.id, first.hops, bool(others)) == ("7", 1, bool(everyone))
    rest = np.delete(encode(graph, run.schema).nodes["row"].features, [7, 9], 0)
    assert first.without == pytest.approx(expit(everyone * rest[:, 0].mean()), abs=1e-5)


def test_the_neighbours_of_a_huge_hub_are_sampled(run_with):
    senders = np.arange(1, 50_000)
    graph = graph_of(np.random.default_rng(0).normal(size=(50_000, 1)), senders, 0 * senders)
    run = run_with(partial(Planted, heard={0: 0.01}), {"data": graph, "predict": "flag"})
    found = run.explain(0)
    assert found.sampled
    assert 1000 < found.nodes <= 2000
    assert run.model.calls < 20


def test_an_edge_is_known_by_its_number_and_explained_through_its_ends(run_with):
    graph = graph_of(np.array([[0.0], [0], [0], [9]]), [0, 3, 1], [1, 2, 2], ids=[*"abcd"])
    graph = graph.with_column("link", "open", rw.Column("boolean", [0, 1, 1], ("no", "yes")))
    graph = graph.update("row", columns={})
    run = run_with(partial(Planted, heard={0: 2}), {"data": graph, "predict": "open"})
    found = run.explain(2)
    assert (found.ends, [each.id for each in found.neighbours]) == (["b", "c"], ["d"])
    with pytest.raises(rw.UserError, match="from 0 to 2"):
        run.explain(3)


def test_groundings_are_for_or_against_and_repair_is_told(stated):
    ids, chances = [*"abcde"], [0.9, 0.4, 0.1, 0.8, 0.2]
    nodes = pd.DataFrame({"id": ids, "ill_1": chances, "ill": [1, 0, 1, 0, 0]})
    edges = {
        name: {"path": pd.DataFrame([[*p] for p in pairs], columns=["source", "target"])}
        for name, pairs in {"parent": ["ab"], "met": ["bc", "bd", "eb", "ce"]}.items()
    }
    rules = """
        inherited [hard]: parent(X, Y) & ill(X) -> ill(Y).
        spreads: met(X, Y) & ill(X) -> ill(Y).
        source: ill(X) -> exists Y: parent(Y, X) & ill(Y).
        contact: met(X, _) -> exists Y: met(X, Y) & ill(Y).
        far: met(c, Y) -> ill(Y).
    """
    data = {"nodes": {"person": {"path": nodes, "id": "id"}}, "edges": edges}
    found = stated({"data": data, "predict": "ill", "rules": rules}).explain("b")
    assert (found.prediction, found.repaired_from) == ("1", "0")
    assert found.probability == pytest.approx(0.4)
    assert {
        rule.name: [[g.ids for g in side.groundings] for side in (rule.supporting, rule.opposing)]
        for rule in found.rules
    } == {
        "inherited": [[{"X": "a", "Y": "b"}], []],
        "spreads": [[], [{"X": "b", "Y": "c"}]],
        "contact": [[{"X": "e"}], []],
    }


def test_the_command_prints_text_or_json_from_a_run_folder(project):
    for name in ("nodes.csv", "edges.csv"):
        project.edit(name, "NA", "[red]\x1b[2J")
    rw.run("e.yaml", "out")
    text = project.command("explain", "out", "007").stdout
    assert "paper 007: label is low, with probability 100.0%." in text
    assert "for       X=007, Y=[red]\\x1b[2J (would fail for high)" in text
    found = json.loads(project.command("explain", "out", "007", "--json").stdout)
    assert found["rules"][0]["supporting"] == {
        "count": 1,
        "groundings": [{"ids": {"X": "007", "Y": "[red]\x1b[2J"}, "rival": "high"}],
    }
    assert [each["name"] for each in found["features"]] == ["x"]
    assert "Did you mean '007'?" in project.command("explain", "out", "07").stderr
    assert (
        "Did you mean 'label'?" in project.command("explain", "out", "d", "--target=lable").stderr
    )


def test_data_that_has_changed_or_moved_must_be_passed(project):
    rw.run("e.yaml", "out")
    project.edit("edges.csv", "f,g", "g,f")
    result = project.command("explain", "out", "d")
    assert result.exit_code == 2
    assert "the data has changed" in result.stderr
    assert project.command("explain", "out", "d", "--data", "e.yaml").exit_code == 0
    Path("nodes.csv").rename("moved.csv")
    assert "has moved, or was not in files. Pass" in project.command("explain", "out", "d").stderr
    text = project.command("explain", "out", "d", "--data", "moved.csv").stdout
    assert "not tried the data lacks the set 'cites'" in text


def test_a_definition_that_no_rule_uses_does_not_stop_a_saved_run(project):
    project.edit("e.yaml", "label(Y, C).", "label(Y, C). warm(X) :- colour(X, red).")
    rw.run("e.yaml", "out")
    assert rw.load("out").explain("d").prediction == "high"
