"""Numbers as people write them: with either decimal mark, thousands set apart, or a currency."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ruleweave.io.text import Text, matches, without

_GAP = "[ '’\u00a0\u2009\u202f]"
_CURRENCIES = "$€£¥₹"
_UNIT = r"[%$€£¥₹-]|\s[\pL°%$€£][\pL/²³]{0,3}|[kmc]?[gm]|ms|°[CF]?"
_FAILED = r"#[A-Z/0]+[!?]|-?(?i:inf|infinity)"
_DIGITS = r"(\d+,)*\d*\.?\d+|[\d.]+,\d+"

NEARLY_NUMBER = rf"[-+−(]?([$€£¥₹]\s?)?[-−]?({_DIGITS})({_UNIT})?\)?|{_FAILED}"
"""A number, perhaps with a unit or an accountant's sign, or what a failed sum leaves."""


def number_readings(text: Text, decimal: str | None, commas: bool) -> list[NDArray[np.float64]]:
    """Read the cells with each decimal mark that they may have. What is no number becomes NaN.

    Args:
        text: The cells.
        decimal: The decimal mark, if the user chose one.
        commas: Whether the file may have decimal commas, so that 1.234 may be a whole number.
    """
    marks = decimal or (".," if commas or _has(text, ",") else ".")
    return [_with_mark(text, mark) for mark in marks]


def _with_mark(text: Text, mark: str) -> NDArray[np.float64]:
    if not _has(text, "," if mark == "." else "."):
        with suppress(pa.ArrowInvalid):
            _floats(text[:100], mark)  # Arrow fails slowly, so words should fail here.
            return _floats(text, mark)
    # India groups digits in twos: 12,34,567.
    groups = r"(,\d\d)+,\d{3}|(,\d{3})+" if mark == "." else r"(\.\d{3})+"
    whole = rf"\d+|[1-9]\d{{0,2}}({groups}|({_GAP}\d{{3}})+)"
    size = rf"(({whole})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?"
    number = f"[-+−]?{size}"
    if sign := _currency(text):
        number += rf"({_GAP}?[{sign}])?|([-+−][{sign}]|[{sign}]{_GAP}?[-−]?){size}"
    text = pc.replace_substring(without(text, ~matches(text, number)), "−", "-")
    return _floats(pc.replace_substring_regex(text, rf"[^-+\deE{mark}]", ""), mark)


def _currency(text: Text) -> str | None:
    """Return the first cell's currency. Amounts in any other cannot be compared with it."""
    first = "".join(text.drop_null()[:1].to_pylist())
    return next((sign for sign in _CURRENCIES if sign in first), None)


def _floats(text: Text, mark: str) -> NDArray[np.float64]:
    pointed = text if mark == "." else pc.replace_substring(text, mark, ".")
    values = np.asarray(pointed.cast(pa.float64()))
    return np.where(np.isinf(values), np.nan, values)


def _has(text: Text, mark: str) -> bool:
    return bool(pc.any(pc.match_substring(text, mark)).as_py())
