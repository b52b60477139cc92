"""One typed value for each row of a node or edge set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

Kind = Literal["class", "boolean", "number", "date"]


@dataclass(frozen=True, eq=False)
class Column:
    """Values as floats, with NaN for a blank cell.

    A class is its position in `labels`. A Boolean is 0 or 1, and `labels` has the user's words
    for false and true. A date is in days since 1970. Numbers and dates have no labels.
    """

    kind: Kind
    values: NDArray[np.float64]
    labels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", frozen(self.values, np.float64))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def blank(self) -> NDArray[np.bool_]:
        return np.isnan(self.values)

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

    def spelled(self) -> NDArray[Any]:
        """Return the cells as the user would write them: text with '' for a blank, or numbers."""
        if self.kind == "number":
            return self.values
        if self.kind == "date":
            moments = np.round(self.values * 86_400).astype("datetime64[s]")
            return np.where(self.blank, "", np.datetime_as_string(moments, unit="auto"))
        return np.array([*self.labels, ""], dtype=object)[self._codes()]

    def _codes(self) -> NDArray[np.int64]:
        return np.where(self.blank, -1, self.values).astype(np.int64)


def label_key(text: str) -> str:
    """Return what two spellings of one name or class share: all but case and spacing."""
    return " ".join(text.split()).casefold()


def frozen(values: Any, dtype: Any) -> NDArray[Any]:
    """Return a read-only view, so that what is cached from it stays true."""
    view: NDArray[Any] = np.asarray(values, dtype=dtype).view()
    view.flags.writeable = False
    return view
