"""The graph of words, against values worked by hand, by counting, and by scikit-learn."""

import json
from collections import Counter
from itertools import permutations
from math import log

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import ruleweave as rw
from ruleweave_text import cooccurrence
from ruleweave_text.options import TextOptions
from ruleweave_text.reader import read_text


def read(texts, columns=(), **settings):
    table = pd.DataFrame({"text": texts, **dict(columns)})
    return rw.read({"format": "text", "path": table, "min_documents": 1, **settings})


def cells(graph, name, column):
    edges = graph.edges[name]
    ends = graph.nodes["word"].ids[edges.senders], graph.nodes[edges.target].ids[edges.receivers]
    return dict(zip(zip(*ends, strict=True), edges.columns[column].values, strict=True))


def words(graph):
    return graph.nodes["word"].ids.tolist()


def random_texts(seed):
    random = np.random.default_rng(seed)
    return [" ".join(f"w{n}" for n in random.integers(12, size=size)) for size in range(11)]


def test_pmi_by_hand():
    # The windows are {aa bb}, {bb cc}, {cc dd}, {aa bb} and {ee}.
    graph = read(["aa bb cc dd", "aa bb", "ee"], window=2)
    close = {("aa", "bb"): log(2 * 5 / (2 * 3)), ("cc", "dd"): log(1 * 5 / (2 * 1))}
    both_ways = close | {pair[::-1]: value for pair, value in close.items()}
    assert cells(graph, "near", "pmi") == pytest.approx(both_ways, abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_pmi_is_that_of_every_window_counted(seed, monkeypatch):
    monkeypatch.setattr(cooccurrence, "_WINDOWS_AT_ONCE", 7)
    texts, size = random_texts(seed), 2 + seed
    lists = [text.split() for text in texts if text]
    windows = [{*each[n : n + size]} for each in lists for n in range(max(len(each) - size, 0) + 1)]
    alone = Counter(word for window in windows for word in window)
    pairs = Counter(pair for window in windows for pair in permutations(window, 2))
    pmi = {(a, b): log(n * len(windows) / (alone[a] * alone[b])) for (a, b), n in pairs.items()}
    positive = {pair: value for pair, value in pmi.items() if value > 0}
    found = cells(read(texts, window=size, neighbours=None), "near", "pmi")
    assert found == pytest.approx(positive, abs=1e-6)
    best = cells(read(texts, window=size, neighbours=2), "near", "pmi")
    for word in alone:
        heard = [sorted(v for (_, to), v in each.items() if to == word) for each in (found, best)]
        assert heard[1] == heard[0][-2:]


def test_tfidf_is_scikit_learns():
    texts, peer = random_texts(0), TfidfVectorizer(sublinear_tf=True, min_df=4)
    entries, names = peer.fit_transform(texts).todok(), peer.get_feature_names_out()
    wanted = {(names[word], str(row)): value for (row, word), value in entries.items()}
    found = cells(read(texts, min_documents=4), "occurs_in", "tfidf")
    assert found == pytest.approx(wanted, abs=1e-6)


def test_which_words_are_kept():
    texts = ["The CAFÉ's ﬁsh", "the cafe\u0301 fish, 24 h", "the end"]
    assert words(read(texts)) == ["the", "café", "fish", "24", "end"]
    assert words(read(texts, min_documents=2, stop_words=["The"])) == ["café", "fish"]
    assert words(read(texts, max_words=2)) == ["the", "café"]
    assert words(read(["हिन्दी भाषा", "हिन्दी"], min_documents=2)) == ["हिन्दी"]


def test_held_out_texts_do_not_shape_the_vocabulary():
    texts, split = ["aa bb", "bb cc", "cc dd", "aa ee"], {"split": ["train", None, "val", "test"]}
    assert read(texts, split, split="split").fitted == read(texts[:2]).fitted


def test_copies_of_a_text_stay_on_one_side_of_a_random_split():
    texts = [text for n in range(20) for text in (f"aa w{n}", f"W{n}, aa!")]
    data = {"format": "text", "path": pd.DataFrame({"text": texts, "topic": [*"xy"] * 20})}
    split = rw.check({"data": data, "predict": ["topic"]}).graph.nodes["document"].split
    assert split[::2].tolist() == split[1::2].tolist()
    assert sorted(Counter(split).values()) == [8, 8, 24]


def test_a_saved_vocabulary_reads_each_document_as_it_was_read():
    graph = read(texts := random_texts(1))
    fitted = json.loads(json.dumps(graph.fitted["text"]))
    new = read_text(TextOptions(path=pd.DataFrame({"text": [f"{texts[7]} unseen", ""]})), fitted)
    old = {(w, "0"): v for (w, row), v in cells(graph, "occurs_in", "weight").items() if row == "7"}
    assert cells(new, "occurs_in", "weight") == old
    assert cells(new, "near", "weight") == cells(graph, "near", "weight")


def test_a_blank_line_among_texts_is_an_empty_document(tmp_path):
    (path := tmp_path / "texts.csv").write_text("text\naa bb\n\naa cc\n")
    assert cells(rw.read({"format": "text", "path": path}), "occurs_in", "tfidf") == {
        ("aa", "0"): 1,
        ("aa", "2"): 1,
    }


def test_rules_mention_words():
    graph = read(["cold soup", "warm soup", "cold tea"], {"mood": ["bad", "good", "good"]})
    (found,) = rw.logic.audit(rw.logic.parse("occurs_in(cold, D) -> mood(D, bad)."), graph).values()
    assert (found.groundings, found.violations) == (2, 1)


@pytest.mark.parametrize(
    ("texts", "settings", "message"),
    [
        (["aa"], {"text": "txt"}, "no column 'txt' for `text:`. Did you mean 'text'"),
        (["", "!"], {}, "'text' has no word in any training row"),
        (["aa", "bb"], {"min_documents": 2}, "no word of the column 'text' is in 2 training rows"),
        (["aa"], {"stop_words": "english"}, "stop_words"),
        (["aa"], {"features": ["text"]}, "'text' is the text. Remove it from `features:`"),
    ],
)
def test_mistakes(texts, settings, message):
    with pytest.raises(rw.UserError, match=message):
        read(texts, **settings)


def test_a_file_of_labels_and_texts_needs_no_header(tmp_path):
    (tmp_path / "a.txt").write_text("earn\tprofit up, sales up\ntrade\tsales down\n")
    graph = rw.read({"format": "text", "path": tmp_path / "a.txt", "columns": ["topic", "text"]})
    assert graph.column("document", "topic").spelled().tolist() == ["earn", "trade"]
    assert words(graph) == ["sales"]
