"""Dates in the one form that cannot be read in two ways: year first, as in ISO 8601."""

import tensorflow as tf

from ruleweave_keras.exporting.feed import checked
from ruleweave_keras.tensors import Tensor

_DATE = (
    r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)"
    r"(?:[T ](\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?(?:Z|UTC|([-+])(\d\d)(?::?(\d\d))?)?)?$"
)
_MARCH_OF_YEAR_0 = -719_468


def days_since_1970(text: Tensor, problem: str) -> Tensor:
    """Count in UTC. Text that is no date fails the request with `problem`."""
    text = checked(text, tf.strings.regex_full_match(text, _DATE), problem)
    # A leading 0 makes a number of a part that is absent.
    spaced = tf.strings.regex_replace(text, _DATE, r"\1 \2 \3 0\4 0\5 0\6 \70\8 \70\9")
    parts = tf.strings.to_number(tf.raw_ops.StringSplitV2(input=spaced, sep=" ").values, tf.float64)
    year, month, day, hour, minute, second, *zone = tf.unstack(tf.reshape(parts, (-1, 8)), axis=1)
    start, end = _first_day(12 * year + month), _first_day(12 * year + month + 1)
    in_calendar = (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start)
    seconds = 3600 * (hour - zone[0]) + 60 * (minute - zone[1]) + second
    fine = in_calendar & (hour < 24) & (minute < 60) & (second < 60)
    return checked(start + day - 1 + seconds / 86_400, fine, problem)


def _first_day(months: Tensor) -> Tensor:
    """Years are counted from March, so that a leap day comes last."""
    year, month = (months - 3) // 12, (months - 3) % 12
    leaps = year // 4 - year // 100 + year // 400
    return _MARCH_OF_YEAR_0 + 365 * year + leaps + (153 * month + 2) // 5
