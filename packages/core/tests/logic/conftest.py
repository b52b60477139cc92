from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import ruleweave
from ruleweave.logic import Semantics


class Product(Semantics):
    def conjunction(self, a, b):
        return a * b

    def exists(self, values, groups):
        missed = np.ones((groups.count, values.shape[1]))
        np.multiply.at(missed, groups.ids, 1 - values)
        return 1 - missed


class Probability(Product):
    exact = True

    def equivalence(self, a, b):
        return a * b + (1 - a) * (1 - b)


class Algebras(NamedTuple):
    product: Semantics
    probability: Semantics


@pytest.fixture(scope="session")
def semantics():
    return Algebras(Product(), Probability())


@pytest.fixture(scope="session")
def papers():
    """Four papers, of which `d` has no topic or year, and `a` cites `b` twice."""
    nodes = {
        "id": [*"abcd"],
        "topic": ["ai", "ai", "Deep Learning", None],
        "year": [1990, 2005, 2010, None],
        "open": [1, 0, 1, 0],
        "day": ["2020-01-01", "2020-06-01", "2021-01-01", "2022-01-01"],
    }
    cites = {"source": [*"aabc"], "target": [*"bbcd"], "weight": [1.5, 3, 2, 5]}
    wrote = {"source": ["ann", "bob"], "target": ["a", "a"]}
    return ruleweave.read(
        {
            "nodes": {
                "paper": {"path": pd.DataFrame(nodes), "id": "id"},
                "author": {"path": pd.DataFrame({"id": ["ann", "bob"]}), "id": "id"},
            },
            "edges": {
                "cites": {"path": pd.DataFrame(cites), "from": "paper", "to": "paper"},
                "wrote": {"path": pd.DataFrame(wrote), "from": "author", "to": "paper"},
            },
        }
    )
