"""The raw columns of one set, read as those of a file would be."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import tensorflow as tf

from ruleweave import Schema
from ruleweave.errors import listing
from ruleweave.graph.column import Kind
from ruleweave.io.columns import BLANKS, BOOLEANS, INITIALS
from ruleweave.io.text import PADDING
from ruleweave.names import is_number
from ruleweave_keras.exporting.dates import days_since_1970
from ruleweave_keras.exporting.feed import Feed, checked
from ruleweave_keras.exporting.lookup import find_labels, find_names
from ruleweave_keras.tensors import Tensor

BLANK, UNSEEN = -2, -1
"""What `Table.classes` gives for a cell that is none of the labels."""
_PADDING = "".join(rf"\x{{{ord(letter):x}}}" for letter in PADDING)


class Table:
    """The set `name` of a schema. Whatever is asked of it becomes an input of the signature.

    Args:
        missing: The user's own markers of a blank.
        sparse: Whether a matrix of counts is given by its entries.
    """

    def __init__(
        self, feed: Feed, schema: Schema, name: str, missing: Sequence[str], sparse: bool = False
    ) -> None:
        self.feed, self.name, self.missing, self.sparse = feed, name, missing, sparse
        self.schema = schema.sets[name]
        self._prefix = f"{name} " if sum(map(schema.reads, schema.sets)) > 1 else ""

    @cached_property
    def count(self) -> Tensor:
        """The length of the first column that was asked for, or else an input of its own."""
        count = self.take("count", "int64", f"how many rows {self.name!r} has", ())
        return tf.cast(self.checked(count, count >= 0, "`count` is negative"), tf.int32)

    def take(self, part: str, dtype: str, holds: str, *shape: Any, column: str = "") -> Tensor:
        name = self._prefix + (column or part)
        return self.feed.take(name, dtype, holds, *shape, set=self.name, part=part, column=column)

    def rows(self, part: str, dtype: str, holds: str, *width: int, column: str = "") -> Tensor:
        """Return an input that has a value for each row."""
        values = self.take(part, dtype, holds, (None, *width), column=column)
        count = vars(self).setdefault("count", length := tf.shape(values)[0])
        return self.checked(values, length == count, f"{column or part!r} has another length")

    def checked(self, values: Tensor, fine: Tensor, problem: str) -> Tensor:
        return checked(values, fine, f"in the inputs of {self.name!r}, {problem}.")

    def numbers(self, column: str, kind: Kind, labels: Sequence[str] | None = None) -> Tensor:
        """Return numbers, Booleans or days as float64, with NaN for a blank.

        A Boolean is given as text if its `labels`, by default the schema's, are words.
        """
        if labels is None:
            labels = held.labels if (held := self.schema.columns.get(column)) else ()
        if kind == "date":
            return self._dates(column)
        if kind == "boolean" and not all(map(is_number, labels)):
            return self._flags(column, labels)
        holds = "0 or 1" if kind == "boolean" else "numbers"
        values = self.rows("column", "float64", holds, column=column)
        for marker in filter(is_number, self.missing):
            values = _blanked(values, values == float(marker))
        values = self.checked(values, ~tf.math.is_inf(values), f"{column!r} is infinite")
        if kind != "boolean":
            return values
        fine = tf.math.is_nan(values) | (values == 0) | (values == 1)
        return self.checked(values, fine, f"{column!r} must be 0 or 1")

    def classes(self, column: str, labels: Sequence[str]) -> Tensor:
        """Return each cell's place in `labels`, or `BLANK` or `UNSEEN`."""
        return self._places(self._text(column, listing(labels, 4) or "classes"), labels)

    def ids(self, known: Sequence[str]) -> Tensor:
        """Return each row's place among the ids that were learned, or `UNSEEN`."""
        return find_names(_trimmed(self.rows("id", "string", "ids")), known)

    def _text(self, column: str, holds: str) -> Tensor:
        return _trimmed(self.rows("column", "string", holds, column=column))

    def _places(self, text: Tensor, labels: Sequence[str]) -> Tensor:
        places = find_labels(text, [*labels, "", *self.missing])
        usual = find_names(text, BLANKS if "NA" in labels else (*BLANKS, "NA")) >= 0
        return tf.where(usual | (places >= len(labels)), BLANK, places)

    def _flags(self, column: str, labels: Sequence[str]) -> Tensor:
        words = [word for pair in BOOLEANS + INITIALS for word in pair]
        places = self._places(self._text(column, listing(labels)), words)
        problem = f"{column!r} must be 0/1, true/false or yes/no"
        places = self.checked(places, places != UNSEEN, problem)
        return _blanked(tf.cast(places % 2, tf.float64), places == BLANK)

    def _dates(self, column: str) -> Tensor:
        text = self._text(column, "dates, as 2024-01-31 or 2024-01-31T08:30:00Z")
        blank = self._places(text, ()) == BLANK
        problem = f"in the inputs of {self.name!r}, {column!r} must hold dates such as 2024-01-31."
        return _blanked(days_since_1970(tf.where(blank, "1970-01-01", text), problem), blank)


Tables = Mapping[str, Table]
"""A table for each set that a model reads, in the schema's order."""


def _trimmed(text: Tensor) -> Tensor:
    return tf.strings.regex_replace(text, f"^[{_PADDING}]+|[{_PADDING}]+$", "")


def _blanked(values: Tensor, blank: Tensor) -> Tensor:
    return tf.where(blank, np.float64("nan"), values)
