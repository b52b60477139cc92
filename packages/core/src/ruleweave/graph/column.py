"""One typed value for each row of a node or edge set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from ruleweave.errors import UserError, counted, listing
from ruleweave.names import label_key, number_text

Kind = Literal["class", "boolean", "number", "date"]


@dataclass(frozen=True, eq=False)
class Column:
    """Values as floats, with NaN for a blank cell.

    A class is its position in `labels`. A Boolean is 0 or 1, and `labels` has the user's words
    for false and true. A date is in days since 1970. Numbers and dates have no labels.

    Cells that are nearly numbers or dates, or could be read in two ways, are kept as classes, and
    `doubt` holds the located message for whoever uses the column without declaring its kind.
    `notation` is the decimal mark, or the order of day and month, if the cells showed it.
    """

    kind: Kind
    values: NDArray[np.float64]
    labels: tuple[str, ...] = ()
    doubt: str | None = None
    notation: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", frozen(self.values, np.float64))

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        kind = f"{self.kind}: {listing(self.labels, 4)}" if self.labels else self.kind
        return f"Column({counted(len(self), 'row')}, {self.blank.sum():,} blank, {kind})"

    @property
    def blank(self) -> NDArray[np.bool_]:
        return np.isnan(self.values)

    def trusted(self) -> Self:
        """Return the column, unless its kind is in doubt."""
        if self.doubt:
            raise UserError(self.doubt)
        return self

    def take(self, rows: NDArray[np.integer]) -> Self:
        return replace(self, values=self.values[rows])

    def only(self, keep: NDArray[np.bool_]) -> Self:
        """Blank every cell outside `keep`."""
        return replace(self, values=np.where(keep, self.values, np.nan))

    def recode(self, labels: Sequence[str], unknown: float = np.nan) -> Self:
        """Number the classes as in `labels`; a class that is not there becomes `unknown`."""
        position = {label_key(label): code for code, label in enumerate(labels)}
        codes = np.array([*(position.get(label_key(own), unknown) for own in self.labels), np.nan])
        return replace(self, values=codes[self._codes()], labels=tuple(labels))

    def as_kind(self, kind: Kind, name: str) -> "Column":
        """Read the same cells as another kind. `name` is for the message if that is impossible."""
        if kind == self.kind:
            return replace(self, doubt=None)
        if self.blank.all():
            return Column(kind, self.values, ("0", "1") if kind == "boolean" else ())
        if kind == "class":
            return self._as_class()
        if (self.kind, kind) == ("boolean", "number"):
            return Column(kind, self.values)
        cells = self.trusted()._as_class()
        if (self.kind, kind) == ("class", "number") and all(map(str.isdecimal, self.labels)):
            return Column(kind, np.array([*map(float, self.labels), np.nan])[self._codes()])
        found = [cells.labels[code] for code in np.unique(cells._codes()) if code >= 0]
        if (self.kind, kind) == ("number", "boolean") and set(found) <= {"0", "1"}:
            return Column(kind, self.values, ("0", "1"))
        wanted = "0/1, true/false or yes/no" if kind == "boolean" else f"{kind}s"
        raise UserError(f"column {name!r} must hold {wanted}, but it has {listing(found, 4)}.")

    def spelled(self) -> NDArray[Any]:
        """Return the cells as text, with '' for a blank."""
        cells = self._as_class()
        return np.array([*cells.labels, ""], dtype=object)[cells._codes()]

    def _as_class(self) -> "Column":
        if self.kind in ("class", "boolean"):
            return Column("class", self.values, self.labels)
        distinct = np.unique(self.values[~self.blank])
        if self.kind == "number":
            labels = [number_text(value) for value in distinct]
        else:
            moments = np.round(distinct * 86_400).astype("datetime64[s]")
            labels = np.datetime_as_string(moments, unit="auto").tolist()
        codes = np.where(self.blank, np.nan, np.searchsorted(distinct, self.values))
        return Column("class", codes, tuple(labels))

    def _codes(self) -> NDArray[np.int64]:
        return np.where(self.blank, -1, self.values).astype(np.int64)


def frozen(values: Any, dtype: Any) -> NDArray[Any]:
    """Return a read-only view, so that what is cached from it stays true."""
    view: NDArray[Any] = np.asarray(values, dtype=dtype).view()
    view.flags.writeable = False
    return view
