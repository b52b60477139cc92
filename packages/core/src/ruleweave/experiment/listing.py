"""Predictions for a node set with a `listing`: its text, ranks, and rows that gave no node."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ruleweave.graph.graph import Graph
from ruleweave.graph.predictions import Predictions, decide
from ruleweave.graph.schema import Schema, Target

_NULLABLE = {"b": "boolean", "i": "Int64"}
_NOISE = 2e-6
"""The share by which float32 sums differ with their order. Scores so near share a rank."""


def rank_columns(name: str, schema: Schema) -> dict[str, Target]:
    """Return a set's numbers and Booleans, by the name of the column that ranks each."""
    ordered = (each for each in schema.targets if each.set == name and each.kind != "class")
    return {f"{target.name}_rank": target for target in ordered}


def listed(
    table: pd.DataFrame, name: str, graph: Graph, schema: Schema, predictions: Predictions
) -> pd.DataFrame:
    """Add ranks, with 1 for the highest number or chance, and set the rows in the listing."""
    if not schema.sets[name].listing:
        return table
    for column, target in rank_columns(name, schema).items():
        table[column] = _ranks(target, predictions)
    rows = pd.DataFrame(dict(graph.nodes[name].listing) or {"id": table["id"]}, dtype=str)
    rows = rows.reindex(columns=[*schema.sets[name].listing], fill_value="")
    return rows.merge(table.astype(str), on="id", how="left").fillna("")


def _ranks(target: Target, predictions: Predictions) -> NDArray[np.int64]:
    """Rank by the answer, since a hard rule may have overruled the model, and then by the score."""
    keys = np.stack([decide(target, predictions).values, predictions[target.key][:, -1]], axis=1)
    order = np.lexsort(-keys.T[::-1])
    keys = keys[order]
    # A probability moves with its logit, so near 0 and 1 it has little noise.
    sizes = np.abs(keys) + target.spread if target.kind == "number" else 4 * keys * (1 - keys)
    lows, highs = (keys - _NOISE * sizes).tolist(), (keys + _NOISE * sizes).tolist()
    # Each row is held against the first of its rank, or a crowd of near scores would be one tie.
    places, first = np.empty(len(keys), np.int64), 0
    for at, (answer, score) in enumerate(keys.tolist()):
        if answer < lows[first][0] or not lows[first][1] <= score <= highs[first][1]:
            first = at
        places[at] = first + 1
    return places[np.argsort(order)]


def with_blanks(
    table: pd.DataFrame,
    name: str,
    schema: Schema,
    typed: Callable[[pd.DataFrame, str, Schema], pd.DataFrame],
) -> pd.DataFrame:
    """Type the rows that have predictions. The others get pandas's missing values."""
    text = table[[*schema.sets[name].listing]]
    found = table.drop(columns=text.columns)
    found = typed(found[(found != "").any(axis=1)].copy(), name, schema)
    found = found.astype(dict.fromkeys(rank_columns(name, schema), int))
    if len(found) < len(table):
        found = found.astype(
            {key: _NULLABLE.get(each.kind, each) for key, each in found.dtypes.items()}
        )
    return text.join(found)
