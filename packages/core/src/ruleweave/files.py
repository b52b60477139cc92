"""Opening users' files, with a message for each way in which that fails."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any

from ruleweave.errors import UserError, suggest

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
_ARCHIVES = (".tar", ".tgz", ".7z", ".rar", ".zst", ".lz4")


@contextmanager
def opening(path: Path) -> Iterator[None]:
    """Word the ways in which a file cannot be read."""
    try:
        yield
    except FileNotFoundError:
        beside = sorted(file.name for file in path.parent.glob("*"))
        raise UserError(f"{path}: no such file.{suggest(path.name, beside)}") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or error
        raise UserError(f"{path}: cannot read the file ({reason}). Check it.") from None
    except UnicodeDecodeError:
        raise UserError(
            f"{path}: the file is not UTF-8 text. Save it as UTF-8 (in Excel, 'CSV UTF-8')."
        ) from None


def read_text(path: Path) -> str:
    with opening(path):
        return path.read_text(encoding="utf-8-sig")


@contextmanager
def _unzip(path: Path, _mode: str) -> Iterator[IO[bytes]]:
    """Open the one file of an archive. A Mac puts hidden ones beside it."""
    try:
        with zipfile.ZipFile(path) as archive:
            files = [each.filename for each in archive.infolist() if not each.is_dir()]
            files = [name for name in files if not Path(name).name.startswith(".")]
            if len(files) != 1:
                raise UserError(f"{path}: the archive has {len(files)} files, not one. Unpack it.")
            _refuse_unreadable(files[0], path)
            with archive.open(files[0]) as file:
                yield file
    except (zipfile.BadZipFile, RuntimeError) as error:  # The second is for a password.
        raise UserError(f"{path}: cannot read the archive ({error}). Unpack it.") from None


_UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": _unzip}


def plain_name(path: Path) -> str:
    """Return the name that a file would have if it were not compressed."""
    return path.stem if path.suffix.lower() in _UNPACKERS else path.name


def _refuse_unreadable(name: str, path: Path) -> None:
    if name.lower().endswith(_WORKBOOKS):
        raise UserError(f"{path}: a workbook cannot be read. Save the sheet as CSV UTF-8.")
    if name.lower().endswith(_ARCHIVES):
        raise UserError(f"{path}: this kind of archive cannot be read. Unpack it.")


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, compressed or not."""
    _refuse_unreadable(plain_name(path), path)
    unpack = _UNPACKERS.get(path.suffix.lower(), open)
    with opening(path), unpack(path, "rb") as file:
        yield file


def text_lines(path: Path) -> list[str]:
    """Read a file, compressed or not, with its line endings as they are."""
    with unpacked(path) as file, TextIOWrapper(file, encoding="utf-8-sig", newline="") as text:
        return text.readlines()
