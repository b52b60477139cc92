"""Keeping text as text in a spreadsheet, which would run a cell such as =A1 as a formula."""

import pyarrow.compute as pc

from ruleweave.io.text import Text, matches

# Apostrophes of the user's own count as part of the formula, so that one can always be removed.
_FORMULA = r"(?s)'*(\s*[-+=@]|[\t\r]).*"
_HARMLESS = r"'*[-+]((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)?"


def escape(text: Text) -> Text:
    """Put an apostrophe before each formula. Numbers and a lone sign need none."""
    formula = matches(text, _FORMULA) & ~matches(text, _HARMLESS)
    return pc.if_else(formula, pc.utf8_replace_slice(text, 0, 0, "'"), text)


def unescape(text: Text) -> Text:
    """Undo `escape`."""
    if not pc.any(pc.starts_with(text, "'")).as_py():
        return text
    escaped = matches(text, f"'{_FORMULA}") & ~matches(text, _HARMLESS)
    return pc.if_else(escaped, pc.utf8_slice_codeunits(text, 1), text)
