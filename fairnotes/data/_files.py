"""Open a file of any supported kind. Its content decides the kind, where it can."""

import bz2
import gzip
import lzma
import struct
import tempfile
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import pandas as pd

from .._base.words import listing, suggest
from . import _formats, _limits
from ._delimited import read_delimited
from ._notes import Note
from ._workbook import read_workbook

_PACKED: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DAMAGED = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, struct.error, RuntimeError)


def read_file(
    path: Path, sheet: str | int | None, wanted: Sequence[str], notes: list[Note]
) -> tuple[pd.DataFrame, str]:
    """The file's table as it stands, and its separator if it has one."""
    if path.is_dir() and not any(path.rglob("*.parquet")):
        raise ValueError(
            f"{str(path)!r} is a folder, with no Parquet files. Name a table in it."
        )
    if not path.exists():
        near = suggest(path.name, [other.name for other in path.parent.glob("*.*")])
        raise ValueError(f"There is no file {str(path)!r}.{near}")
    try:
        if path.is_dir():
            return _formats.parquet(path, None, notes), ""
        _limits.check_bytes(size := path.stat().st_size)
        return _read(path, size, sheet, wanted, notes)
    except (*_DAMAGED, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ValueError(f"{path.name} cannot be read: {cause}.") from None
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None


def _read(
    path: Path,
    size: int,
    sheet: str | int | None,
    wanted: Sequence[str],
    notes: list[Note],
    layers: int = 0,
) -> tuple[pd.DataFrame, str]:
    """`size` is that of the user's file, from which `path` may have been unpacked."""
    with path.open("rb") as file:
        start = file.read(4096)
    zipped = start.startswith(b"PK\x03\x04")
    if start.startswith(b"\xd0\xcf\x11\xe0") or (zipped and _is_workbook(path, size)):
        return read_workbook(path, size, sheet, wanted, notes), ""
    if zipped or start.startswith(tuple(_PACKED)):
        if layers == 2:
            raise ValueError("It holds archives within archives. Unpack the table.")
        with tempfile.TemporaryDirectory() as scratch:
            inner = _unpack(path, start, size, Path(scratch))
            return _read(inner, size, sheet, wanted, notes, layers + 1)
    if sheet is not None:
        raise ValueError("A sheet was named, but this is not a workbook.")
    if reader := _formats.reader_for(start, path.suffix.lower()):
        return reader(path, size, notes), ""
    return read_delimited(path.read_bytes(), wanted, notes)


def _is_workbook(path: Path, size: int) -> bool:
    with ZipFile(path) as archive:
        _limits.check_bytes(sum(member.file_size for member in archive.infolist()), size)
        if not {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
            return False
        if archive.testzip():  # also finds a member that is larger than it claims
            raise BadZipFile("the workbook is damaged")
    return True


def _unpack(path: Path, start: bytes, size: int, folder: Path) -> Path:
    """Write out the one file in an archive, and stop once past the limit."""
    opener = next((opener for mark, opener in _PACKED.items() if start.startswith(mark)), None)
    name, stream = (path.stem, opener(path, "rb")) if opener else _only_member(path)
    inner = folder / f"table{Path(name).suffix[:12]}"
    with stream, inner.open("wb") as file:
        while block := stream.read(2**22):
            _limits.check_bytes(file.tell() + len(block), size)
            file.write(block)
    return inner


def _only_member(path: Path) -> tuple[str, Any]:
    with ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        names = [name for name in names if not Path(name).name.startswith(".")]
        if len(names) != 1:
            raise ValueError(
                f"It holds {len(names)} files ({listing(names)}). Unpack the table."
            )
        return names[0], archive.open(names[0])
