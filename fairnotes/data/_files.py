"""Open a file of any supported kind. Its content decides the kind, where it can."""

import bz2
import gzip
import lzma
import struct
import tempfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import chardet
import pandas as pd

from .._base.words import listing, suggest
from . import _formats, _limits
from ._delimited import read_delimited
from ._encodings import codec_name
from ._labelled import read_labelled
from ._notes import Note
from ._sheet_layout import is_xls
from ._workbook import read_workbook

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    "application/gzip": gzip.open,
    "application/x-bzip2": bz2.open,
    "application/x-xz": lzma.open,
}
_ZIPS = ("application/zip", "application/vnd.openxmlformats", "application/vnd.oasis")
_DAMAGED = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, struct.error, RuntimeError)
_START_BYTES = 4096  # which tell a file's kind
_MOST_LAYERS = 2  # of archives within archives

# Large enough to unpack quickly, and small enough to stop soon after the limit.
_BLOCK_BYTES = 2**22
# Longer than any format's, and short enough for a file's name on any system.
_LONGEST_SUFFIX = 12


@dataclass(frozen=True)
class _Request:
    """What holds for the user's file, and for whatever is unpacked from it."""

    size: int
    sheet: str | int | None
    wanted: Sequence[str]
    encoding: str | None


def read_file(
    path: Path,
    sheet: str | int | None,
    wanted: Sequence[str],
    notes: list[Note],
    encoding: str | None = None,
) -> tuple[pd.DataFrame, str]:
    """Return the file's table as it stands, and its separator if it has one.

    The index numbers the rows as their owner sees them: by the row of the sheet, by the line on
    which a delimited row ends, and else from 1. ``attrs["hidden_rows"]``, if it is there, lists
    the numbers of the rows that a sheet hides.
    """
    if encoding is not None:
        codec_name(encoding)  # refuses a wrong name, whether or not this file needs one
    if path.is_dir() and not any(path.rglob("*.parquet")):
        raise ValueError(
            f"{str(path)!r} is a folder, with no Parquet files. Name a table in it."
        )
    if not path.exists():
        near = suggest(path.name, [other.name for other in path.parent.glob("*.*")])
        raise ValueError(f"There is no file {str(path)!r}.{near}")
    try:
        if path.is_dir():
            return _numbered(_formats.parquet(path, None, notes)), ""
        size = path.stat().st_size
        _limits.check_bytes(size)
        return _read(path, _Request(size, sheet, wanted, encoding), notes)
    except (*_DAMAGED, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ValueError(f"{path.name} cannot be read: {cause}.") from None
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None


def _read(
    path: Path, request: _Request, notes: list[Note], layers: int = 0
) -> tuple[pd.DataFrame, str]:
    """Return what `read_file` does, for a file that came out of so many `layers` of archives."""
    with path.open("rb") as file:
        start = file.read(_START_BYTES)
    media_type = _media_type(start)
    is_zip = media_type.startswith(_ZIPS)
    if is_xls(path) or (is_zip and _is_workbook(path, request.size)):
        return read_workbook(path, request.size, request.sheet, request.wanted, notes), ""
    if is_zip or media_type in _DECOMPRESSORS:
        if layers == _MOST_LAYERS:
            raise ValueError("It holds archives within archives. Unpack the table.")
        with tempfile.TemporaryDirectory() as scratch:
            inner = _unpack(path, media_type, request.size, Path(scratch))
            return _read(inner, request, notes, layers + 1)
    if request.sheet is not None:
        raise ValueError("A sheet was named, but this is not a workbook.")
    kind = _formats.kind_of(start, media_type, path.suffix.lower())
    if kind == "delimited":
        return read_delimited(path.read_bytes(), request.wanted, notes, request.encoding)
    if kind == "parquet":
        table = _formats.parquet(path, request.size, notes)
    elif kind == "arff":
        table = _formats.read_arff(path, notes, request.encoding)
    elif kind == "json":
        table = _formats.read_json(path, notes, request.encoding)
    else:
        table = read_labelled(kind, path, request.size, request.wanted, notes, request.encoding)
    return _numbered(table), ""


def _media_type(start: bytes) -> str:
    """Return the type of a binary file that starts like this, such as "application/gzip"."""
    # chardet must be offered an encoding. If that fits, it loads 23 MB to guess the language too.
    found = chardet.detect(
        start, include_encodings=["utf-32"], no_match_encoding=None, empty_input_encoding=None
    )
    return found["mime_type"] or ""


def _numbered(table: pd.DataFrame) -> pd.DataFrame:
    table.index = pd.RangeIndex(1, len(table) + 1)
    return table


def _is_workbook(path: Path, size: int) -> bool:
    """Return whether a zip file is a workbook. Either kind is refused if it holds too much."""
    with ZipFile(path) as archive:
        _limits.check_bytes(sum(member.file_size for member in archive.infolist()), size)
        if not {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
            return False
        if archive.testzip():  # also finds a member that is larger than it claims
            raise BadZipFile("the workbook is damaged")
    return True


def _unpack(path: Path, media_type: str, size: int, folder: Path) -> Path:
    """Write out the one file in an archive, and return its path. Stop once past the limit."""
    if media_type in _DECOMPRESSORS:
        name = path.stem
        stream = _DECOMPRESSORS[media_type](path, "rb")
    else:
        name, stream = _only_member(path)
    inner = folder / f"table{Path(name).suffix[:_LONGEST_SUFFIX]}"
    with stream, inner.open("wb") as file:
        while True:
            block = stream.read(_BLOCK_BYTES)
            if not block:
                break
            _limits.check_bytes(file.tell() + len(block), size)
            file.write(block)
    return inner


def _only_member(path: Path) -> tuple[str, IO[bytes]]:
    """Return the name of the one file in a zip file, and that file, opened."""
    with ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        names = [name for name in names if not Path(name).name.startswith(".")]
        if not names:
            raise ValueError("It is an archive with no table in it.")
        if len(names) > 1:
            raise ValueError(
                f"It holds {len(names)} files ({listing(names)}). Unpack the table."
            )
        return names[0], archive.open(names[0])
