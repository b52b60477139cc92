"""Sampled training from end to end, on graphs that count as large under lowered limits."""

import keras
import numpy as np
import pandas as pd
import pytest
import tensorflow as tf
from keras import ops

import ruleweave as rw
import ruleweave_keras as rk
from ruleweave.experiment.dataset import prepare
from ruleweave.experiment.document import Document
from ruleweave.experiment.experiment import load_experiment
from ruleweave.experiment.training import job_of
from ruleweave_keras import defaults, tiles, tuned
from ruleweave_keras.compiling import compiled_by_shape
from ruleweave_keras.fitting import Fitting
from ruleweave_keras.options import PredictOptions
from ruleweave_keras.sampled import choice, layerwise
from ruleweave_keras.sampled.blocks import Blocks, Stage
from ruleweave_keras.sampled.fitting import SampledFitting, fitting_for
from ruleweave_keras.sampled.probing import stages_of
from ruleweave_keras.sampled.room import doubling, exact
from ruleweave_keras.search import predictor
from ruleweave_ltn import LogicRegularizer

SAME = "same: cites(X, Y) & topic(X, C) -> topic(Y, C)."
PLAIN = {"name": "gcn", "hidden": 8, "dropout": 0}


def papers(count=90, **more):
    rng = np.random.default_rng(0)
    topic, source = np.arange(count) % 3, rng.integers(count, size=5 * count)
    target = (source + 3 * rng.integers(1, count // 3, len(source))) % count
    nodes = pd.DataFrame(np.eye(3)[topic] + rng.normal(0, 0.8, (count, 3)), columns=[*"abc"])
    nodes["topic"] = np.array([*"xyz"])[topic]
    cites = {"path": pd.DataFrame({"source": source, "target": target}), "symmetric": True}
    data = {"nodes": {"paper": {"path": nodes}}, "edges": {"cites": cites}}
    return {"data": data, "predict": ["topic"], "model": PLAIN} | more


def job(settings):
    experiment = load_experiment(Document.of(settings))
    return job_of(experiment, prepare(experiment))


def terms(fitting, seed=0):
    """Return the loss of an epoch's first batch, with no compiling."""
    batches = fitting.batches
    rng = np.random.default_rng(seed)
    batch = next(batches.epoch(rng, range(1))) if isinstance(batches, rk.Stream) else batches[0]
    return {name: float(value) for name, value in fitting._terms(batch).items()}


def test_a_graph_past_the_limit_trains_on_samples_and_its_run_predicts_exactly(tmp_path):
    train = {"epochs": 6, "batch_size": 20, "learning_rate": 0.05}
    settings = papers(rules=[SAME], train=train, limits={"batch_edges": 100})
    run = rw.run(settings, tmp_path / "run")
    assert run.metrics["test"]["topic"]["accuracy"] > 0.9
    assert run.metrics["rules"]["same"]["satisfaction"] > 0.9
    saved = rw.load(tmp_path / "run")
    assert saved.model.limits.batch_edges == 100
    pd.testing.assert_frame_equal(saved.predict(settings["data"]), run.predictions)
    saved.model.limits = rw.Limits()
    pd.testing.assert_frame_equal(saved.predict(settings["data"]), run.predictions, atol=1e-6)


def test_a_rule_does_not_crowd_a_doubtful_model_into_one_class():
    """Features say little, half the edges are noise, and ten classes have many labels each."""
    rng, topic = np.random.default_rng(0), np.arange(2000) % 10
    nodes = pd.DataFrame(np.eye(10)[topic] + rng.normal(size=(2000, 10))).add_prefix("x")
    nodes = nodes.assign(topic=np.array([*"abcdefghij"])[topic], split="train")
    source, target = (2000 * rng.random((2, 30_000)) ** 2).astype(int)
    target += (rng.random(30_000) < 0.5) * (source % 10 - target % 10)
    cites = pd.DataFrame({"source": source, "target": target}).query("source != target")
    data = {"nodes": {"paper": {"path": nodes, "split": "split"}}, "edges": {"cites": cites}}
    train = {"fanout": 10, "batch_size": 200, "epochs": 4, "learning_rate": 0.05}
    work = job(papers(data=data, rules=[SAME], train=train, model={"name": "gcn", "hidden": 32}))
    keras.utils.set_random_seed(0)
    fitting = fitting_for(work, predictor(work))
    fitting.use(LogicRegularizer(SAME, work.program.schema, warmup=13), {"same": 1.0})
    chances = fitting.train("", 2.0).model.predict_graph(work.graph)["paper.topic"]
    assert np.mean(chances.argmax(axis=1) == topic) > 0.5


def test_the_rules_come_in_over_a_third_of_the_steps_even_of_one_epoch(asked):
    assert [defaults.warmup(asked, epochs, 90) for epochs in (1, 600)] == [30, 100 * 90]


@pytest.mark.parametrize(
    ("more", "sampled"),
    [
        ({}, False),
        ({"limits": {"batch_nodes": 90}}, False),
        ({"limits": {"batch_nodes": 89}}, True),
        ({"train": {"fanout": [3, 2]}}, True),
    ],
)
def test_size_or_a_fanout_chooses_sampling(more, sampled):
    assert choice.is_sampled(job(papers(**more))) == sampled


@pytest.mark.parametrize(
    ("given", "hops", "wanted"),
    [
        (None, 2, [10, 10]),
        (None, 3, [5, 5, 5]),
        (None, 0, []),
        (4, 2, [4, 4]),
        ((5, 2), 3, [5, 2, 2]),
    ],
)
def test_the_fanout_of_each_hop(given, hops, wanted):
    assert choice.fanout_of(given, hops) == wanted


def purchases():
    """Two node sets with times, a target on one of them, and a target on dated edges."""
    rng = np.random.default_rng(0)
    users = pd.DataFrame(
        {"age": rng.random(12), "day": rng.integers(9, size=12), "spend": rng.random(12)}
    )
    items = pd.DataFrame({"kind": rng.choice([*"abc"], 8), "day": rng.integers(9, size=8)})
    buys = pd.DataFrame({"source": rng.integers(12, size=40), "target": rng.integers(8, size=40)})
    buys = buys.assign(
        price=rng.random(40), day=rng.integers(9, size=40), fraud=rng.random(40) < 0.5
    )
    nodes = {"user": {"path": users, "time": "day"}, "item": {"path": items, "time": "day"}}
    edges = {"buys": {"path": buys, "from": "user", "to": "item", "time": "day"}}
    rules = ["fraud(X, Y) -> exists Z: fraud(X, Z) & Z != Y."]
    data = {"nodes": nodes, "edges": edges}
    return {"data": data, "predict": ["fraud", "spend"], "model": PLAIN, "rules": rules}


@pytest.mark.parametrize(
    "settings",
    [
        papers(18, rules=[SAME, "topic(X, x) -> atmost 2 Y: cites(X, Y) & topic(Y, y)."]),
        purchases(),
    ],
    ids=["quantifier", "sets, edges and time"],
)
def test_with_every_neighbour_a_step_has_the_loss_and_validation_of_the_whole_graph(settings):
    work = job(settings | {"train": {"fanout": 1000}})
    whole, sampled = Fitting(work, model := predictor(work)), SampledFitting(work, predictor(work))
    sampled.model.set_weights(model.get_weights())
    for fitting in (whole, sampled):
        fitting.trainer.reset = lambda: None
        rules = LogicRegularizer(work.rules, work.program.schema, warmup=0)
        fitting.use(rules, {rule.name: 1.0 for rule in work.program.rules})
    assert terms(sampled) == pytest.approx(terms(whole), abs=1e-5)
    wanted = model.predict_graph(work.evaluated)
    assert sampled._validate() == pytest.approx(work.validate(wanted), abs=1e-5)
    for key, found in layerwise.Layerwise(model)(work.evaluated).items():
        assert np.allclose(found, wanted[key], atol=1e-5)


def test_an_epoch_follows_from_the_generator_whichever_places_are_drawn():
    work = job(papers(train={"fanout": 2, "batch_size": 18}))
    stream = fitting_for(work, predictor(work)).batches

    def drawn(places):
        batches = [*stream.epoch(rng := np.random.default_rng(1), places)]
        return [[a.numpy().tolist() for a in keras.tree.flatten(b)] for b in batches], rng.random()

    every, after = drawn(range(3))
    assert len(stream) == 3
    assert drawn(range(1, 3, 2)) == (every[1:2], after)
    assert every[0] != every[1]


def test_few_labels_are_not_spread_thin_beside_a_target_that_has_none():
    open_ended = {"name": "new", "type": "boolean"}
    settings = papers(predict=["topic", open_ended], rules=["new(X) <-> topic(X, x)."])
    settings["data"]["nodes"]["paper"]["path"].loc[20:, "topic"] = None
    work = job(settings | {"train": {"fanout": 2, "batch_size": 10}})
    stream = fitting_for(work, predictor(work)).batches
    batch = next(stream.epoch(np.random.default_rng(0), range(1)))
    assert (len(stream), len(batch["labels"]["paper.topic"][0])) == (9, 10)


def test_groups_of_uneven_size_share_one_trace_and_keep_their_loss():
    rule = "r: topic(X, x) -> exists Y: cites(X, Y) & topic(Y, y)."
    work = job(papers(rules=[rule], train={"fanout": 3, "batch_size": 100, "epochs": 9}))
    fitting, calls = fitting_for(work, predictor(work)), []
    fitting.use(LogicRegularizer(rule, work.program.schema, "product", warmup=0), {"r": 1.0})
    step = compiled_by_shape(lambda batch: calls.append(1) or fitting._terms(batch), [])
    rng = np.random.default_rng(0)
    batches = [next(fitting.batches.epoch(rng, range(1))) for _ in range(3)]
    assert len({len(batch["inputs"]["subjects"][0]["nodes"]) for batch in batches}) > 1
    for batch in batches:
        assert np.isclose(step(batch)["rules/r"], fitting._terms(batch)["rules/r"])
    assert len(calls) == 1


def test_a_group_that_no_step_can_hold_is_refused_and_not_copied_for_each():
    rule, limits = "r: exists X: topic(X, x).", {"batch_nodes": 5000, "groundings": 20_000}
    work = job(papers(6600, rules=[rule], train={"batch_size": 64}, limits=limits))
    rules = LogicRegularizer(rule, work.program.schema, limits=limits)
    assert len(rules.portions(work.graph, {"r": 1}, None, 64, 99, np.random.default_rng(0))) == 3
    with pytest.raises(rw.UserError, match=r"read 6,728 rows.*batch_nodes` is 5,000"):
        fitting_for(work, predictor(work)).use(rules, {"r": 1.0})


def test_a_mean_over_two_edge_sets_is_drawn_in_their_true_shares():
    nodes = pd.DataFrame({"x": np.arange(100.0), "y": np.arange(100) % 2 == 0})
    senders = {"many": np.arange(10, 100), "few": np.arange(10)}
    edges = {k: {"path": pd.DataFrame({"source": v, "target": 0})} for k, v in senders.items()}
    data = {"nodes": {"n": {"path": nodes}}, "edges": edges}
    model = {"name": "sage", "layers": 1}
    work = job({"data": data, "predict": ["y"], "model": model, "train": {"fanout": 10}})
    batcher, rng = fitting_for(work, predictor(work))._batcher, np.random.default_rng(0)
    drawn = [batcher.inputs({"n.y": np.array([0])}, rng, exact)["blocks"][0] for _ in range(50)]
    assert np.mean([block["relation"] for block in drawn]) == pytest.approx(0.1, abs=0.03)


@pytest.mark.parametrize("links", [rk.edges, rk.looped])
def test_a_tiled_block_gives_the_product_and_gradients_of_a_plain_one(asked, monkeypatch, links):
    monkeypatch.setattr(tiles, "FEWEST", 1)
    monkeypatch.setattr(tuned, "suits", lambda *_: True)
    blocks = Blocks(asked.graph)
    sample = blocks.sampler.sample(range(9), [6], 0)

    def found(most):
        inputs = blocks.inputs(sample, [Stage(None, 1, True, True)], doubling, most=most)
        states, (graph,) = keras.tree.map_structure(tf.constant, [*inputs.values()])
        assert bool(links(graph).layout) == bool(most)
        with tf.GradientTape() as tape:
            tape.watch(states)
            out = tf.sin(rk.propagate(states, links(graph))[:9])
        return np.vstack([out, tf.convert_to_tensor(tape.gradient(out, states))])

    assert np.allclose(found(6), found(0), atol=1e-5)


class OwnDegrees(rk.GraphLayer):
    """Normalises by degrees that it counts itself, which a block lacks for its last hop."""

    def call(self, states, graph):
        links = rk.edges(graph)
        degrees = rk.pool(links.weights, links.receivers, links.count)[:, None]
        return states + rk.propagate(states / (1 + degrees), links)


class Gated(rk.GraphLayer):
    """Its second hop is shut at first."""

    def create(self, width, edge_width):
        self.gate = self.vector("gate", 1)

    def call(self, states, graph):
        once = rk.propagate(states, rk.edges(graph))
        return once + self.gate * rk.propagate(once, rk.edges(graph))


class Residual(rk.GraphLayer):
    def call(self, states, graph):
        return states + rk.propagate(states, rk.edges(graph))


class Contrast(rk.MessagePassing):
    def update(self, states, received):
        return states - received


class Centred(rk.GraphLayer):
    def call(self, states, graph):
        return states - ops.mean(states, axis=0)


class Unweighted(rk.GraphLayer):
    def call(self, states, graph):
        links = rk.edges(graph)
        return rk.pool(rk.gather(states, links.senders), links.receivers, links.count)


@pytest.fixture(scope="module")
def asked():
    return job(papers(18, train={"fanout": 2}))


@pytest.mark.parametrize(
    ("layer", "hops", "trims"),
    [(OwnDegrees, 2, False), (Gated, 2, False), (Residual, 1, False), (Contrast, 1, True)],
)
def test_a_strangers_layer_is_given_the_hops_that_it_needs(asked, monkeypatch, layer, hops, trims):
    model = rk.Predictor(rk.Network([layer(3)]), asked.program.schema)
    wanted = model.predict_graph(asked.graph)["paper.topic"]
    stages = stages_of(model.network, model.example(asked.graph))
    assert [(stage.hops, stage.trims) for stage in stages] == [(hops, trims)]
    monkeypatch.setattr(layerwise, "RUN", 128)
    monkeypatch.setattr(layerwise, "stages_of", lambda *_: stages)
    assert np.allclose(layerwise.Layerwise(model)(asked.graph)["paper.topic"], wanted, atol=1e-5)


@pytest.mark.parametrize(
    ("layer", "message"), [(Centred, "within 3 hops"), (Unweighted, "without their `weights`")]
)
def test_a_model_that_cannot_be_sampled_says_why(asked, layer, message):
    with pytest.raises(rw.UserError, match=f"cannot be sampled.*{message}.*remove `train.fanout`"):
        fitting_for(asked, rk.Predictor(rk.Network([layer(3)]), asked.program.schema))


def test_a_learner_refuses_a_fanout():
    with pytest.raises(rw.UserError, match="'rbm' makes its own batches"):
        rw.run(papers(18, model="rbm", train={"fanout": 2}))


def test_a_regularizer_that_grounds_the_whole_graph_must_also_deal_portions():
    class Grounding(rk.Regularizer):
        def ground(self, graph, weights=None, baseline=None):
            return {"rows": np.arange(3)}

    found = [cls.can_be_sampled() for cls in (rk.Regularizer, Grounding, LogicRegularizer)]
    assert found == [True, False, True]


def test_a_batch_size_that_was_left_open_is_not_written_out():
    assert "batch_size" not in PredictOptions().model_dump()
    assert PredictOptions(batch_size=64).model_dump()["batch_size"] == 64
