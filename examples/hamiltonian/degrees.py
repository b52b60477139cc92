"""The baselines: what a graph's degrees alone say."""

import networkx as nx
import numpy as np
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler


def statistics(graphs: list[nx.Graph]) -> np.ndarray:
    """Size; least, greatest and mean degree; spread; the count and share of each low degree."""
    rows = []
    for graph in graphs:
        degrees = np.array([degree for _, degree in graph.degree])
        counts = np.bincount(degrees, minlength=6)[:6]
        summary = len(graph), degrees.min(), degrees.max(), degrees.mean(), degrees.std()
        rows.append([*summary, *counts, *counts / len(graph)])
    return np.array(rows)


def by_degrees(linear: bool = False) -> Pipeline:
    """Return a classifier of lists of graphs: boosted trees, or logistic regression."""
    model = LogisticRegression() if linear else GradientBoostingClassifier(random_state=0)
    return make_pipeline(FunctionTransformer(statistics), StandardScaler(), model)
