"""A run on texts classifies new documents as it did its own, and explains by words."""

import numpy as np
import pandas as pd
import pytest

import ruleweave as rw

TOPICS = {"farm": "wheat corn harvest barn", "bank": "rate loan credit yield"}
SHARED = "the of week report said rose"


def news():
    random, topics = np.random.default_rng(0), [*TOPICS] * 30
    texts = [
        " ".join([*random.choice(TOPICS[topic].split(), 2), *random.choice(SHARED.split(), 4)])
        for topic in topics
    ]
    texts[0] += " drought"
    texts[2] += " drought"
    split = ["train"] * 30 + ["val"] * 10 + ["test"] * 20
    return pd.DataFrame({"body": texts, "topic": topics, "split": split})


def experiment(table):
    return {
        "data": {"format": "text", "path": table, "text": "body", "split": "split"},
        "predict": ["topic"],
        "rules": ["[hard]: occurs_in(drought, D) -> topic(D, farm)."],
        "regularizer": {"strength": 0},
        "train": {"epochs": 30},
    }


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    news().to_csv(folder / "news.csv", index=False)
    rw.run(experiment(folder / "news.csv"), folder / "run")
    (folder / "news.csv").unlink()
    return rw.load(folder / "run")


def predict(run, *texts):
    return run.predict(pd.DataFrame({"body": texts}))


def test_it_learns_the_topics(run):
    assert run.metrics["test"]["topic"]["accuracy"] == 1


def test_a_document_alone_gets_the_prediction_that_it_had_in_the_run(run):
    for row in 1, 58:
        alone, own = predict(run, news().body[row]).iloc[0], run.predictions.iloc[row]
        assert alone.topic == own.topic
        assert alone.topic_confidence == pytest.approx(own.topic_confidence, abs=1e-4)


def test_unseen_words_count_for_nothing_and_no_words_give_no_confidence(run):
    found = predict(run, "loan", "A zebra's LOAN!", "", "zebra")
    assert found.topic[:2].tolist() == ["bank", "bank"]
    known, mixed, empty, unseen = found.topic_confidence
    assert known == mixed > 0.9
    assert empty == unseen < 0.7


def test_a_hard_rule_about_a_word_holds_for_new_documents(run):
    found = predict(run, "loan credit rate yield drought", "loan credit rate yield")
    assert found.topic.tolist() == ["farm", "bank"]
    assert found.topic_repaired.tolist() == [True, False]


def test_an_explanation_names_the_telling_word(run):
    found = run.explain(0, data=pd.DataFrame({"body": ["the report said wheat rose"]}))
    first = found.neighbours[0]
    assert (found.prediction, first.set, first.id) == ("farm", "word", "wheat")


def test_a_data_block_is_read_with_the_runs_vocabulary_and_a_graph_with_another_is_refused(run):
    block = experiment(news()[:9])["data"]
    assert run.predict(block).equals(predict(run, *news().body[:9]))
    with pytest.raises(rw.UserError, match="fitted this graph to its own data"):
        run.predict(rw.read(block))


def test_held_out_labels_do_not_change_the_predictions(run):
    table = news()
    table.loc[table.split == "test", "topic"] = "bank"
    found = rw.run(experiment(table)).predictions
    assert found.topic_confidence.tolist() == pytest.approx(run.predictions.topic_confidence)
