"""Matching the names and classes that users type with those in their files."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

BOOLEANS = {"0": 0, "false": 0, "no": 0, "1": 1, "true": 1, "yes": 1}
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")


def composed(text: str) -> str:
    """Write each accented letter as one character, as an editor may save it as two."""
    return unicodedata.normalize("NFC", text)


def label_key(text: str) -> str:
    """Return what two spellings of one class share: all but case, spacing and a number's form."""
    key = " ".join(unicodedata.normalize("NFKC", text).split()).casefold()
    return number_text(float(key)) if _NUMBER.fullmatch(key) else key


@lru_cache(4096)
def name_key(text: str) -> str:
    """Return what two spellings of one column name share, as `Net Income` and `net_income` do."""
    return label_key(text.replace("_", " "))


def find_name(name: str, known: Collection[str]) -> str | None:
    """Return the known name that is `name` exactly or, failing that, the only one spelt like it."""
    if name in known:
        return name
    key = name_key(name)
    alike = [other for other in known if name_key(other) == key]
    return alike[0] if len(alike) == 1 else None


def number_text(number: float) -> str:
    """Write a number in full, with no point if it is whole."""
    return str(int(number)) if float(number).is_integer() else repr(float(number))


def is_number(label: str) -> bool:
    """Tell whether a class label is a plain number, which `007` is not."""
    return _NUMBER.fullmatch(label) is not None
