"""Giving an export what a user has: the tables of a `data:` block, as they are."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import sparse


@pytest.fixture(scope="session")
def stored():
    return Path(__file__).parent.parent / "stored/format-1"


@pytest.fixture(scope="session")
def new_data(stored):
    """Return a reader of a stored run's new data, as a `data:` block of frames and arrays."""

    def read(name):
        folder = stored / name / "new"
        data = yaml.safe_load((folder / "data.yaml").read_text())["data"]
        for table in (*data["nodes"].values(), *data["edges"].values()):
            table["path"] = pd.read_csv(folder / table["path"])
            if "features" in table:
                table["features"] = np.load(folder / table["features"])
        return data

    return read


@pytest.fixture(scope="session")
def raw():
    """Return a function that gives the input for a `Port`, from such a block."""

    def value(port, data):
        table = {**data["nodes"], **data.get("edges", {})}[port.set]
        frame = table["path"]
        if port.part == "count":
            return np.int64(len(frame))
        if port.part.startswith("feature_"):
            entries = sparse.coo_array(table["features"])
            parts = {"rows": entries.row, "columns": entries.col, "values": entries.data}
            return parts[port.part.removeprefix("feature_")].astype(port.dtype)
        if port.part == "features":
            return table["features"].astype(port.dtype)
        if port.part == "numbers":
            return frame.select_dtypes("number").to_numpy(port.dtype)
        if port.part == "number_names":
            return frame.select_dtypes("number").columns.to_numpy(object)
        keys = {"senders": "source", "receivers": "target", "id": table.get("id")}
        key = port.columns[0] if port.columns else keys[port.part]
        cells = frame.index if key is None else frame[key]
        if port.dtype == "string":
            return np.array(["" if pd.isna(cell) else str(cell) for cell in cells], object)
        return cells.to_numpy(port.dtype)

    return value
