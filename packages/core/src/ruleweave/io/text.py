"""Whole columns of cells as Arrow arrays, which keep millions of them out of Python's loops."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Cells: TypeAlias = Any
"""An Arrow array of any type."""

Text: TypeAlias = Any
"""An Arrow array of strings, in which null is a blank."""

PADDING = " \t\r\n\0\u00a0\u200b\u202f\u3000\ufeff"


def as_cells(values: Any) -> Cells:
    """Convert a list, an array or a Series. What has no one simple type becomes text."""
    try:
        cells = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):
        return _printed(values)
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if pa.types.is_duration(cells.type):  # In days, as dates are, whatever unit it is stored in.
        return pa.array(cells.to_pandas() / pd.Timedelta(days=1))
    opaque = isinstance(cells.type, pa.BaseExtensionType) or pa.types.is_binary(cells.type)
    return _printed(values) if opaque or pa.types.is_nested(cells.type) else cells


def as_text(cells: Cells) -> Text:
    """Spell and trim cells of any type. A whole float has no point, so that 3.0 is the id 3."""
    if pa.types.is_boolean(cells.type):
        return pc.if_else(cells, "True", "False")
    text = cells.cast(pa.string())
    if pa.types.is_floating(cells.type):
        floats = cells.cast(pa.float64())
        whole = pc.and_(pc.equal(pc.floor(floats), floats), pc.less(pc.abs(floats), 2.0**63))
        text = pc.if_else(whole, floats.cast(pa.int64(), safe=False).cast(pa.string()), text)
    text = pc.utf8_trim(text, PADDING)
    return without(text, pc.equal(text, ""))


def without(text: Text, blank: Any) -> Text:
    """Blank the cells where a mask is true."""
    return pc.if_else(blank, None, text) if pc.any(blank).as_py() else text


def filled(cells: Cells) -> NDArray[np.bool_]:
    return np.asarray(cells.is_valid())


def matches(text: Text, pattern: str) -> NDArray[np.bool_]:
    """Return which cells match a regular expression from end to end."""
    return np.asarray(pc.match_substring_regex(text, f"^(?:{pattern})$").fill_null(False))


def distinct(text: Text) -> tuple[list[str], NDArray[np.int64]]:
    """Return the different words, and each cell's position among them, with -1 for a blank."""
    encoded = text.dictionary_encode()
    return encoded.dictionary.to_pylist(), np.asarray(encoded.indices.fill_null(-1), np.int64)


def _printed(values: Any) -> Text:
    words = [None if pd.isna(value) is True else str(value) for value in values]
    return pa.array(words, pa.string())
