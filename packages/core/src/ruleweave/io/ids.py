"""From the user's ids to rows, allowing for what an export may change in an id."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ruleweave.errors import UserError, listing
from ruleweave.graph.graph import NodeSet
from ruleweave.io.table import Table
from ruleweave.io.text import Text, as_text, distinct, matches
from ruleweave.names import composed

_FLOAT = re.compile(r"-?\d+\.0+|-?\d(\.\d+)?[eE]\+\d\d")
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")


def unique_ids(table: Table, column: str) -> NDArray[Any]:
    ids, codes = distinct(table.ids(column))
    if len(ids) < len(table):
        row = int((codes != np.arange(len(table))).argmax())
        raise UserError(
            f"{table.where(row)}: the id {ids[codes[row]]!r} is already used at "
            f"{table.where(codes[row])}. Give each node one row."
        )
    return np.array(ids, object)


def as_integers(ids: Iterable[str]) -> list[int] | None:
    """Return the ids as integers if all are whole numbers, which `007` is not."""
    keys = [each if _WHOLE.fullmatch(each) else _key(each) for each in ids]
    return [*map(int, keys)] if all(map(_WHOLE.fullmatch, keys)) else None


def mentioned(ends: Table) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """Return the ids in a table of sources and targets, by first mention, and each end's row."""
    encoded = pa.concat_arrays([ends.ids(end) for end in ends.columns]).dictionary_encode()
    words, codes = encoded.dictionary, np.asarray(encoded.indices).reshape(2, -1).T
    keys = np.arange(len(words))
    if matches(words, f"{_FLOAT.pattern}|.*[^[:ascii:]].*").any():
        _, keys = distinct(pa.array(map(_key, words.tolist()), pa.string()))
    spellings = pc.unique(codes.ravel())
    rows = np.empty(len(words), np.int64)
    rows[spellings] = pa.array(keys[spellings]).dictionary_encode().indices
    _, first = np.unique(rows[spellings], return_index=True)
    return np.asarray(words.take(spellings.take(first)), object), rows[codes.T]


def find_rows(ids: Text, nodes: NodeSet) -> NDArray[np.int64]:
    """Find the node that each id names exactly, or else the only one spelt like it, or else -1."""
    rows = np.array(pc.index_in(ids, pa.array(nodes.ids, pa.string())).fill_null(-1), np.int64)
    if (inexact := rows < 0).any():
        keys = [_key(known) for known in nodes.ids]
        counts = Counter(keys)
        alike = {key: row for row, key in enumerate(keys) if counts[key] == 1}
        words, codes = distinct(ids.filter(inexact))
        rows[inexact] = np.array([*(alike.get(_key(word), -1) for word in words), -1])[codes]
    return rows


def end_rows(table: Table, column: str, name: str, nodes: NodeSet) -> NDArray[np.int64]:
    """Find one end of each edge in the node set `name`, which must have them all."""
    cells = table.columns[column]
    if cells.type in (pa.int32(), pa.int64(), pa.string(), pa.large_string()):
        # Edges name each node many times over, so each spelling is looked up once.
        encoded = cells.dictionary_encode(null_encoding="encode")
        words = as_text(encoded.dictionary)
        if not words.null_count and (rows := find_rows(words, nodes)).min(initial=0) >= 0:
            return np.asarray(rows[np.asarray(encoded.indices)])
    ids = table.ids(column)
    rows = find_rows(ids, nodes)
    if len(unknown := np.flatnonzero(rows < 0)):
        word = ids[unknown[0]].as_py()
        others = f" {len(unknown):,} rows have this fault." if len(unknown) > 1 else ""
        raise UserError(
            f"{table.where(unknown[0])}: {word!r} in column {column!r} is not an id of {name!r}, "
            f"whose `id:` gives {listing(nodes.ids, 3)}. Add the node or delete the edge.{others}"
        )
    return rows


def _key(text: str) -> str:
    """Undo an export: 3 becomes 3.0 or 3e+00, an accent comes apart, a space stops breaking."""
    if text.isdecimal() and not text.isascii():  # Full-width digits, from an East Asian keyboard.
        return normalize("NFKC", text)
    if _FLOAT.fullmatch(text):
        whole, _, fraction = (f"{Decimal(text):f}" if "+" in text else text).partition(".")
        if not fraction.strip("0"):
            return whole
    return composed(text).replace("\u00a0", " ")
