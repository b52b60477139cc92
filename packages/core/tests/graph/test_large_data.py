"""What large data goes through, with the sizes that count as large brought down."""

import mmap
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

import ruleweave as rw
from ruleweave.explain import Subject, vicinity
from ruleweave.explain.grounds import grounds
from ruleweave.graph import mapping
from ruleweave.graph.features import encode, fit_encodings
from ruleweave.io import features
from ruleweave.report import picture


@pytest.fixture
def small_is_large(monkeypatch):
    for module in (mapping, features):
        monkeypatch.setattr(module, "LEAST_MAPPED", 10)
    monkeypatch.setattr(mapping, "_PIECE", 16)


def is_mapped(array):
    while isinstance(array, np.ndarray):
        array = array.base
    return isinstance(array, mmap.mmap)


def table(folder, matrix):
    np.save(folder / "x.npy", matrix)
    rows = pd.DataFrame({"y": np.arange(len(matrix)) % 2})
    return rw.read({"nodes": {"n": {"path": rows, "features": folder / "x.npy"}}})


@pytest.mark.usefixtures("small_is_large")
@pytest.mark.parametrize("dtype", ["float32", "float64", ">f4", "int16"])
def test_large_features_stay_in_files_and_are_scaled_as_small_ones_are(tmp_path, dtype):
    matrix = np.random.default_rng(0).normal(50, 20, (23, 4)).astype(dtype)
    graph = table(tmp_path, matrix)
    encoded = encode(graph, fit_encodings(rw.Schema.of(graph, ["y"]), graph)).nodes["n"].features
    assert is_mapped(graph.nodes["n"].features)
    assert is_mapped(encoded)
    assert np.allclose(encoded, (matrix - matrix.mean(0)) / matrix.std(0) / 2, atol=1e-5)


@pytest.mark.usefixtures("small_is_large")
def test_a_bad_value_in_a_later_piece_is_located(tmp_path):
    matrix = np.ones((23, 4), np.float32)
    matrix[17, 2] = np.nan
    with pytest.raises(rw.UserError, match="row 17"):
        table(tmp_path, matrix)


@pytest.mark.usefixtures("small_is_large")
def test_no_room_for_features_names_the_way_out(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
    with pytest.raises(rw.UserError, match="Set TMPDIR"):
        table(tmp_path, np.ones((23, 4)))


@pytest.mark.parametrize("last", ['"7",é', "7,é"])
def test_rows_past_the_first_thousand_are_read_alike(tmp_path, last):
    (path := tmp_path / "n.csv").write_text("a,b\r\n" + "1,x\r\n" * 1500 + last, "utf-8-sig")
    column = rw.read({"nodes": {"n": {"path": path}}}).column("n", "b")
    assert column.spelled()[-2:].tolist() == ["x", "é"]
    path.write_bytes(path.read_bytes().replace("é".encode(), b"\xe9"))
    with pytest.raises(rw.UserError, match="not UTF-8"):
        rw.read({"nodes": {"n": {"path": path}}})


@pytest.mark.parametrize("count", [0, 1, 12, 200])
def test_symmetric_adds_just_the_missing_reverses(count):
    ends = np.random.default_rng(count).integers(6, size=(2, count))
    listed, edges = [*map(tuple, ends.T.tolist())], rw.EdgeSet("n", "n", *ends).symmetric()
    added = [(b, a) for a, b in listed if (b, a) not in listed]
    assert [*zip(edges.senders, edges.receivers, strict=True)] == listed + added


def network(rng):
    def labels(count):
        return {"y": rw.Column("boolean", rng.integers(2, size=count), ("no", "yes"))}

    edges = rw.EdgeSet("n", "n", *rng.integers(40, size=(2, 45)), columns={"z": labels(45)["y"]})
    return rw.Graph({"n": rw.NodeSet(range(40), columns=labels(40))}, {"e": edges.symmetric()})


@pytest.mark.parametrize(
    ("rule", "target"),
    [
        ("e(X, Y) & y(X) -> y(Y).", "y"),
        ("e(X, Y) & e(Y, Z) & ~e(X, Z) & y(X) -> y(Z).", "y"),
        ("y(X) -> atmost 1 Y: e(X, Y) & y(Y).", "y"),
        ("z(X, Y) -> exists Z: z(Y, Z) & Z != X.", "z"),
    ],
)
def test_the_edges_near_a_row_give_all_its_groundings(monkeypatch, rule, target):
    graph = network(rng := np.random.default_rng(0))
    program = rw.logic.typecheck(rw.logic.parse(rule), schema := rw.Schema.of(graph, [target]))
    (own,) = schema.targets
    predictions = {own.key: rng.dirichlet([1, 1], len(graph.sets[own.set]))}

    def found():
        given = graph, program, predictions, rw.Limits()
        return [asdict(each) for row in range(8) for each in grounds(Subject(own, row), *given)]

    wanted = found()
    monkeypatch.setattr(vicinity, "_FEWEST_EDGES", 0)
    near, _ = vicinity.vicinity(Subject(own, 0), graph, program, program.rules)
    assert len(near.edges["e"]) < len(graph.edges["e"])
    assert found() == wanted != []


def test_a_large_graph_is_pictured_from_around_its_first_edge(monkeypatch):
    monkeypatch.setattr(picture, "_MOST_SEARCHED", 0)
    monkeypatch.setattr(picture, "_MOST_NODES", 6)
    ring = rw.EdgeSet("n", "n", np.arange(30), (np.arange(30) + 1) % 30)
    near = picture._district(rw.Graph({"n": rw.NodeSet(range(30))}, {"e": ring}), ["e"])
    assert np.flatnonzero(near["n"]).tolist() == [0, 1, 2, 3, 27, 28, 29]
