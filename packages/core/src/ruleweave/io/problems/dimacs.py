"""The line of a DIMACS file that declares its format and sizes, such as `p cnf 3 2`."""

import re
from dataclasses import dataclass
from typing import NoReturn

from ruleweave.errors import counted
from ruleweave.io.problems.contents import Content
from ruleweave.io.problems.tokens import UNUSED, without_comments

_HEADER = re.compile(rb"\s*+(p[ \t]+([a-z]+)\b(.*))")
_MARKS = b"c#%`"
_TITLE = re.compile(rb"\s*+(?>(?:[a-z]{2}.*\s*+){1,20})(?=p[ \t]+[a-z]+[ \t]+\d+[ \t]+\d)")
_SATLIB_END = re.compile(rb"%(?<!\S.)\s*+0[ \t]*(\n|\Z)")


@dataclass(frozen=True)
class Header:
    """What a file declares. It is compared with the body before it sizes anything."""

    content: Content
    line: int
    format: str
    sizes: list[int]

    def refuse(self, problem: str) -> NoReturn:
        self.content.refuse(problem, self.line)

    def disagree(self, declared: str, found: int) -> NoReturn:
        self.refuse(
            f"the header declares {declared}, but the file has {found:,}. "
            "Mend the header, or fetch the file again."
        )

    def size(self, mentions: int, noun: str, plural: str = "") -> int:
        """Return the number of variables or vertices, if the body could bear it out."""
        if self.sizes[0] > mentions + UNUSED:
            self.refuse(
                f"the header declares {counted(self.sizes[0], noun, plural)}, of which over "
                f"{UNUSED:,} are never used, which is the limit. Mend the header."
            )
        return self.sizes[0]


def dimacs_text(content: Content) -> bytes:
    """Return the text in lower case, with a title, comments and SATLIB's closing lines blanked."""
    text = content.text().lower()
    if end := _SATLIB_END.search(text):
        text, rest = text[: end.start()], text[end.end() :]
        if without_comments(rest, _MARKS).strip():
            problem = "'%' and '0' close a formula, but more follows. Delete either."
            content.refuse(problem, text.count(b"\n") + 1)
    text = without_comments(text, _MARKS)
    if title := _TITLE.match(text):
        return b"\n" * title[0].count(b"\n") + text[title.end() :]
    return text


def split_header(content: Content, text: bytes) -> tuple[Header | None, bytes]:
    """Take the header off a text that has no comments, and leave its line blank."""
    if not (found := _HEADER.match(text)):
        return None, text
    breaks, form, words = text.count(b"\n", 0, found.start(1)), found[2], found[3].split()
    sound = 2 <= len(words) <= 2 + (form == b"wcnf")
    if not (sound and all(each.isdigit() and len(each) < 40 for each in words)):
        content.refuse("a header is like 'p cnf 3 2' or 'p edge 3 2'. Mend it.", breaks + 1)
    header = Header(content, breaks + 1, form[:20].decode(), [*map(int, words)])
    body = b"\n" * breaks + text[found.end() :]
    if (again := body.find(b"\np ")) >= 0:
        line = body.count(b"\n", 0, again) + 2
        content.refuse("a second header. Give each instance its own file.", line)
    return header, body
