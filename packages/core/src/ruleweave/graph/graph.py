"""The one data type: named sets of nodes and of edges, with their columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from types import MappingProxyType
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ruleweave.display import shown_as
from ruleweave.errors import UserError, counted, listing, suggest
from ruleweave.graph.column import Column, frozen
from ruleweave.names import find_name

Matrix: TypeAlias = Any
"""A two-dimensional NumPy array or SciPy sparse array."""


class Split(IntEnum):
    """What a row's labels are for."""

    UNUSED = 0
    TRAIN = 1
    VAL = 2
    TEST = 3


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Rows:
    """What node sets and edge sets share.

    Attributes:
        columns: The set's cells, by column name.
        features: A matrix with one row for each row of the set.
        inputs: The columns that a model reads. `None` means every column but the targets and
            `train_only` where there is no `features` matrix, and no column where there is one.
        split: A `Split` for each row, if the user chose them.
        train_only: Columns known only after the fact: blank outside training rows.
        time: The column that dates each row. No message then flows to an earlier row.
    """

    columns: Mapping[str, Column] = field(default_factory=dict)
    features: Matrix | None = None
    inputs: tuple[str, ...] | None = None
    split: NDArray[np.int8] | None = None
    train_only: tuple[str, ...] = ()
    time: str | None = None

    def __len__(self) -> int:
        raise NotImplementedError

    def __repr__(self) -> str:
        columns = listing(self.columns) or "none"
        return f"{type(self).__name__}({counted(len(self), 'row')}, columns: {columns})"

    def take(self, rows: NDArray[np.int64], **own: Any) -> Self:
        """Return these rows, with `own` for the fields of a node set or an edge set."""
        return replace(
            self,
            columns={name: column.take(rows) for name, column in self.columns.items()},
            features=None if self.features is None else self.features[rows],
            split=None if self.split is None else self.split[rows],
            **own,
        )

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", MappingProxyType(dict(self.columns)))
        sizes = {f"column {name!r}": len(column) for name, column in self.columns.items()}
        if self.features is not None:
            sizes["features"] = self.features.shape[0]
        if self.split is not None:
            object.__setattr__(self, "split", frozen(self.split, np.int8))
            sizes["split"] = len(self.split)
        for part, size in sizes.items():
            if size != len(self):
                raise UserError(f"{part} has {size:,} rows, but its set has {len(self):,}.")


@dataclass(frozen=True, eq=False, repr=False)
class NodeSet(Rows):
    """Entities of one type. `ids` are the user's own, as text.

    Attributes:
        groups: A number for each row. A random split keeps rows of one number on one side.
        listing: Columns of text, `id` first, that start the table of predictions, which then has
            ranks too. An id that names no node keeps its place there, with blank predictions.
    """

    ids: NDArray[Any]
    groups: NDArray[np.int64] | None = field(default=None, kw_only=True)
    listing: Mapping[str, NDArray[Any]] = field(default_factory=dict, kw_only=True)

    def take(self, rows: NDArray[np.int64], **own: Any) -> Self:
        return super().take(rows, groups=None if self.groups is None else self.groups[rows], **own)

    def __len__(self) -> int:
        return len(self.ids)

    def __post_init__(self) -> None:
        ids = self.ids
        if not (isinstance(ids, np.ndarray) and ids.dtype == object and not ids.flags.writeable):
            object.__setattr__(self, "ids", frozen([str(name) for name in ids], object))
        super().__post_init__()

    @cached_property
    def rows(self) -> Mapping[str, int]:
        """The row of each id."""
        return {name: row for row, name in enumerate(self.ids)}


@dataclass(frozen=True, eq=False, repr=False)
class EdgeSet(Rows):
    """Directed pairs of rows of the node sets `source` and `target`.

    Attributes:
        messages: Whether a model passes messages along these edges, sender to receiver.
        reverse: Whether messages also flow backwards. Rules see the stated direction alone.
        weight: The column that weighs each edge's messages.
        pool: Whether each edge leads from a part to its whole, as from an atom to its molecule.
            A whole is predicted from the pooled states of its parts, and no message flows.
        listed: For a symmetric set, how many edges the user listed. Added reverses follow them.
        ids: The user's own name for each edge, as text, which an added reverse shares.
    """

    source: str
    target: str
    senders: NDArray[np.int64]
    receivers: NDArray[np.int64]
    messages: bool = field(default=True, kw_only=True)
    reverse: bool = field(default=False, kw_only=True)
    weight: str | None = field(default=None, kw_only=True)
    pool: bool = field(default=False, kw_only=True)
    listed: int | None = field(default=None, kw_only=True)
    ids: NDArray[Any] | None = field(default=None, kw_only=True)

    def take(self, rows: NDArray[np.int64], **own: Any) -> Self:
        return super().take(rows, ids=None if self.ids is None else self.ids[rows], **own)

    def __len__(self) -> int:
        return len(self.senders)

    def __post_init__(self) -> None:
        object.__setattr__(self, "senders", frozen(self.senders, np.int64))
        object.__setattr__(self, "receivers", frozen(self.receivers, np.int64))
        object.__setattr__(self, "messages", self.messages and not self.pool)
        if self.senders.ndim != 1 or self.senders.shape != self.receivers.shape:
            raise UserError("senders and receivers must be flat arrays of one length.")
        if self.ids is not None:
            object.__setattr__(self, "ids", frozen(self.ids, object))
            if len(self.ids) != len(self):
                raise UserError(f"ids has {len(self.ids):,} rows, but its set has {len(self):,}.")
        super().__post_init__()

    @cached_property
    def _extents(self) -> list[tuple[int, int]]:
        ends = self.senders, self.receivers
        return [(each.min(initial=0), each.max(initial=-1)) for each in ends]

    def symmetric(self) -> Self:
        """Append the reverse of each edge whose reverse is not listed. A loop is its own."""
        senders, receivers = self.senders, self.receivers
        size = max(senders.max(initial=0), receivers.max(initial=0)) + 1
        lone = np.flatnonzero(~_among(receivers * size + senders, senders * size + receivers))
        return self.take(
            np.concatenate([np.arange(len(self)), lone]),
            senders=np.concatenate([senders, receivers[lone]]),
            receivers=np.concatenate([receivers, senders[lone]]),
            listed=len(self) if self.listed is None else self.listed,
        )


def _among(keys: NDArray[np.int64], known: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Return `numpy.isin` at a fraction of its time and memory, by sorting `known` in place."""
    known.sort()
    wanted = np.sort(keys)
    found = known.take(known.searchsorted(wanted), mode="clip") == wanted
    if found.all() or not found.any():
        return np.asarray(found)
    # A search in no order is slow unless it is a short list that is searched.
    shared = wanted[found]
    return np.asarray(shared.take(shared.searchsorted(keys), mode="clip") == keys)


@dataclass(frozen=True, eq=False)
class Graph:
    """Immutable relational data. A table is a graph with no edges.

    Attributes:
        fitted: What a reader learned from this data, such as a vocabulary, as JSON values under
            the reader's name. A run saves it, and gives it back to that reader with new data.
    """

    nodes: Mapping[str, NodeSet]
    edges: Mapping[str, EdgeSet] = field(default_factory=dict)
    fitted: Mapping[str, Any] = field(default_factory=dict, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "nodes", MappingProxyType(dict(self.nodes)))
        object.__setattr__(self, "edges", MappingProxyType(dict(self.edges)))
        for name, edges in self.edges.items():
            if name in self.nodes:
                raise UserError(f"{name!r} names both a node set and an edge set.")
            self._check_ends(name, edges.source, edges.senders, edges._extents[0])
            self._check_ends(name, edges.target, edges.receivers, edges._extents[1])

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name}: {len(rows):,}" for name, rows in self.sets.items())
        return f"Graph({sizes})"

    _repr_html_ = shown_as("graph")

    @cached_property
    def sets(self) -> Mapping[str, NodeSet | EdgeSet]:
        """The node sets, then the edge sets."""
        return {**self.nodes, **self.edges}

    def column(self, name: str, column_name: str) -> Column:
        """Return a column of one set. Its name may differ in case, spaces and underscores."""
        if name not in self.sets:
            raise UserError(f"the data has no set {name!r}.{suggest(name, self.sets)}")
        columns = self.sets[name].columns
        if (found := find_name(column_name, columns)) is None:
            hint = suggest(column_name, columns)
            raise UserError(f"the column {column_name!r} is needed, and {name!r} lacks it.{hint}")
        return columns[found]

    def update(self, name: str, **changes: Any) -> Self:
        """Return a graph in which some fields of one set are replaced."""
        if name in self.nodes:
            return replace(self, nodes={**self.nodes, name: replace(self.nodes[name], **changes)})
        return replace(self, edges={**self.edges, name: replace(self.edges[name], **changes)})

    def with_column(self, name: str, column_name: str, column: Column) -> Self:
        """Return a graph in which one set has a new or replaced column."""
        return self.update(name, columns={**self.sets[name].columns, column_name: column})

    def _check_ends(
        self, name: str, end: str, rows: NDArray[np.int64], span: tuple[int, int]
    ) -> None:
        if end not in self.nodes:
            raise UserError(f"edge set {name!r}: no node set {end!r}.{suggest(end, self.nodes)}")
        size = len(self.nodes[end])
        if span[0] < 0 or span[1] >= size:
            outside = rows[(rows < 0) | (rows >= size)]
            raise UserError(
                f"edge set {name!r} refers to row {outside[0]} of {end!r}, which has {size:,} rows."
            )
