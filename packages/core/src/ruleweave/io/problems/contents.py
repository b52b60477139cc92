"""The bytes of a problem's file, which may be compressed, or an archive of many."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

from ruleweave.errors import UserError
from ruleweave.files import opening

MOST_BYTES, MOST_RATIO = 2**28, 300
"""What may be unpacked in all, and past the first `_FREELY` bytes, from each packed byte."""
_FREELY, _BLOCK = 2**25, 2**22
_PACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma, b"\x5d\0\0": lzma}
_PACKED = re.compile(r"\.(gz|bz2|xz|lzma)$", re.I)
_ASIDE = re.compile(r"(.*/)?(\.[^/]*|(readme|licen[cs]e|copying)[^/]*)|__MACOSX/.*", re.I)
_SPREADSHEETS = (".xlsx", ".ods", ".numbers")
# zipfile lets out whatever it meets in a damaged or encrypted archive.
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, RuntimeError, ValueError, IndexError)


@dataclass(frozen=True)
class Content:
    """A file's bytes, its name for messages, and its `path` if they are just as it has them."""

    origin: str
    data: bytes
    path: Path | None = None

    @property
    def suffix(self) -> str:
        return PurePosixPath(_PACKED.sub("", self.origin)).suffix.lower()

    @property
    def is_text(self) -> bool:
        """Whether it is no workbook, Parquet file or UTF-16 text, all of which hold zero bytes."""
        return b"\0" not in self.data[:200].rstrip(b"\0\x1a")

    def refuse(self, problem: str, line: int | None = None) -> NoReturn:
        raise UserError(f"{self.origin}{f':{line}' if line else ''}: {problem}")

    def text(self) -> bytes:
        """Return the bytes with plain line ends. Comments may be in any encoding like ASCII."""
        if not self.is_text:
            self.refuse("the file is not UTF-8 text. Save or export it as UTF-8 text.")
        text = self.data.removeprefix(b"\xef\xbb\xbf").rstrip(b"\0\x1a")
        return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")

    @contextmanager
    def file(self) -> Iterator[Path]:
        """Lend a plain file to a reader that needs one, and keep its name out of messages."""
        if self.path:
            yield self.path
            return
        with TemporaryDirectory() as folder:
            (path := Path(folder, f"copy{self.suffix[:10]}")).write_bytes(self.data)
            try:
                yield path
            except UserError as error:
                raise UserError(str(error).replace(str(path), self.origin)) from None

    def unpacked(self) -> "Content":
        packer = next((v for magic, v in _PACKERS.items() if self.data.startswith(magic)), None)
        if packer is None:
            # A browser may unpack a file and keep its name.
            return replace(self, path=None) if _PACKED.search(self.origin) else self
        packed, plain = BytesIO(self.data), BytesIO()
        with self._unpacking(), packer.open(packed) as file:
            while plain.write(file.read(_BLOCK)):
                self._check_growth(packed.tell(), plain.tell())
        return Content(self.origin, plain.getvalue())

    def members(self) -> dict[str, "Content"] | None:
        """Return an archive's files by name, but for hidden ones and notices."""
        with self._unpacking():
            if self.data.startswith(b"PK\x03\x04") and self.suffix not in _SPREADSHEETS:
                files = self._zipped()
            elif tarfile.is_tarfile(BytesIO(self.data[: tarfile.RECORDSIZE])):
                files = self._tarred()
            else:
                return None
        return {
            name.removeprefix("./"): Content(f"{self.origin}/{name.removeprefix('./')}", data)
            for name, data in files.items()
            if not _ASIDE.fullmatch(name)
        }

    def _zipped(self) -> dict[str, bytes]:
        with zipfile.ZipFile(BytesIO(self.data)) as archive:
            files = [each for each in archive.infolist() if not each.is_dir()]
            # Only these methods can be stopped at the size that the archive declares.
            if any(each.compress_type > zipfile.ZIP_DEFLATED for each in files):
                self.refuse("the archive is not packed in the usual way. Unpack it first.")
            self._check_growth(len(self.data), sum(each.file_size for each in files))
            return {each.filename: archive.open(each).read(each.file_size + 1) for each in files}

    def _tarred(self) -> dict[str, bytes]:
        with tarfile.open(fileobj=BytesIO(self.data), mode="r:") as archive:
            files = [each for each in archive if each.isfile()]
            self._check_growth(len(self.data), sum(each.size for each in files))
            return {e.name: file.read() for e in files if (file := archive.extractfile(e))}

    def _check_growth(self, packed: int, plain: int) -> None:
        if plain > (most := min(MOST_BYTES, _FREELY + MOST_RATIO * packed)):
            self.refuse(
                f"{packed:,} bytes of it unpack to over {most:,}, which is the limit. "
                "If you trust the file, unpack it first."
            )

    @contextmanager
    def _unpacking(self) -> Iterator[None]:
        try:
            with opening(Path(self.origin)):
                yield
        except UserError:
            raise
        except _DAMAGE as error:
            self.refuse(f"cannot unpack the file ({error}). Fetch it again.")


def read_content(path: Path) -> Content:
    with opening(path):
        return Content(str(path), path.read_bytes(), path if path.is_file() else None).unpacked()
