"""Hard rules and explanations with trained networks, checked on the tables that users get."""

import numpy as np
import pandas as pd

import ruleweave as rw


def test_a_hierarchy_and_a_relational_rule_hold_in_run_and_in_predict(communities, tmp_path):
    def data(seed):
        found = communities(seed, size=90)
        nodes = found["nodes"]["paper"]["path"]
        nodes["shade"] = np.where(nodes["topic"] == "red", "warm", "cold")
        twins = pd.DataFrame({"source": range(45), "target": range(45, 90)})
        found["edges"]["twin"] = {"path": twins, "messages": False}
        return found

    rules = """
        hierarchy [hard]: topic(X, red) <-> shade(X, warm).
        twins [hard]: twin(X, Y) & topic(X, C) -> topic(Y, C).
    """
    settings = {"data": data(0), "predict": ["topic", "shade"], "model": "mlp", "rules": rules}
    run = rw.run({**settings, "train": {"epochs": 10}}, tmp_path / "run")
    assert run.metrics["rules"]["twins"]["before_repair"]["violations"]
    written = pd.read_csv(tmp_path / "run/predictions.csv")
    for table in (written, rw.load(tmp_path / "run").predict(data(1))):
        assert ((table["topic"] == "red") == (table["shade"] == "warm")).all()
        assert table["topic"][:45].tolist() == table["topic"][45:].tolist()
        assert table["topic_repaired"].any()
    assert "Not explained" not in (tmp_path / "run/report.html").read_text(encoding="utf-8")


def test_a_network_is_explained_by_the_neighbour_and_feature_that_were_planted():
    random, size = np.random.default_rng(0), 400
    senders, receivers = random.integers(size, size=2 * size), np.arange(2 * size) // 2
    people = pd.DataFrame(random.normal(size=(size, 3))).add_prefix("noise")
    people["carrier"] = carrier = random.random(size) < 0.2
    people["ill"] = np.bincount(receivers, carrier[senders]) > 0
    met = pd.DataFrame({"source": senders, "target": receivers})
    data = {"nodes": {"person": people}, "edges": {"met": {"path": met, "reverse": False}}}
    model = {"name": "sage", "dropout": 0}
    run = rw.run({"data": data, "predict": "ill", "model": model, "train": {"epochs": 100}})
    pairs = senders.reshape(size, 2)
    for row in np.flatnonzero((carrier[pairs].sum(axis=1) == 1) & ~carrier)[:3]:
        found = run.explain(row)
        first = found.neighbours[0]
        assert first.without < 0.5 < found.probability
        assert [int(first.id)] == [each for each in pairs[row] if carrier[each]]
        assert found.features[0].name == "carrier"
