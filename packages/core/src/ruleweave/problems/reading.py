"""Finding the instances in a file, an archive or data in memory."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ruleweave.errors import UserError, listing, suggest
from ruleweave.io.problems.contents import Content, read_content
from ruleweave.problems.kinds import Kind, kind_of
from ruleweave.problems.solver import Problem

Member = str | int | None

_ONE_LINE = {"sudoku": r"[\d.\s|,_]{16,}|[\w.]{81,}", "rules": r".*\S\.\s*|.*(->|:-|[&|]).*"}


def read(problem: str, source: Any, member: Member = None) -> Problem:
    """Read one instance. An instance is returned as it is.

    Args:
        problem: Its kind, such as `sat`.
        source: A path, a file's text, or data in memory.
        member: Of many, the name of a file in an archive, or a puzzle's number from 1.
    """
    (_, reader), *others = (found := instances(problem, source, member)).items()
    if others:
        raise UserError(
            f"there are {len(found):,} instances: {listing(found, 3)}. Name one as the `member`, "
            "or take each in turn with `solve_all` or `read_all`."
        )
    return reader()


def read_all(problem: str, source: Any) -> Iterator[tuple[str, Problem]]:
    """Yield the name and the instance of each file of an archive, or puzzle of a list."""
    return ((name, reader()) for name, reader in instances(problem, source).items())


def instances(problem: str, source: Any, member: Member = None) -> dict[str, Callable[[], Problem]]:
    """Return what reads each instance, or the named one. A lone instance's name is empty.

    Each reader is a source in its turn.
    """
    kind = kind_of(problem)
    if getattr(source, "kind", None) == problem and hasattr(source, "verify"):
        return _chosen({"": partial(lambda: source)}, member)
    if isinstance(source, partial):
        return {"": source}
    reader = resolve_name(f"ruleweave.io.problems.{kind.read}")
    if not isinstance(source, str | os.PathLike):
        return _chosen({"": partial(reader, source)}, member)
    files = _files(_content(problem, source), kind)
    if kind.split is None:
        readers = {name: partial(_read_file, reader, each) for name, each in files.items()}
        return _chosen(readers, member)
    readers, split = {}, resolve_name(f"ruleweave.io.problems.{kind.split}")
    for name, content in files.items():
        for number, piece in enumerate(pieces := split(content.unpacked()), 1):
            label = f"{name}/{number}".lstrip("/") if len(pieces) > 1 else name
            readers[label] = partial(reader, piece)
    return _chosen(readers, member)


def _content(problem: str, source: str | os.PathLike[str]) -> Content:
    """A string is a path, unless it could only be what a file would hold."""
    if isinstance(source, str) and not os.path.exists(source):  # noqa: PTH110  Text is too long.
        pattern = _ONE_LINE.get(problem)
        if "\n" in source or (pattern and re.fullmatch(pattern, source)):
            return Content(f"<{problem}>", source.encode(errors="replace"))
    return read_content(Path(source).expanduser())


def _files(content: Content, kind: Kind) -> dict[str, Content]:
    if (files := content.members()) is None:
        return {"": content}
    if not files:
        content.refuse("the archive has no files. Check it.")
    return {name: each for name, each in files.items() if each.suffix in kind.suffixes} or files


def _read_file(reader: Callable[[Content], Problem], content: Content) -> Problem:
    """Name the file even where the problem's own type, which knows no file, finds the fault."""
    try:
        return reader(content.unpacked())
    except UserError as error:
        if str(error).startswith(content.origin):
            raise
        content.refuse(str(error))


def _chosen(found: dict[str, Any], member: Member) -> dict[str, Callable[[], Problem]]:
    """Keep the member of this name, for which folders and suffixes may be left out."""
    if member is None:
        return found
    if [*found] == [""]:
        if str(member) == "1":
            return found
        raise UserError(f"there is one instance, and no member {str(member)!r}. Name none.")
    like = re.compile(rf"(.*/)?{re.escape(str(member))}(\.\w+)*")
    names = [str(member)] if str(member) in found else [*filter(like.fullmatch, found)]
    if len(names) != 1:
        hint = f" Choose from {listing(names)}." if names else suggest(str(member), found)
        raise UserError(f"no one member {str(member)!r} among the {len(found):,}.{hint}")
    return {names[0]: found[names[0]]}
