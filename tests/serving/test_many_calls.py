"""Predicting again and again, on graphs of other sizes, keeps nothing for each size."""

import gc
import weakref

import numpy as np
import pytest
import tensorflow as tf

import ruleweave as rw
import ruleweave_keras as rk
from ruleweave.graph.features import encode
from ruleweave_keras import tuned
from ruleweave_keras.any_size import EAGER_CALLS, AnySize
from ruleweave_keras.tuned import fusion
from ruleweave_kg.embeddings.model import Scoring


def papers(size):
    random = np.random.default_rng(size)
    columns = {
        "score": rw.Column("number", random.normal(size=size)),
        "retracted": rw.Column("boolean", np.zeros(size), ("0", "1")),
        "venue": rw.Column("class", random.integers(0, 2, size), ("north", "south")),
    }
    cites = rw.EdgeSet("paper", "paper", *random.integers(0, size, (2, 3 * (size - 1))))
    return rw.Graph({"paper": rw.NodeSet(range(size), columns=columns)}, {"cites": cites})


def test_graphs_of_any_size_share_one_trace_which_changes_no_bit(stored, monkeypatch):
    run, calls = rw.load(stored / "graph/run"), []
    network = type(run.model.network)
    monkeypatch.setattr(network, "_keeps_sparse", property(lambda _: calls.append(1) or True))
    sizes = [*range(1, EAGER_CALLS), 2000]
    first = [run.predict(papers(size)) for size in sizes]
    assert len(calls) == EAGER_CALLS
    for size, wanted in zip(sizes, first, strict=True):
        assert run.predict(papers(size)).equals(wanted)
    assert len(calls) == EAGER_CALLS + 1

    run.model.predict_graph(graph := encode(papers(50), run.schema))
    graph = weakref.ref(graph)
    gc.collect()
    assert graph() is None


def test_the_trace_does_the_same_arithmetic():
    third, rows = AnySize(lambda rows: rows / 3), np.arange(99, dtype=np.float32)
    assert len({third(rows).tobytes() for _ in range(EAGER_CALLS + 1)}) == 1
    assert all(third.traces.values())


def test_a_function_that_needs_its_sizes_works_without_a_trace():
    mean = AnySize(lambda rows: sum(rows) / len(rows))
    for size in range(1, EAGER_CALLS + 3):
        assert mean(np.arange(size, dtype=np.float32)) == pytest.approx((size - 1) / 2)


def test_a_kernel_is_compiled_within_a_trace_alone():
    eager = []
    double = fusion.fused(lambda x: eager.append(tf.executing_eagerly()) or fusion.kept(2 * x))
    for call in (double, double, tf.function(double)):
        assert call(tf.ones(2)).numpy().tolist() == [2, 2]
    assert eager == [True, True, False]


def test_the_kernels_for_large_graphs_are_right_when_they_are_not_compiled(monkeypatch):
    links = rk.looped(tf.nest.map_structure(tf.constant, rk.graph_tensors(papers(1500))))
    given = [tf.random.stateless_normal(shape, (0, 0)) for shape in [(1500, 2, 3), (1500, 2)]]

    def results():
        with tf.GradientTape() as tape:
            tape.watch(given)
            out = rk.attend(rk.propagate(given[0], links), given[1], -given[1], links)
        return [out, *map(tf.convert_to_tensor, tape.gradient(out, given))]

    wanted = results()
    monkeypatch.setattr(tuned, "suits", lambda *_: True)
    for found, other in zip(results(), wanted, strict=True):
        np.testing.assert_allclose(found, other, rtol=1e-4, atol=1e-4)
    assert np.mean(tuned.dropout(tf.ones((99, 99)), 0.5, tf.constant([1, 2]))) == pytest.approx(
        1, abs=0.05
    )
    assert np.mean(tuned.masks.uniform(tf.ones((99, 99)), tf.constant([1, 2]))) == pytest.approx(
        0.5, abs=0.02
    )


def test_any_number_of_questions_about_links_share_one_trace(stored, monkeypatch):
    run, calls = rw.load(stored / "link/run"), []
    score = Scoring.score_answers
    monkeypatch.setattr(Scoring, "score_answers", lambda *a, **k: calls.append(1) or score(*a, **k))
    for size in (1, 2, 5, 9):
        assert len(run.predict(run.facts.iloc[:size, :3])) == size
    assert len(calls) == 1
