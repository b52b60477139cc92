"""Write the runs that every later release must open: `python tests/stored/make.py`.

Each goes to `format-N/NAME`, with its generated data, some new data and the predictions for that.
A run that exists is never written again, so a new case or a new format adds only its own.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import ruleweave as rw
from ruleweave.experiment import folder
from ruleweave.experiment.options import FORMAT


def loans(random, size):
    income, debt = random.integers(10, 90, (2, size))
    table = {
        "id": [f"L{row}" for row in range(size)],
        "income": np.where(random.random(size) < 0.1, -1, income),
        "debt": debt,
        "opened": np.datetime64("2023-11-01") + random.integers(0, 200, size),
        "insured": random.choice(["yes", "no", ""], size),
        "Loan purpose": random.choice(["car", "Café", "new roof", ""], size),
        "repaid": np.where(income > debt, "yes", "no"),
        "grade": 1 + income // 30,
        "limit": 100.5 * income,
    }
    return {"loan": pd.DataFrame(table)}, {"loan": {"id": "id", "missing": [-1]}}, {}


def papers(random, size):
    classes = np.arange(size) % 3
    paper = {
        "score": (classes + random.normal(0, 0.6, size)).round(2),
        "venue": random.choice(["north", "south"], size),
        "topic": ["", *np.array(["logic", "vision", "speech"])[classes[1:]]],
        "retracted": np.isin(np.arange(size), [0, 5]).astype(int),
    }
    sources = np.arange(size - 3)
    cites = {"source": sources, "target": sources + 3}
    tables = {"paper": pd.DataFrame(paper), "cites": pd.DataFrame(cites)}
    return tables, {"paper": {}}, {"cites": {"symmetric": True}}


def molecules(random, size):
    elements, wholes = random.choice(["C", "N", "O"], (size, 3)), np.repeat(np.arange(size), 3)
    sources = np.flatnonzero(np.arange(3 * size) % 3 < 2)
    lengths = random.uniform(1, 2, len(sources)).round(2)
    bond = {"source": sources, "target": sources + 1, "length": lengths, "short": lengths < 1.5}
    tables = {
        "atom": pd.DataFrame({"element": elements.ravel()}),
        "molecule": pd.DataFrame({"toxic": (elements == "N").any(axis=1)}),
        "bond": pd.DataFrame(bond),
        "part": pd.DataFrame({"source": np.arange(3 * size), "target": wholes}),
    }
    edges = {
        "bond": {"from": "atom", "to": "atom", "symmetric": True},
        "part": {"from": "atom", "to": "molecule", "pool": True},
    }
    return tables, {"atom": {}, "molecule": {}}, edges


def pictures(random, size):
    bright = np.arange(size) % 2
    pixels = (random.integers(0, 99, (size, 6, 5)) + 60 * bright[:, None, None]).astype(np.uint8)
    table = pd.DataFrame({"light": np.array(["dusk", "noon"])[bright]})
    return {"picture": table, "pixels": pixels}, {"picture": {"features": "pixels.npy"}}, {}


TABLES = {
    "graph": (
        papers,
        {
            "predict": ["topic"],
            "model": {"name": "gcn", "hidden": 4},
            "rules": [
                "homophily: cites(X, Y) & topic(X, C) -> topic(Y, C).",
                "withdrawn [hard]: retracted(X) -> topic(X, speech).",
            ],
        },
    ),
    "table": (loans, {"predict": ["repaid", "grade", "limit"], "model": {"hidden": 4}}),
    "wholes": (molecules, {"predict": ["toxic", "short"], "model": {"name": "mpnn", "hidden": 4}}),
    "images": (pictures, {"predict": "light", "model": {"name": "cnn", "filters": 2, "hidden": 4}}),
    "rbm": (
        loans,
        {
            "predict": ["repaid", "grade", "limit"],
            "model": {"name": "rbm", "hidden": 3, "bins": 3, "strength": 2},
            "rules": ["covered: income > 0.5 * debt + 10 -> repaid."],
        },
    ),
}


def write_data(make, random, size, into):
    """Write some tables into a folder, and return their `data:` block."""
    tables, *sets = make(random, size)
    into.mkdir()
    for name, table in tables.items():
        if isinstance(table, np.ndarray):
            np.save(into / name, table)
        else:
            table.to_csv(into / f"{name}.csv", index=False)
    nodes, edges = ({name: {"path": f"{name}.csv", **own[name]} for name in own} for own in sets)
    return {"nodes": nodes, "edges": edges}


def write_tables(name, into):
    (make, settings), random = TABLES[name], np.random.default_rng(0)
    data = write_data(make, random, 30, into / "data")
    write_yaml({"data": data, **settings, "train": {"epochs": 12}}, into / "data/experiment.yaml")
    write_yaml({"data": write_data(make, random, 9, into / "new")}, into / "new/data.yaml")
    return into / "new/data.yaml"


def reviews(random, size):
    words = np.array([["fine", "good", "tasty", "soup"], ["cold", "stale", "slow", "soup"]])
    moods = np.arange(size) % 2
    texts = [" ".join(random.choice(words[mood], 3)) for mood in moods]
    return pd.DataFrame({"text": texts, "mood": np.array(["glad", "cross"])[moods]})


def chains(random, size):
    """Return molecules that all differ, since rounding could break a tie in their ranks."""
    smiles = ["C" * length + random.choice(["C", "N", "O"]) for length in range(1, size)]
    table = pd.DataFrame({"smiles": [*smiles, "C("]})
    parts = np.resize(["train", "train", "val", "test"], size)
    return table.assign(polarity=1.5 * table["smiles"].str.count("O"), part=parts)


READERS = {
    "text": (reviews, {}, {"predict": "mood", "model": {"name": "gcn", "hidden": 4}}),
    "smiles": (
        chains,
        # Descriptors and the groups of a random split may change with RDKit's releases.
        {"descriptors": False, "split": "part"},
        {"predict": "polarity", "model": {"hidden": 4}},
    ),
}


def write_for_reader(name, into):
    (make, options, settings), random = READERS[name], np.random.default_rng(0)
    data = {"data": {"format": name, "path": "table.csv", **options}}
    for part, size in {"data": 20, "new": 5}.items():
        (into / part).mkdir()
        make(random, size).to_csv(into / part / "table.csv", index=False)
    write_yaml({**data, **settings, "train": {"epochs": 12}}, into / "data/experiment.yaml")
    write_yaml(data, into / "new/data.yaml")
    return into / "new/data.yaml"


def write_link(name, into):
    facts = []
    for line in range(8):
        old, middle, young = (f"{age}{line}" for age in ("old", "middle", "young"))
        facts += [(old, "parent", middle), (middle, "parent", young), (old, "grandparent", young)]
        facts += [(middle, "child", old), (young, "child", middle)]
    files = {
        "data/train.tsv": [fact for row, fact in enumerate(facts) if row % 6 or row > 30],
        "data/val.tsv": facts[0:18:6],
        "data/test.tsv": facts[18:31:6],
        "new/questions.tsv": [facts[2], facts[12], facts[18], ("old7", "child", "young1")],
    }
    for path, rows in files.items():
        (into / path).parent.mkdir(exist_ok=True)
        pd.DataFrame(rows).to_csv(into / path, sep="\t", header=False, index=False)
    settings = {
        "task": name,
        "data": {split: f"{split}.tsv" for split in ("train", "val", "test")},
        "model": {"dimension": 4},
        "train": {"epochs": 12},
    }
    write_yaml(settings, into / "data/experiment.yaml")
    return into / "new/questions.tsv"


def write_yaml(settings, path):
    path.write_text(yaml.safe_dump(settings, sort_keys=False), encoding="utf-8")


def main(root):
    cases = dict.fromkeys(TABLES, write_tables) | dict.fromkeys(READERS, write_for_reader)
    cases["link"] = write_link
    places = {name: root / f"format-{FORMAT}" / name for name in cases}
    if all(place.exists() for place in places.values()):
        sys.exit(f"Every run of format {FORMAT} exists, and none is ever replaced.")
    for name, place in places.items():
        if not place.exists():
            with folder.beside(place) as scratch:
                (into := scratch / name).mkdir()
                new = cases[name](name, into)
                rw.run(into / "data/experiment.yaml", into / "run")
                rw.load(into / "run").predict(new, into / "expected.csv")
                (into / "run" / folder.REPORT).unlink()  # It is large, and nothing reads it.
                into.rename(place)
            print(f"Wrote {place}")


if __name__ == "__main__":
    main(Path(__file__).parent)
