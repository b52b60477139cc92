"""Deciding what a column holds: Booleans, numbers, dates or classes."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ruleweave.graph.column import Column, Kind
from ruleweave.io.dates import DATE, date_readings, days_since_1970
from ruleweave.io.numbers import NEARLY_NUMBER, number_readings
from ruleweave.io.options import CellOptions, Trained
from ruleweave.io.text import Cells, Text, as_cells, as_text, distinct, filled, matches, without
from ruleweave.names import composed, find_name, label_key

# Spelt out in each case, because Na is sodium and Nan a name.
BLANKS = ("N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "null", "Null", "NULL")
BOOLEANS = (("0", "1"), ("false", "true"), ("no", "yes"))
INITIALS = (("f", "t"), ("n", "y"))
_REGION = "EMEA|EU|MENA|APAC|APJ|ANZ|LATAM"
_LARGEST_EXACT = 2**53
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_MARKER = re.compile(rf"{_NUMBER.pattern}([eE][-+]?\d+)?")
_AS_TRAINED = "The column is read as it was in training."
_NOTATIONS = {"number": (".", ","), "date": ("day-first", "month-first")}
_CHOICES = {
    "number": "`decimal: '.'` or `decimal: ','`",
    "date": "`dates: day-first` or `dates: month-first`",
}


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What is known of a column besides its cells.

    Attributes:
        where: Names the place of a row, for messages.
        kind: The kind that the user declared.
        missing: The user's own markers of a blank.
        keep_na: The names of the columns in which NA is no blank.
        trained: What a run knows of some columns, by name.
        usual: The column's notation in training, which settles what could be read in two ways.
        commas: Whether the file may have decimal commas.
        way_out: What to advise if the cells are not of their kind, in place of `types:`.
    """

    name: str = "values"
    where: Callable[[int], str] = "row {}".format
    kind: Kind | None = None
    missing: tuple[str, ...] = ()
    keep_na: tuple[str, ...] = ()
    trained: Mapping[str, Trained] = field(default_factory=dict)
    usual: str | None = None
    decimal: str | None = None
    dates: str | None = None
    commas: bool = False
    way_out: str | None = None

    @classmethod
    def of(cls, options: CellOptions, **known: Any) -> Self:
        shared = ("missing", "keep_na", "trained", "decimal", "dates")
        return cls(**{key: getattr(options, key) for key in shared}, **known)


def as_column(values: Any) -> Column:
    """Type a list, an array or a Series as the cells of a file would be."""
    return read_column(as_cells(values), Reading())


def read_column(cells: Cells, reading: Reading) -> Column:
    """Type a column. A doubt is kept on the column, unless its kind was declared."""
    keeps_na = True if find_name(reading.name, reading.keep_na) else None
    if known := find_name(reading.name, reading.trained):
        kind, keeps_na, usual = reading.trained[known]
        reading = replace(reading, kind=reading.kind or kind, usual=usual, way_out=_AS_TRAINED)
    column = _as_stored(cells, reading)
    if column is None:
        column = _from_text(_blanked(as_text(cells), reading.missing, keeps_na), reading)
    return column.trusted() if reading.kind else column


def number_markers(missing: Iterable[str]) -> list[float]:
    """Return the markers of a blank that are numbers, such as -1 and 1e30."""
    return [float(each) for each in missing if _MARKER.fullmatch(each)]


def _as_stored(cells: Cells, reading: Reading) -> Column | None:
    """Take numbers and dates as a DataFrame or a Parquet file holds them, unless one is odd."""
    is_date = pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type)
    if is_date and reading.kind in (None, "date") and not reading.missing:
        return Column("date", days_since_1970(cells.to_pandas()))
    is_float = pa.types.is_floating(cells.type)
    if (is_float or pa.types.is_integer(cells.type)) and reading.kind in (None, "number"):
        values = np.array(cells, np.float64)
        if not (np.abs(values) >= (np.inf if is_float else _LARGEST_EXACT)).any():
            return _numbers(values, reading)
    return None


def _blanked(text: Text, missing: tuple[str, ...], keeps_na: bool | None) -> Text:
    """Blank the markers. With no word on `keeps_na`, NA is a class among codes of places."""
    if missing:
        spellings = map(re.escape, (*map(label_key, missing), *missing))
        text = without(text, matches(text, rf"(?i)({'|'.join(spellings)})(\.00?)?"))
    text = without(text, pc.is_in(text, pa.array(BLANKS)))
    others = without(text, pc.equal(text, "NA"))
    if keeps_na is None and others.null_count > text.null_count:
        is_country = 0 < matches(others, "[A-Z]{2}").sum() == filled(others).sum()
        keeps_na = bool(is_country or matches(others, _REGION).any())
    return text if keeps_na else others


def _from_text(text: Text, reading: Reading) -> Column:
    if reading.kind == "class":
        return _classes(text)
    if reading.kind == "boolean":
        return _declared_booleans(text, reading)
    if reading.kind == "date":
        return _settled("date", date_readings(text, reading.dates), text, reading)
    numbers = number_readings(text, reading.decimal, reading.commas)
    count = filled(text).sum()
    readable = np.isfinite(numbers).any(axis=0)
    if reading.kind or 2 * readable.sum() >= count or _mostly(text, NEARLY_NUMBER):
        return _codes(text, numbers[0], reading) or _settled("number", numbers, text, reading)
    if _mostly(text, DATE):
        return _settled("date", date_readings(text, reading.dates), text, reading)
    classes = _classes(text)
    return _booleans(classes, BOOLEANS) or classes


def _mostly(text: Text, pattern: str) -> bool:
    return bool(2 * matches(text, pattern).sum() >= filled(text).sum())


def _codes(text: Text, values: NDArray[np.float64], reading: Reading) -> Column | None:
    """Keep as classes the digits that a number would lose: leading zeros, or the last of many."""
    if reading.kind or (values > np.floor(values)).any():
        return None
    if matches(text, r"0\d+").any():
        return _classes(text)
    if (huge := np.abs(values) >= _LARGEST_EXACT).any() and matches(text, r"-?\d+")[huge].any():
        problem = f"has too many digits to be exact. To round it, {_declare('number', reading)}."
        return _doubted(text, huge, problem, reading)
    return None


def _settled(kind: Kind, ways: list[NDArray[np.float64]], text: Text, reading: Reading) -> Column:
    """Take the one way to read every cell, or say why there is none."""
    present = filled(text)
    best, *others = sorted(ways, key=lambda values: np.isnan(values).sum())
    if (unread := np.isnan(best) & present).any():
        like = " like the others" if any(np.isfinite(way[unread]).any() for way in others) else ""
        problem = f"is not a {kind}{like}. Mend it, or list it under `missing:` if it is a blank."
        return _doubted(text, unread, problem, reading)
    named = dict(zip(_NOTATIONS[kind], ways, strict=False))
    sound = [name for name, way in named.items() if np.isfinite(way[present]).all()]
    if len(sound) > 1 and (differs := (ways[0] != ways[1]) & present).any():
        # A file that is saved in another country's way may have another decimal mark.
        is_alike = kind == "date" or reading.commas == (reading.usual == ",")
        if reading.usual not in named or not is_alike:
            problem = f"can be read in two ways. Give the table {_CHOICES[kind]}."
            return _doubted(text, differs, problem, reading)
        best = named[reading.usual]
    column = _numbers(best, reading) if kind == "number" else Column(kind, best)
    is_shown = len(sound) < len(ways) or (
        kind == "number" and not reading.decimal and len(ways) == 1 and (best % 1 > 0).any()
    )
    return replace(column, notation=sound[0]) if is_shown else column


def _doubted(text: Text, wrong: NDArray[np.bool_], problem: str, reading: Reading) -> Column:
    row = int(wrong.argmax())
    cell = f"{reading.where(row)}: {text[row].as_py()!r} in column {reading.name!r}"
    way_out = reading.way_out or f"If the column holds classes, {_declare('class', reading)}."
    return replace(_classes(text), doubt=f"{cell} {problem} {way_out}")


def _declare(kind: Kind, reading: Reading) -> str:
    return f"give the table `types: {{{reading.name}: {kind}}}`"


def _numbers(values: NDArray[np.float64], reading: Reading) -> Column:
    values = np.where(np.isin(values, number_markers(reading.missing)), np.nan, values)
    known = values[~np.isnan(values)]
    if not reading.kind and len(known) and ((known == 0) | (known == 1)).all():
        return Column("boolean", values, ("0", "1"))
    return Column("number", values)


def _classes(text: Text) -> Column:
    """Merge the spellings of each class under the commonest, in an order that rows do not sway."""
    words, codes = distinct(text)
    counts = np.bincount(codes[codes >= 0], minlength=len(words)).tolist()
    keys = [label_key(word) for word in words]
    plain = [unicodedata.is_normalized("NFKC", word) for word in words]
    spelling = {key: word for *_, word, key in sorted(zip(counts, plain, words, keys, strict=True))}
    order = sorted(
        spelling, key=lambda key: (float(key) if _NUMBER.fullmatch(key) else np.inf, key)
    )
    position = {key: code for code, key in enumerate(order)}
    labels = tuple(composed(spelling[key]) for key in order)
    return Column("class", np.array([*(position[key] for key in keys), np.nan])[codes], labels)


def _booleans(classes: Column, pairs: tuple[tuple[str, str], ...]) -> Column | None:
    """Read classes as false and true, if they are such words. An absent one is spelt to match."""
    truths = {word: truth for pair in pairs for truth, word in enumerate(pair)}
    if len(classes.labels) > len(truths):
        return None
    own = {label_key(label): label for label in classes.labels}
    if not own.keys() <= truths.keys():
        return None
    rows = {key: (classes.values == code).sum() for code, key in enumerate(own)}
    pair = max(pairs, key=lambda pair: sum(rows.get(word, 0) for word in pair))
    model = next((own[word] for word in pair if word in own), "")
    case = str.upper if model.isupper() else str.title if model.istitle() else str.lower
    truth = np.array([*(truths[key] for key in own), np.nan])
    values = truth[np.nan_to_num(classes.values, nan=-1).astype(np.int64)]
    return Column("boolean", values, tuple(own.get(word, case(word)) for word in pair))


def _declared_booleans(text: Text, reading: Reading) -> Column:
    pairs = BOOLEANS + INITIALS
    if (column := _booleans(_classes(text), pairs)) is not None:
        return column
    words = "|".join(word for pair in pairs for word in pair)
    wrong = filled(text) & ~matches(text, rf"(?i){words}|[01]\.0+")
    return _doubted(text, wrong, "is not 0/1, true/false or yes/no.", reading)
