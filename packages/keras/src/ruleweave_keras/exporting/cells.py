"""The raw columns of one set, read as those of a file would be."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import tensorflow as tf

from ruleweave import Schema
from ruleweave.errors import listing
from ruleweave.graph.column import Kind
from ruleweave.io.columns import BLANKS, BOOLEANS, INITIALS, number_markers
from ruleweave.io.text import PADDING
from ruleweave.names import is_number
from ruleweave_keras.exporting.dates import days_since_1970
from ruleweave_keras.exporting.feed import Feed, checked
from ruleweave_keras.exporting.lookup import find_labels, find_names
from ruleweave_keras.tensors import Tensor

BLANK, UNSEEN = -2, -1
"""What `Table.classes` gives for a cell that is none of the labels."""
MOST_APART = 32
"""A set with more columns of numbers than this takes them as one matrix."""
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

    def take(
        self, part: str, dtype: str, holds: str, *shape: Any, columns: Sequence[str] = ()
    ) -> Tensor:
        name = self._prefix + (columns[0] if part == "column" else part)
        about: dict[str, Any] = {"set": self.name, "part": part, "columns": (*columns,)}
        return self.feed.take(name, dtype, holds, *shape, **about)

    def rows(
        self, part: str, dtype: str, holds: str, *width: int | None, columns: Sequence[str] = ()
    ) -> Tensor:
        """Return an input that has a value for each row."""
        values = self.take(part, dtype, holds, (None, *width), columns=columns)
        count = vars(self).setdefault("count", length := tf.shape(values)[0])
        name = columns[0] if part == "column" else part
        return self.checked(values, length == count, f"{name!r} has another length")

    def checked(self, values: Tensor, fine: Tensor, problem: str) -> Tensor:
        return checked(values, fine, f"in the inputs of {self.name!r}, {problem}.")

    def numbers(self, column: str, kind: Kind, labels: Sequence[str] | None = None) -> Tensor:
        """Return numbers, Booleans or days as float64, with NaN for a blank.

        A Boolean is given as text if its `labels`, by default the schema's, are words.
        """
        if kind == "date":
            return self._dates(column)
        if kind == "boolean" and (words := self._words(column, labels)):
            return self._flags(column, words)
        holds = "0 or 1" if kind == "boolean" else "numbers"
        values = self.rows("column", "float64", holds, columns=[column])
        return self._numbers(values, repr(column), kind == "boolean")

    def block(self, kinds: Mapping[str, Kind]) -> Tensor:
        """Return the `numbers` of some columns side by side."""
        plain = [
            key
            for key, kind in kinds.items()
            if kind == "number" or (kind == "boolean" and not self._words(key))
        ]
        if len(plain) <= MOST_APART:
            return tf.stack([self.numbers(*each) for each in kinds.items()], axis=1)
        flags = [kinds[key] == "boolean" for key in plain]
        others = sorted(kinds.keys() - plain)
        parts = [self._numbers(self._matrix(plain), "a column of 'numbers'", flags)]
        parts += [self.numbers(key, kinds[key])[:, None] for key in others]
        places = {key: place for place, key in enumerate([*plain, *others])}
        return tf.gather(tf.concat(parts, axis=1), [places[key] for key in kinds], axis=1)

    def classes(self, column: str, labels: Sequence[str]) -> Tensor:
        """Return each cell's place in `labels`, or `BLANK` or `UNSEEN`."""
        return self._places(self._text(column, listing(labels, 4) or "classes"), labels)

    def ids(self, known: Sequence[str]) -> Tensor:
        """Return each row's place among the ids that were learned, or `UNSEEN`."""
        return find_names(_trimmed(self.rows("id", "string", "ids")), known)

    def _matrix(self, columns: Sequence[str]) -> Tensor:
        """Take columns with their names, since a matrix in the wrong order would go unnoticed."""
        holds = f"{listing(columns, 2)}, in any order"
        values = self.rows("numbers", "float64", "a column for each name", None, columns=columns)
        places = find_names(self.take("number_names", "string", holds, columns=columns), columns)
        times = tf.math.unsorted_segment_sum(tf.ones_like(places), places, len(columns))
        problem = f"'number_names' must name each column of 'numbers', and list {holds}, once each"
        places = self.checked(
            places, (times == 1) & (tf.size(places) == tf.shape(values)[1]), problem
        )
        order = tf.math.unsorted_segment_sum(tf.range(tf.size(places)), places, len(columns))
        return tf.gather(values, order, axis=1)

    def _numbers(self, values: Tensor, name: str, flags: Any) -> Tensor:
        for marker in number_markers(self.missing):
            values = _blanked(values, values == np.float64(marker))
        values = self.checked(values, ~tf.math.is_inf(values), f"{name} is infinite")
        if not np.any(flags):
            return values
        fine = tf.math.is_nan(values) | (values == 0) | (values == 1) | np.logical_not(flags)
        return self.checked(values, fine, f"{name} must be 0 or 1")

    def _words(self, column: str, labels: Sequence[str] | None = None) -> Sequence[str]:
        """Return a Boolean's labels, or nothing if they are 0 and 1."""
        if labels is None:
            labels = held.labels if (held := self.schema.columns.get(column)) else ()
        return () if all(map(is_number, labels)) else labels

    def _text(self, column: str, holds: str) -> Tensor:
        return _trimmed(self.rows("column", "string", holds, columns=[column]))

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
