"""What a task is shown under folds, times and splits of edges."""

import pandas as pd
import pytest

import ruleweave as rw
from ruleweave.graph.roles import flows
from ruleweave.graph.transforms import unbatch
from ruleweave.logic.locality import is_local

TASK = {"task": "nearest", "model": "plain"}
NODES = pd.DataFrame({"x": range(10), "y": [*"ab"] * 5})


def pairs(graph):
    return [
        pair for flow in flows(graph) for pair in zip(flow.senders, flow.receivers, strict=True)
    ]


def test_each_fold_is_tested_once_and_hidden_with_the_next(jobs):
    run = rw.run(
        {**TASK, "data": {"nodes": {"n": NODES.assign(x=[0, 5] * 5)}}, "predict": "y", "folds": 5}
    )
    hidden = [job.graph.column("n", "y").blank for job in jobs[:5]]
    assert sum(hidden).tolist() == [2] * 10
    assert run.metrics["folds"]["test"]["y"]["accuracy"] == {"mean": 1, "std": 0}


@pytest.mark.parametrize("command", ["run", "check"])
def test_folds_refuse_a_split_of_the_users(jobs, command):
    data = {"nodes": {"n": {"path": NODES.assign(s="train"), "split": "s"}}}
    with pytest.raises(rw.UserError, match="remove `split`"):
        getattr(rw, command)({**TASK, "data": data, "predict": "y", "folds": 5})


@pytest.mark.parametrize("split", [None, {"val": 6, "test": 8}])
def test_training_ends_with_its_period_and_messages_never_flow_back(jobs, split):
    nodes = {"path": NODES.assign(t=range(10)), "time": "t", "split": split}
    edges = {"path": pd.DataFrame({"source": [1, 9], "target": [0, 2]}), "symmetric": True}
    run = rw.run({**TASK, "data": {"nodes": {"n": nodes}, "edges": {"e": edges}}, "predict": "y"})
    assert (len(jobs[0].graph.nodes["n"]), pairs(jobs[0].graph)) == (6, [(0, 1)])
    assert pairs(jobs[0].evaluated) == [(0, 1), (2, 9)]
    assert [run.metrics[part]["y"]["rows"] for part in ("val", "test")] == [2, 2]
    assert jobs[0].program.schema.sets["n"].encoding.scaling.center == (2.5,)


def test_a_node_with_no_time_cannot_relay_the_future():
    nodes = {
        "pay": {"path": NODES.assign(t=range(10)), "time": "t"},
        "card": pd.DataFrame({"z": [1]}),
    }
    edges = {"path": pd.DataFrame({"source": [0, 9], "target": 0}), "from": "pay", "to": "card"}
    graph = rw.read({"nodes": nodes, "edges": {"with": edges}})
    assert {flow.target: len(flow.senders) for flow in flows(graph)} == {"card": 0, "pay": 2}


def test_held_out_edges_are_removed_with_their_reverses(jobs):
    edges = pd.DataFrame(
        {"source": [0, 1, 2], "target": [1, 0, 3], "s": ["test", "train", "train"]}
    )
    data = {"nodes": {"n": NODES}, "edges": {"e": {"path": edges, "split": "s"}}}
    rw.run({**TASK, "data": data, "predict": "y"})
    assert pairs(jobs[0].graph) == pairs(jobs[0].evaluated) == [(2, 3)]


def test_a_symmetric_edge_and_its_reverse_are_never_on_two_sides():
    edges = pd.DataFrame({"source": [*range(9), 1, 2], "target": [*range(1, 10), 0, 1], "ok": 1})
    data = {"nodes": {"n": NODES}, "edges": {"e": {"path": edges, "symmetric": True}}}
    for seed in range(5):
        found = rw.check({"data": data, "predict": "ok", "train": {"seed": seed}}).graph.edges["e"]
        trains = dict(
            zip(
                zip(found.senders, found.receivers, strict=True),
                found.split == rw.Split.TRAIN,
                strict=True,
            )
        )
        assert all(trains[b, a] == each for (a, b), each in trains.items())
        assert not all(trains.values())


def test_unbatching_keeps_each_component_whole():
    edges = rw.EdgeSet("n", "n", [3, 1], [0, 4], columns={"w": rw.as_column([7, 8])})
    parts = unbatch(rw.Graph({"n": rw.NodeSet("abcde")}, {"e": edges}))
    assert ["".join(part.nodes["n"].ids) for part in parts] == ["ad", "be", "c"]
    assert [pairs(part) for part in parts] == [[(1, 0)], [(0, 1)], []]
    assert parts[1].column("e", "w").values.tolist() == [8]


@pytest.mark.parametrize(
    ("rule", "local"),
    [
        ("y(X, a)", True),
        ("e(X, Y) & e(Y, Z) & y(X, C) -> y(Z, C)", True),
        ("y(X, a) -> exists Y: e(X, Y) & y(Y, b)", True),
        ("x(X) = x(Y) -> y(X) = y(Y)", False),
        ("y(X, a) -> exists Y: x(Y) > x(X) & y(Y, b)", False),
        ("atmost 3 X: y(X, a)", False),
        ("y(X) = y(0)", False),
    ],
)
def test_a_rule_is_local_if_edges_link_all_that_it_reads(rule, local):
    graph = rw.read(
        {"nodes": {"n": NODES}, "edges": {"e": pd.DataFrame({"source": [0], "target": [1]})}}
    )
    program = rw.logic.typecheck(rw.logic.parse(rule), rw.Schema.of(graph, ["y"]))
    assert is_local(program.rules[0], program) == local


@pytest.mark.parametrize(
    ("weights", "target", "message"),
    [([1, 1e39], "y", "1e\\+39 is too large"), ([1.5, 2.5], "w", "also the `weight` of 'e'")],
)
def test_a_weight_that_cannot_serve_is_refused_before_training(jobs, weights, target, message):
    edges = {"path": pd.DataFrame({"source": [0, 1], "target": 2, "w": weights}), "weight": "w"}
    with pytest.raises(rw.UserError, match=message):
        rw.run({**TASK, "data": {"nodes": {"n": NODES}, "edges": {"e": edges}}, "predict": target})
    assert not jobs


def test_a_rule_is_also_audited_on_the_edges_that_were_held_out(jobs):
    nodes = {"path": NODES.assign(s="train"), "split": "s"}
    edges = pd.DataFrame({"source": 0, "target": [1, 2, 3, 4, 6], "s": ["train"] + ["test"] * 4})
    data = {"nodes": {"n": nodes}, "edges": {"e": {"path": edges, "split": "s"}}}
    rules = ["same: e(X, Y) -> y(X) = y(Y)", "own: x(X) = 0 -> y(X, a)"]
    run = rw.run({**TASK, "data": data, "predict": "y", "rules": rules, "regularizer": "plain"})
    same, own = run.metrics["rules"].values()
    assert (same["satisfaction"], same["test"]) == (0, {"satisfaction": 0.75, "violations": 1})
    assert "test" not in own


def test_a_split_that_would_hold_nothing_out_is_refused(jobs):
    nodes = {"n": NODES, "sum": {"path": pd.DataFrame({"total": [1], "s": "test"}), "split": "s"}}
    with pytest.raises(rw.UserError, match="`split` of 'sum' would hold nothing out"):
        rw.run({**TASK, "data": {"nodes": nodes}, "predict": "y"})
