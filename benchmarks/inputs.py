"""A file of each ordinary kind, generated at any size."""

from pathlib import Path

import numpy as np
import pandas as pd

SIZES = 200, 10_000, 100_000
RULES = """\
alike: knows(X, Y) & topic(X, C) -> topic(Y, C).
young [hard]: age(X) < 25 -> ~topic(X, pensions).
"""
EXPERIMENT = """\
data:
  nodes: {person: {path: people.csv, id: id}}
  edges: {knows: {path: knows.csv, symmetric: true}}
predict: [topic]
rules: people.rules
"""
TOPICS = np.array(["pensions", "travel", "sport", "music", "cooking"])
PIECES = np.array(["C", "CC", "N", "O", "C(=O)", "C(C)", "c1ccc(cc1)", "C(F)", "S", "C(O)"])
Random = np.random.Generator


def write(folder: Path, size: int) -> Path:
    """Fill a new folder. `size` counts rows, facts, clauses or cities; atoms are a tenth of it."""
    folder.mkdir()
    random = np.random.default_rng(size)
    people, knows = _people(size, random)
    tables = {
        "people.csv": people,
        "knows.csv": knows,
        "facts.csv": _families(size, random),
        "cities.csv": pd.DataFrame(random.random((size, 2)), columns=["x", "y"]),
        "molecules.csv": _strings("smiles", PIECES, (size // 10, 8), "", random),
        "texts.csv": _strings("text", _words(size), (size // 10, 40), " ", random),
    }
    for name, table in tables.items():
        table.to_csv(folder / name, index=False)
    texts = {
        "people.rules": RULES,
        "people.yaml": EXPERIMENT,
        "facts.yaml": "task: link\ndata: {train: facts.csv}\n",
        "chain.rules": "".join(f"[1.5]: a{n} -> a{n + 1}.\n" for n in range(size // 10)),
        "formula.cnf": _formula(size, random),
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    return folder


def _people(size: int, random: Random) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A fifth of the people are labelled. Each has five links, mostly within their topic."""
    ids, topics = np.array([f"p{n}" for n in range(size)]), np.arange(size) % len(TOPICS)
    scores = random.normal(size=(size, 8)) + 0.4 * random.normal(size=(len(TOPICS), 8))[topics]
    people = pd.DataFrame(scores.round(3)).add_prefix("score")
    people = people.assign(
        id=ids,
        age=random.integers(np.where(topics, 18, 50), 80),
        town=random.choice([f"town {n}" for n in range(30)], size),
        joined=np.datetime64("2020-01-01") + random.integers(0, 2_000, size),
        topic=np.where(random.random(size) < 0.2, TOPICS[topics], ""),
    )
    sources, targets = random.integers(0, size, (2, 5 * size))
    targets += (random.random(5 * size) < 0.6) * (topics[sources] - topics[targets])
    knows = pd.DataFrame({"source": ids[sources], "target": ids[targets]})
    return people, knows[sources != targets]


def _families(size: int, random: Random) -> pd.DataFrame:
    """Four relations of a random family tree, with a tenth of the facts lost."""
    young = np.arange(1, size * 10 // 36)
    parent = np.r_[0, random.integers(young // 3, young // 2 + 1)]
    pairs = {
        "parent": (parent[young], young),
        "child": (young, parent[young]),
        "grandparent": (parent[parent[young]], young),
        "knows": (young, random.permutation(young)),
    }
    facts = [(f"p{a}", name, f"p{b}") for name in pairs for a, b in zip(*pairs[name], strict=True)]
    table = pd.DataFrame(facts, columns=["head", "relation", "tail"])
    return table.sample(frac=0.9, random_state=0)


def _formula(size: int, random: Random) -> str:
    """Random 3-CNF with three clauses a variable, which is nearly always satisfiable."""
    count = size // 3
    literals = random.integers(1, count + 1, (size, 3)) * random.choice([-1, 1], (size, 3))
    return f"p cnf {count} {size}\n" + "".join(f"{a} {b} {c} 0\n" for a, b, c in literals)


def _words(size: int) -> np.ndarray:
    """A vocabulary that grows as a root of the text, with the n-th word about 1 / n as frequent."""
    count = 20 * round(size**0.5)
    return np.repeat([f"word{n}" for n in range(count)], count // np.arange(1, count + 1))


def _strings(
    name: str, pieces: np.ndarray, shape: tuple[int, int], glue: str, random: Random
) -> pd.DataFrame:
    cells = [glue.join(row) for row in random.choice(pieces, shape)]
    return pd.DataFrame({name: cells, "label": random.choice(["yes", "no"], len(cells))})
