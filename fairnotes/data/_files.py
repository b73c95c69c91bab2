"""Open a file of any supported kind. Its content decides the kind, and not its name."""

import bz2
import gzip
import lzma
import struct
import warnings
import zipfile
import zlib
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd

from .._core.words import listing, suggest
from . import _limits
from ._delimited import read_delimited
from ._workbook import read_workbook

_PACKED: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DAMAGED = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    struct.error,
    RuntimeError,
)


def read_file(
    path: Path, sheet: str | int | None, wanted: Sequence[str], notes: list[str]
) -> tuple[pd.DataFrame, str]:
    """The file's table as it stands, and its separator if it has one."""
    if not path.is_file():
        near = suggest(path.name, [other.name for other in path.parent.glob("*.*")])
        raise ValueError(f"There is no file {str(path)!r}.{near}")
    try:
        _limits.check_bytes(path.stat().st_size)
        return _read(path, sheet, wanted, notes)
    except (*_DAMAGED, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ValueError(f"{path.name} cannot be read: {cause}.") from None
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None


def _read(
    path: Path, sheet: str | int | None, wanted: Sequence[str], notes: list[str]
) -> tuple[pd.DataFrame, str]:
    with path.open("rb") as file:
        start = file.read(16)
    zipped = start.startswith(b"PK\x03\x04")
    if start.startswith(b"\xd0\xcf\x11\xe0") or (zipped and _is_workbook(path)):
        return read_workbook(path, sheet, wanted, notes), ""
    if sheet is not None:
        raise ValueError("A sheet was named, but this is not a workbook.")
    if start.startswith(b"PAR1") and path.suffix.lower() not in (".csv", ".tsv", ".txt"):
        return _parquet(path), ""
    if start.startswith(b"<stata_dta>") or path.suffix.lower() == ".dta":
        return _stata(path), ""
    if zipped:
        return read_delimited(_only_member(path), wanted, notes)
    opener = next((opener for mark, opener in _PACKED.items() if start.startswith(mark)), open)
    with opener(path, "rb") as stream:
        _limits.check_bytes(_unpacked_size(stream))
        stream.seek(0)
        return read_delimited(stream.read(), wanted, notes)


def _unpacked_size(stream: Any) -> int:
    """Count the bytes without keeping them, and stop once past the limit."""
    size = 0
    while size <= _limits.MOST_BYTES and (block := stream.read(2**22)):
        size += len(block)
    return size


def _is_workbook(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        _limits.check_bytes(sum(member.file_size for member in archive.infolist()))
        if not {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
            return False
        if archive.testzip():  # also finds a member that is larger than it claims
            raise zipfile.BadZipFile("the workbook is damaged")
    return True


def _only_member(path: Path) -> bytes:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        names = [name for name in names if not Path(name).name.startswith(".")]
        if len(names) != 1:
            raise ValueError(
                f"It holds {len(names)} files ({listing(names)}). Unpack the table."
            )
        with archive.open(names[0]) as member:
            return member.read(archive.getinfo(names[0]).file_size)


def _parquet(path: Path) -> pd.DataFrame:
    if not find_spec("pyarrow"):
        raise ValueError("Parquet needs pyarrow. Install it with `pip install pyarrow`.")
    from pyarrow.parquet import read_metadata

    about = read_metadata(path)
    _limits.check_shape(about.num_rows, about.num_columns)
    _limits.check_bytes(
        sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
    )
    return pd.read_parquet(path)


def _stata(path: Path) -> pd.DataFrame:
    with warnings.catch_warnings(
        action="ignore"
    ):  # about its encoding, which pandas then mends
        return pd.read_stata(path, order_categoricals=False)
