"""Dates as people write them, read as days since 1970."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ruleweave.io.text import Text

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*\.?"
_WEEKDAY = r"(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-zA-Z]*\.?,? )?"
_ORDINAL = "(?:st|nd|rd|th)"
_DAY = "|".join(
    [
        r"\d{4}[-/.]\d\d?[-/.]\d\d?",
        r"\d\d?[-/.]\d\d?[-/.]\d{4}",
        r"\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d",  # Not 1.2.10, which is a version.
        rf"\d\d?(?:\.|{_ORDINAL})?[- ]{_MONTH},?[- ](?:\d{{4}}|\d\d)",
        rf"{_MONTH} \d\d?{_ORDINAL}?,? \d{{4}}",
    ]
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?(?: ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?"

_FOREIGN = r"\d\d?\.? (?:de )?\pL{3,11}\.? (?:de )?\d{4}|\d{4}[年년] ?\d\d?[月월] ?\d\d?[日일]"

DATE = rf"{_WEEKDAY}(?:{_DAY}|{_FOREIGN})(?:(?:T|,? +){_TIME}(?: [A-Z]{{3,4}})?)?"
"""The look of a date, even of one that is not read: in another language, or a zone such as CST."""

_CLEAR = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y", "%B %d %Y")
_ORDERS = {"day-first": ("%d %m %Y", "%d %m %y"), "month-first": ("%m %d %Y", "%m %d %y")}


def date_readings(text: Text, order: str | None) -> list[NDArray[np.float64]]:
    """Read the cells in each order of day and month, or the chosen one. A non-date becomes NaN."""
    with suppress(pa.ArrowInvalid):  # Arrow reads 2024-01-31 alone, and far faster.
        return [np.array(text.cast(pa.date32()).cast(pa.int32()), np.float64)]
    pattern = rf"^{_WEEKDAY}(?P<day>{_DAY}|\d{{8}})(?:T|,? +)?(?P<time>{_TIME}|)$"
    day, time = pc.extract_regex(text, pattern).flatten()
    day = pc.replace_substring_regex(day, rf"(?:(\d){_ORDINAL})?[-/., ]+", r"\1 ")
    time = _days(pc.binary_join_element_wise("1970-01-01", time, " "), ("ISO8601", "mixed"))
    return [_days(day, _CLEAR + _ORDERS[name]) + time for name in ([order] if order else _ORDERS)]


def days_since_1970(moments: pd.Series) -> NDArray[np.float64]:
    """Count in UTC, which is also what a time with no zone is taken to be."""
    elapsed = pd.to_datetime(moments, utc=True) - pd.Timestamp("1970-01-01", tz="UTC")
    return np.array(elapsed / pd.Timedelta(days=1), np.float64)


def _days(text: Text, formats: tuple[str, ...]) -> NDArray[np.float64]:
    encoded = text.dictionary_encode(null_encoding="encode")
    words = encoded.dictionary.to_pandas()
    days = np.full(len(words), np.nan)
    for form in formats:
        if (unread := np.isnan(days) & words.notna().to_numpy()).any():
            moments = pd.to_datetime(words[unread], format=form, errors="coerce", utc=True)
            days[unread] = days_since_1970(moments)
    return days[np.asarray(encoded.indices, np.int64)]
