"""The contents of a set as named attributes, among which `split` and `features` are special."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ruleweave.errors import UserError
from ruleweave.graph.column import Column, Kind
from ruleweave.graph.graph import Rows
from ruleweave.io.columns import Reading, read_column
from ruleweave.io.features import read_features
from ruleweave.io.table import Table
from ruleweave.io.tables import read_split
from ruleweave.io.text import as_cells
from ruleweave.names import find_name, name_key

_SPLITS = np.array(["unused", "train", "val", "test"], object)


def from_attributes(
    frame: pd.DataFrame, origin: str, reading: Reading, types: Mapping[str, Kind]
) -> dict[str, Any]:
    """Return the fields that node sets and edge sets share."""
    series = {str(name): cells for name, cells in frame.items()}
    fields: dict[str, Any] = {}
    if len(frame) and "features" in series and all(map(np.ndim, series["features"])):
        vectors = series.pop("features")
        if len(set(map(np.shape, vectors))) > 1:
            raise UserError(f"{origin}: the `features` differ in length. Give each as many.")
        fields["features"] = as_features(vectors.tolist(), len(frame), origin)
    table = Table(origin, {name: as_cells(cells) for name, cells in series.items()})
    kinds: dict[str, Kind] = {name: "class" for name in series if series[name].dtype == "category"}
    return fields | table_contents(table, reading, kinds | dict(types))


def table_contents(table: Table, reading: Reading, types: Mapping[str, Kind]) -> dict[str, Any]:
    """Return the typed columns and, if a column of that name holds one, the split."""
    cells, split = dict(table.columns), None
    if (key := find_name("split", cells)) and (found := read_split(table, key)).any():
        split = found
        del cells[key]
    kinds = {name_key(name): kind for name, kind in types.items()}
    columns = {
        name: read_column(each, replace(reading, name=name, kind=kinds.get(name_key(name))))
        for name, each in cells.items()
    }
    return {"columns": columns, "split": split}


def as_features(matrix: Any, size: int, origin: str) -> Any:
    """Check a matrix as a file of features is checked."""
    return read_features(matrix, Table(origin, {"row": np.arange(size)}))


def to_attributes(rows: Rows) -> pd.DataFrame:
    attributes = {name: _series(column) for name, column in rows.columns.items()}
    if rows.split is not None:
        attributes["split"] = _SPLITS[rows.split]
    if rows.features is not None:
        attributes["features"] = [*dense(rows.features)]
    return pd.DataFrame(attributes, index=pd.RangeIndex(len(rows)))


def dense(matrix: Any) -> Any:
    return matrix.toarray() if sparse.issparse(matrix) else np.array(matrix)


def _series(column: Column) -> Any:
    match column.kind:
        case "class":
            codes = np.nan_to_num(column.values, nan=-1).astype(np.int64)
            return pd.Categorical.from_codes(codes, column.labels)
        case "boolean":
            return pd.array(column.values, "boolean")
        case "date":
            return pd.to_datetime(np.round(column.values * 86_400_000), unit="ms")
    return column.values
