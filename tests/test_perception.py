"""Images, and targets that rules alone teach, from end to end."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

import ruleweave as rw
from ruleweave.experiment.dataset import prepare
from ruleweave.experiment.document import Document
from ruleweave.experiment.experiment import load_experiment
from ruleweave.experiment.training import job_of
from ruleweave_keras import defaults
from ruleweave_keras.batches import batches
from ruleweave_keras.search import search
from ruleweave_keras.trainer import History, Trainer

pytestmark = pytest.mark.tensorflow

ORDER = np.random.default_rng(0).permutation(1797)
IMAGES, DIGITS = load_digits().images[ORDER], load_digits().target[ORDER]
ADDITION = "addition: pair(X, Y) & digit(X, A) & digit(Y, B) -> A + B = total(X, Y)."


def table(images, **columns):
    rows = pd.DataFrame({"id": range(len(images)), **columns})
    return {"path": rows, "id": "id", "features": images}


def edges(source, target, **columns):
    rows = pd.DataFrame({"source": source, "target": target, **columns})
    return {"path": rows, "messages": False, "split": "split" if "split" in columns else None}


def addition(first, second, rows=1400, rules=(ADDITION,), **columns):
    pairs = edges(first, second, **{"total": DIGITS[first] + DIGITS[second], **columns})
    return {
        "data": {"nodes": {"image": table(IMAGES[:rows])}, "edges": {"pair": pairs}},
        "predict": [{"name": "image.digit", "type": "class", "values": [*range(10)]}],
        "model": "cnn",
        "rules": [*rules],
    }


def job(settings):
    experiment = load_experiment(Document.of(settings))
    return job_of(experiment, prepare(experiment))


def ids(graph, name="image"):
    return graph.nodes[name].ids.astype(int)


def pairs_in(graph):
    pair = graph.edges["pair"]
    return {*zip(ids(graph)[pair.senders], ids(graph)[pair.receivers], strict=True)}


def accuracy(run, images=IMAGES[1400:], truth=DIGITS[1400:]):
    return np.mean(run.predict({"nodes": {"image": table(images)}})["digit"].astype(int) == truth)


def test_sums_teach_digits_and_a_saved_run_reads_new_images(tmp_path):
    first, second = np.arange(1400).reshape(2, -1)
    # Were the held-out totals to train, they would teach that every digit is a 0.
    held_out = np.arange(700) >= 500
    total = np.where(held_out, 0, DIGITS[first] + DIGITS[second])
    settings = addition(first, second, total=total, split=np.where(held_out, "test", "train"))
    rw.run({**settings, "train": {"epochs": 40}}, tmp_path / "run")
    run = rw.load(tmp_path / "run")
    assert np.mean(run.predictions["digit"].astype(int)[500:700] == DIGITS[500:700]) > 0.9
    assert accuracy(run) == accuracy(run, IMAGES[1400:].reshape(-1, 64)) > 0.9
    with pytest.raises(rw.UserError, match=r"images of shape \[8, 8, 1\].*\[4, 16, 1\]"):
        accuracy(run, IMAGES[1400:].reshape(-1, 4, 16))


def test_totals_on_a_node_set_teach_numbers_of_two_digits():
    rows = np.flatnonzero(DIGITS[:1400] < 3)[:400]
    places = np.arange(400).reshape(4, -1)
    sums = pd.DataFrame({"total": [3, 1, 3, 1] @ DIGITS[rows][places]})
    ends = {"from": "sum", "to": "image"}
    settings = {
        "data": {
            "nodes": {"sum": sums, "image": table(IMAGES[rows])},
            "edges": {k: edges(range(100), p) | ends for k, p in zip("abcd", places, strict=True)},
        },
        "predict": [{"name": "image.digit", "values": [0, 1, 2]}],
        "model": "cnn",
        "rules": "a(S, W) & b(S, X) & c(S, Y) & d(S, Z) -> "
        "3 * digit(W) + digit(X) + 3 * digit(Y) + digit(Z) = total(S).",
        "train": {"epochs": 30},
    }
    new = 1400 + np.flatnonzero(DIGITS[1400:] < 3)
    assert accuracy(rw.run(settings), IMAGES[new], DIGITS[new]) > 0.9


def test_labels_teach_colour_images_of_any_size_given_as_flat_rows():
    random = np.random.default_rng(0)
    images, upright = random.normal(0, 0.1, (300, 15, 26, 3)), random.random(300) < 0.5
    for image, up, y, x in zip(images, upright, *random.integers(2, 9, (2, 300)), strict=True):
        image[y : y + (5 if up else 1), x : x + (1 if up else 5), 1] = 1
    rows = {**table(images.reshape(300, -1), upright=upright), "shape": [15, 26, 3]}
    settings = {"data": {"nodes": {"bar": rows}}, "predict": "upright", "model": "cnn"}
    assert (
        rw.run({**settings, "train": {"epochs": 30}}).metrics["test"]["upright"]["accuracy"] > 0.9
    )


def test_each_image_of_a_training_pair_is_in_one_batch_and_no_other_image_is_in_any():
    first, second = np.random.default_rng(1).permutation(1400)[:700].reshape(2, -1)
    split = ["train"] * 310 + ["val"] * 20 + ["test"] * 20
    total = [None] * 10 + [5] * 340
    found = batches(job(addition(first, second, total=total, split=split)))
    assert sorted(np.concatenate([*map(ids, found)])) == sorted([*first[10:310], *second[10:310]])
    assert set().union(*map(pairs_in, found)) == {*zip(first[10:310], second[10:310], strict=True)}
    assert {len(ids(graph)) for graph in found} == {60}


def test_pairs_that_all_hang_together_are_still_cut_into_small_batches():
    first, second = np.arange(999), np.arange(1, 1000)
    found = batches(job(addition(first, second)))
    assert max(len(ids(graph)) for graph in found) <= 64
    assert set().union(*map(pairs_in, found)) == {*zip(first, second, strict=True)}


def test_a_batch_keeps_all_that_an_inner_quantifier_ranges_over():
    hubs, leaves = np.repeat(np.arange(10), 99), np.arange(10, 1000)
    rule = "pair(X, Z) -> exists Y: pair(X, Y) & digit(Y, 3)."
    found = batches(job(addition(hubs, leaves, rules=[rule])))
    assert [len(graph.edges["pair"]) for graph in found] == [99] * 10


@pytest.mark.parametrize("rule", ["atmost 3 X: digit(X, 0).", "digit(X) = digit(0)."])
def test_a_rule_about_the_whole_leaves_one_batch(rule):
    work = job(addition([0], [1], rows=200, rules=[rule]))
    assert batches(work) == [work.graph]


@pytest.mark.parametrize(
    ("model", "flat", "labelled", "cut"),
    [
        ("cnn", False, True, True),
        ("mlp", True, False, True),
        ("mlp", True, True, False),
        ("gcn", False, False, False),
    ],
)
def test_rows_are_batched_only_for_a_model_that_sees_each_alone(model, flat, labelled, cut):
    images = IMAGES[:1400].reshape(-1, 64) if flat else IMAGES[:1400]
    settings = addition(*np.arange(1400).reshape(2, -1))
    settings["data"]["nodes"]["image"] = table(
        images, **{"digit": DIGITS[:1400]} if labelled else {}
    )
    work = job({**settings, "model": model})
    count = len(batches(work))
    assert (count > 20, defaults.training(work, count).schedule == "cosine") == (cut, cut)


def test_cnn_says_how_to_make_flat_rows_images():
    rows = table(IMAGES[:50].reshape(-1, 64), digit=DIGITS[:50])
    with pytest.raises(rw.UserError, match=r"add `shape: \[HEIGHT, WIDTH\]`"):
        rw.run({"data": {"nodes": {"image": rows}}, "predict": "digit", "model": "cnn"})


@pytest.mark.parametrize(("losses", "kept"), [([0.1], 0), ([2, 0.1], 1), ([2, 1, 3], 1)])
def test_training_that_ends_stuck_starts_again_and_the_best_is_kept(monkeypatch, losses, kept):
    starts = []

    def train(trainer, *_, **__):
        starts.append(trainer.weights[0].numpy())
        return History({"rules": [losses[len(starts) - 1]]}, 1, None)

    monkeypatch.setattr(Trainer, "train", train)
    fit = search(job(addition([0], [1], rows=2)))
    assert len({start.tobytes() for start in starts}) == len(starts) == len(losses)
    np.testing.assert_array_equal(fit.model.trainable_variables[0].numpy(), starts[kept])
