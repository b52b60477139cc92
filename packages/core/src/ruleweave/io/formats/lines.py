"""Finding and opening the files of a format, gzipped or not."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedIOBase, TextIOWrapper
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ruleweave.errors import UserError, listing
from ruleweave.files import opening
from ruleweave.io.text import PADDING, Text, matches


@dataclass(frozen=True, eq=False)
class Lines:
    """The lines of a file that hold data, trimmed, each with its number."""

    origin: str
    text: Text
    numbers: NDArray[np.int64]

    @classmethod
    def of(cls, content: str, origin: str) -> Self:
        """Leave out comments, and the empty rows of a text editor or a spreadsheet."""
        lines = pc.split_pattern(pa.array([content], pa.large_string()), "\n").flatten()
        lines = pc.utf8_trim(lines, PADDING + "\x1a")
        kept = ~matches(lines, r'[#%].*|[\s,;|"]*')
        return cls(origin, lines.filter(kept), np.flatnonzero(kept) + 1)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: slice) -> Self:
        return type(self)(self.origin, self.text[rows], self.numbers[rows])

    def where(self, row: int) -> str:
        return f"{self.origin}:{self.numbers[row]}"

    def refuse(self, wrong: NDArray[np.bool_], problem: str) -> None:
        """Name and quote the first line that is wrong, if any is."""
        if wrong.any():
            row = int(wrong.argmax())
            line = self.text[row].as_py()
            raise UserError(f"{self.where(row)}: {line[:40] + '…' * (len(line) > 40)!r} {problem}")


def read_lines(path: Path) -> Lines:
    return Lines.of(read_content(path), str(path))


def read_content(path: Path) -> str:
    with unpacked(path) as file, TextIOWrapper(file, encoding="utf-8-sig") as text:  # type: ignore[type-var]
        return text.read()


@contextmanager
def unpacked(path: Path) -> Iterator[BufferedIOBase]:
    with (
        opening(path),
        gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file,
    ):
        yield file


def find_files(path: Path, endings: tuple[str, ...]) -> dict[str, Path]:
    """Return a data set's files by what follows its name, given its folder or one of `endings`."""
    with opening(path):
        path.stat()
        folder = path if path.is_dir() else path.parent
        files = {file.name.removesuffix(".gz"): file for file in sorted(folder.iterdir())[::-1]}
    chosen = files if path.is_dir() else [path.name.removesuffix(".gz")]
    names = {
        name.removesuffix(ending)
        for name in chosen
        for ending in endings
        if name.endswith(ending) and not name.startswith(".")
    }
    if len(names) != 1:
        found = f"has several data sets ({listing(sorted(names))})" if names else "is no data set"
        raise UserError(f"{path}: this {found}. Give the file NAME{endings[0]}, or its folder.")
    name = names.pop()
    needed = {ending: folder / (name + ending) for ending in endings}
    return needed | {key[len(name) :]: file for key, file in files.items() if key.startswith(name)}
