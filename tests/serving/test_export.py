"""An export gives what `run.predict` does, or is refused with the reason."""

import json
import subprocess
import sys

import keras
import numpy as np
import pandas as pd
import pytest
import tensorflow as tf
from click.testing import CliRunner

import ruleweave as rw
import ruleweave_keras as rk
from ruleweave.cli import main
from ruleweave.experiment.requests import request
from ruleweave.graph.features import encode, fit_encodings
from ruleweave.graph.transforms import subgraph
from ruleweave.plugins import installed
from ruleweave_gnn import SAGE
from ruleweave_keras.exporting import predicting, saving
from ruleweave_rbm.learning.fields import Field
from ruleweave_rbm.learning.layout import Layout
from ruleweave_rbm.learning.table import TableRBM

ALONE = """
import json, sys
sys.modules.update(dict.fromkeys(["keras", "ruleweave", "ruleweave_keras", "pandas", "scipy"]))
import tensorflow as tf

model = tf.saved_model.load("1")

def answer(signature, inputs):
    specs = model.signatures[signature].structured_input_signature[1]
    found = model.signatures[signature](**{k: tf.constant(v, specs[k].dtype) for k, v in inputs})
    return {key: value.numpy().tolist() for key, value in found.items()}

json.dump([answer(*request) for request in json.load(sys.stdin)], sys.stdout, default=bytes.decode)
"""


@pytest.fixture
def unsaved(monkeypatch):
    """Collect the traces of exports, and spare the time of writing them."""
    traces = {}
    monkeypatch.setattr(tf.saved_model, "save", lambda _, __, own, ___: traces.update(own))
    return traces


def answer(trace, arrays):
    found = trace(**{name: tf.constant(values) for name, values in arrays.items()})
    return {key: value.numpy() for key, value in found.items()}


def call(trace, signature, raw, data):
    return answer(trace, {port.name: raw(port, data) for port in signature.inputs})


def assert_same(found, table):
    for name in table.columns.difference(["id", "source", "target", "topic_repaired"]):
        values = pd.Series([v.decode() if isinstance(v, bytes) else v for v in found[name]])
        assert values.dtype.kind == table[name].dtype.kind
        if values.dtype.kind == "f":
            np.testing.assert_allclose(values, table[name], rtol=1e-5, atol=1e-6)
        else:
            assert values.tolist() == table[name].tolist()


@pytest.mark.slow
def test_a_process_with_tensorflow_alone_gives_the_same(stored, new_data, raw, tmp_path):
    run, data = rw.load(stored / "graph/run"), new_data("graph")
    words = ["export", str(run.path), "--out", str(tmp_path / "1"), "--network-only"]
    printed = " ".join(CliRunner().invoke(main, words, catch_exceptions=False).output.split())
    assert "in cites_senders int64 [any] rows of 'paper', from 0" in printed
    assert "may break the hard rule 'withdrawn'" in printed
    export = rw.Export.model_validate_json((tmp_path / "1/assets.extra/ruleweave.json").read_text())
    papers, cites = data["nodes"]["paper"]["path"], data["edges"]["cites"]["path"]
    lone = [
        {"nodes": {"paper": {"path": papers[:rows]}}, "edges": {"cites": {"path": cites[:0]}}}
        for rows in (1, 0)
    ]
    inputs = [
        {p.name: raw(p, e).tolist() for p in export.signatures[0].inputs} for e in (data, *lone)
    ]
    requests = [*(("serving_default", [*each.items()]) for each in inputs), ("classes", [])]
    given = {"input": json.dumps(requests), "cwd": tmp_path, "text": True}
    whole, one, none, classes = json.loads(
        subprocess.check_output([sys.executable, "-c", ALONE], **given)
    )
    assert_same(whole, run.predict(data))
    nodes = rw.read({"nodes": lone[0]["nodes"]}).nodes
    assert_same(one, run.predict(rw.Graph(nodes, {"cites": rw.EdgeSet("paper", "paper", [], [])})))
    assert none["topic"] == []
    assert [classes["topic"][at] for at in np.argmax(whole["topic_probabilities"], 1)] == whole[
        "topic"
    ]


@pytest.mark.parametrize("name", ["table", "wholes", "images", "rbm"])
def test_each_kind_of_run_gives_the_same(name, stored, new_data, raw, unsaved, tmp_path):
    run, data = rw.load(stored / name / "run"), new_data(name)
    if "loan" in data["nodes"]:
        loans = data["nodes"]["loan"]["path"]
        loans.loc[:3, "Loan purpose"], loans.loc[:1, "income"] = ["boat", "CAFÉ", "N/A", ""], -1
    signature = run.export(tmp_path / "out").signatures[0]
    found = call(unsaved[signature.name], signature, raw, data)
    assert_same(found, run.predict(data, tmp_path / "p.csv"))
    np.testing.assert_equal(answer(unsaved[signature.name], run.request(data, signature)), found)
    if name == "wholes":
        assert_same(found, pd.read_csv(tmp_path / "p.bond.csv"))
    empty = {p.name: tf.zeros([size or 0 for size in p.shape], p.dtype) for p in signature.inputs}
    assert not any(map(len, unsaved[signature.name](**empty).values()))


def test_a_request_has_the_vocabulary_of_the_run(stored, unsaved, tmp_path):
    run, data = rw.load(stored / "text/run"), pd.DataFrame({"text": ["Tasty soup", "new, stale"]})
    export = run.export(tmp_path / "out")
    assert "`run.request`" in export.notes[0]
    found = answer(unsaved["serving_default"], run.request(data, export.signatures[0]))
    assert_same(found, run.predict(data))


def test_new_data_is_symmetric_and_has_blanks_as_in_an_export(stored, new_data):
    for name, kind, table, setting in [
        ("graph", "edges", "cites", "symmetric"),
        ("table", "nodes", "loan", "missing"),
    ]:
        run, data = rw.load(stored / name / "run"), new_data(name)
        data[kind][table]["path"]["income"] = -1
        wanted = run.predict(data)
        del data[kind][table][setting]
        assert run.predict(data).equals(wanted)
    data[kind][table]["missing"] = []
    assert not run.predict(data).equals(wanted)


def untrained(stack, weight=1.0, words=50):
    """Return a model of some layers, and data with word counts, weights and edge features."""
    random = np.random.default_rng(0)
    edges = pd.DataFrame(random.integers(0, 8, (20, 2)), columns=["source", "target"])
    edges = edges.assign(w=weight * random.random(20), x=random.random(20))
    table = {
        "path": pd.DataFrame({"y": random.random(9)}),
        "features": random.poisson(5 / words, (9, words)),
    }
    data = {"nodes": {"n": table}, "edges": {"e": {"path": edges, "weight": "w", "reverse": True}}}
    schema = fit_encodings(rw.Schema.of(graph := rw.read(data), ["y"]), graph)
    keras.utils.set_random_seed(0)
    return rk.Predictor(rk.Network(stack, "tanh"), schema), data


def test_every_layer_gives_the_same(raw, unsaved, tmp_path):
    layers = [component.load() for _, component in installed().offers("layer")]
    model, data = untrained([layer(4) for layer in layers], words=5)
    wanted = model.predict_graph(encode(rw.read(data), model.schema))["n.y"][:, 0]
    assert wanted.std() > 1e-3
    (signature,) = predicting.export(model, model.schema, {}, tmp_path)
    trace = unsaved[signature.name]
    np.testing.assert_allclose(call(trace, signature, raw, data)["y"], wanted, atol=1e-5)
    with pytest.raises(tf.errors.InvalidArgumentError, match="weight is negative"):
        call(trace, signature, raw, untrained([], weight=-1, words=5)[1])

    graph = subgraph(rw.read(data), {"n": np.arange(9) == 8})
    assert (len(graph.nodes["n"]), len(graph.edges["e"])) == (1, 0)
    node, edges = data["nodes"]["n"], data["edges"]["e"]
    node["path"], node["features"], edges["path"] = (
        node["path"][8:],
        node["features"][8:],
        edges["path"][:0],
    )
    wanted = model.predict_graph(encode(graph, model.schema))["n.y"][:, 0]
    np.testing.assert_allclose(call(trace, signature, raw, data)["y"], wanted, atol=1e-5)


def test_counts_go_in_whole_or_by_entry_and_weights_may_be_negative(raw, unsaved, tmp_path):
    model, data = untrained([SAGE(1)], weight=-1)
    wanted = model.predict_graph(encode(graph := rw.read(data), model.schema))["n.y"][:, 0]
    for signature in predicting.export(model, model.schema, {}, tmp_path):
        found = call(unsaved[signature.name], signature, raw, data)
        np.testing.assert_allclose(found["y"], wanted, atol=1e-5)
        by_hand = {port.name: raw(port, data) for port in signature.inputs}
        np.testing.assert_equal(request(graph, signature), by_hand)
    assert [*unsaved] == ["serving_default", "sparse"]


def test_a_machine_that_compares_two_columns_of_classes_is_refused(tmp_path):
    table = pd.DataFrame({"a": ["x", "y"], "b": ["y", "y"], "same": [False, True]})
    schema = rw.Schema.of(rw.read({"nodes": {"row": table}}), ["same"])
    fields = (
        Field(name="same", kind="boolean"),
        Field(name="a(X) = b(X)", kind="boolean", computed=True),
    )
    model = TableRBM(Layout(table="row", fields=fields, data=schema), hidden=1)
    with pytest.raises(rw.UserError, match="classes only with a constant"):
        predicting.export(model, schema, {}, tmp_path)


@pytest.mark.parametrize(
    ("work", "reason"),
    [
        (lambda rows: rows / len(rows), "does not run on data of unknown size"),
        (lambda rows: tf.numpy_function(np.sin, [rows], tf.float32), "calls Python"),
    ],
)
def test_what_a_saved_model_cannot_hold_is_refused(work, reason):
    def function(feed):
        return [
            saving.Output("y", tf.ensure_shape(work(feed.take("x", "float32", "")), [None]), "")
        ]

    with pytest.raises(rw.UserError, match=reason):
        saving.traced("f", function)


def test_links_are_scored_and_found_as_the_embeddings_alone_do(stored, unsaved, tmp_path):
    run = rw.load(stored / "link/run")
    with pytest.raises(rw.UserError, match=r"not the rules.* MRR is 0\.\d+ without them"):
        run.export(tmp_path / "out")
    run.model.shares[:] = 0
    assert run.export(tmp_path / "out").notes == ()
    triples = [*run.facts.iloc[::6, :3].itertuples(False), ("old1", "parent", "nobody")]
    names = dict(zip(["head", "relation", "tail"], map(tf.constant, zip(*triples)), strict=True))  # noqa: B905
    scores = unsaved["serving_default"](**names)["score"]
    np.testing.assert_allclose(scores, run.predict(triples)["score"].astype(float), atol=1e-6)
    for asked, question in (("tail", "parent(middle1, ?)"), ("head", "parent(?, middle1)")):
        given = {"head" if asked == "tail" else "tail": ["middle1", "nobody"]}
        given = {k: tf.constant(v) for k, v in {**given, "relation": ["parent"] * 2}.items()}
        found, wanted = unsaved[f"{asked}s"](**given, top=np.int64(3)), run.ask(question, 3)
        assert [name.decode() for name in found[asked][0].numpy()] == wanted[asked].tolist()
        np.testing.assert_allclose(found["score"], [wanted["score"], [np.nan] * 3], atol=1e-6)


def test_the_loss_of_repair_needs_a_flag(stored, tmp_path):
    done = CliRunner().invoke(main, ["export", str(stored / "graph/run"), "--out", f"{tmp_path}/a"])
    assert done.exit_code == 2
    assert "'withdrawn'" in done.output
    assert "--network-only" in done.output
    assert not any(tmp_path.iterdir())


def test_an_export_is_whole_or_absent_and_replaces_nothing(stored, tmp_path, monkeypatch):
    def full(module, folder, *_):
        raise tf.errors.ResourceExhaustedError(None, None, f"{folder}; No space left on device")

    run = rw.load(stored / "images/run")
    (tmp_path / "mine.txt").write_text("mine")
    for place in (tmp_path, tmp_path / "mine.txt"):
        with pytest.raises(rw.UserError, match="replaces nothing"):
            run.export(place)
    monkeypatch.setattr(tf.saved_model, "save", full)
    with pytest.raises(rw.UserError, match=r"cannot write here \(No space left on device\)"):
        run.export(tmp_path / "out")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
