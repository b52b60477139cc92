"""Facts as Prolog and Datalog write them: `father(Marco, Sophia).`"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ruleweave.io.formats.lines import Lines
from ruleweave.io.table import Table
from ruleweave.io.text import Text, as_text, matches
from ruleweave_kg.facts.headers import PARTS

_QUOTED = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.|'')*'|`[^`\n]*`"""
_RELATION = rf"{_QUOTED}|[^\s,;|()]+"
_ATOM = rf"(?:{_RELATION}) *\((?:{_QUOTED}|[^()]|\([^()]*\))*\)"
_LINE = rf"(?:{_ATOM}\s*\.\s*)*{_ATOM}\s*\.?\s*(?:[%#].*)?|(?:[^\t%#]*\)|\w*)\s*:-.*"

# The patterns below are possessive, so that a line which is no fact fails at once.
_COMMENT = r"[%#].*+|/\*(?s:.*?)\*/"
_TERM = rf"(?>(?:{_QUOTED})(?=\s*+[,)])|(?:[^,;\t()\n]++|\([^,()\n]*+\))+)"
_FACT = rf"""(?![-~!¬?:]|\\\+)(?P<relation>(?>{_RELATION}))[ ]*+
    \(\s*+(?P<head>{_TERM})\s*+(?:,\s*+(?P<tail>{_TERM})\s*+)?\)(?!\s*+:-)(?:\s*+\.|(?=\s|\Z))"""
_HEAD = rf"\w*+|(?>{_RELATION})[ ]*+\((?>(?:[\w\s,]+|{_QUOTED}|[^()]|\([^()]*+\))*)\)"
_STOP = r"\.(?=\s|%|\Z)"
# A clause of one line needs no full stop.
_BODY = rf"""(?:(?!{_STOP})(?>{_QUOTED}|[^\n%#]))*?\)(?=[ \t]*+(?:[%#].*+)?(?:\n(?![-,;.)])|\Z))
    |(?>(?:(?!{_STOP})(?>[\w\s,()]+|{_QUOTED}|{_COMMENT}|(?s:.)))*){_STOP}"""
_STATEMENT = re.compile(
    rf"\s*+(?:{_COMMENT}|{_FACT}|(?:{_HEAD})\s*+[:?]-(?:{_BODY})|(?P<other>\S))", re.VERBOSE
)


def has_atoms(lines: Lines) -> bool:
    return bool(matches(lines.text[:1000], _LINE).mean() > 0.3)


def atom_columns(lines: Lines) -> tuple[Table, list[int]]:
    """Read the facts, and pass over rules and directives. A capital makes no variable here.

    Also returns the rows of the facts of one argument, which stands as both head and tail.
    """
    lines.refuse(matches(lines.text, r"[^('\"`]*::.*"), "has a probability. Give plain facts.")
    ends = np.cumsum(np.asarray(pc.utf8_length(lines.text)) + 1)
    places, cells, unary = list[int](), list[str](), list[int]()
    for found in _STATEMENT.finditer("\n".join(lines.text.to_pylist())):
        if found["other"]:
            problem = "is not a fact of 1 or 2 fields, as likes(ann, bob) is. Mend it."
            lines.refuse(ends > found.start("other"), problem)
        if found["head"]:
            if not found["tail"]:
                unary.append(len(places))
            places.append(found.start("head"))
            cells += found["head"], found["relation"], found["tail"] or found["head"]
    columns = {
        part: _unquoted(pa.array(cells[at::3], pa.string())) for at, part in enumerate(PARTS)
    }
    numbers = lines.numbers[np.searchsorted(ends, places, "right")]
    return Table(lines.origin, columns, numbers), unary


def _unquoted(cells: Text) -> Text:
    text = as_text(cells)
    inner = pc.utf8_slice_codeunits(text, 1, -1)
    inner = pc.if_else(matches(text, "'.*"), pc.replace_substring(inner, "''", "'"), inner)
    inner = pc.if_else(
        matches(text, "`.*"), inner, pc.replace_substring_regex(inner, r"\\(.)", r"\1")
    )
    return pc.if_else(matches(text, _QUOTED), inner, text)
