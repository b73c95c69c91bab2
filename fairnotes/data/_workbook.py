"""Excel and OpenDocument workbooks."""

import io
import pickle
import re
import subprocess
import sys
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pandas as pd

from .._base.words import listing, suggest
from . import _limits
from ._header import below_header, header_row, names_found
from ._notes import Note, Redactable, note

_Rows = list[list[Any]]
# A tiny workbook can name a cell so far out, or repeat a text so long, that the reader dies making
# room. So it reads in a process of its own, with a cap on its memory where the system has one.
# It passes on each sheet as it goes, so that the death of one loses no other.
_READ = """
import pickle, sys
path, room, *names = sys.argv[1:]
if sys.platform == "linux":
    import resource
    cap, most = min(6 * 2**30, 2**29 + 3 * int(room)), resource.getrlimit(resource.RLIMIT_AS)[1]
    resource.setrlimit(resource.RLIMIT_AS, (most if 0 < most < cap else cap, most))
from python_calamine import CalamineWorkbook

def cells(sheet):
    if sheet.height * sheet.width > int(room) // 4:
        return "cells"
    rows, length = [], 0
    for row in sheet.iter_rows() if sheet.height else []:
        rows.append([c if type(c) in (float, int, str) else str(c) for c in row])
        length += sum([len(c) for c in row if type(c) is str])
        if length > int(room):
            return "text"
    return rows

with open(path, "rb") as file:
    book = CalamineWorkbook.from_filelike(file)
pickle.dump(book.sheet_names, sys.stdout.buffer)
for name in names:
    sys.stdout.buffer.flush()
    pickle.dump(cells(book.get_sheet_by_name(book.sheet_names[int(name)])), sys.stdout.buffer)
"""
_TOO_MUCH = {
    "cells": "spans more cells than the limit allows for a file of this size. Delete any stray "
    "cells far from the table",
    "text": "holds more text than the limit allows for a file of this size. Remove its very long "
    "cells",
}


def _load(path: Path, size: int, places: Sequence[int]) -> tuple[list[str], list[_Rows | str]]:
    """The names of all sheets; and the rows of some, or for each what it has too much of."""
    command = [sys.executable, "-P", "-c", _READ, str(path), str(_limits.room_for(size))]
    done = subprocess.run([*command, *map(str, places)], capture_output=True)
    stream, parts = io.BytesIO(done.stdout), []
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            parts.append(pickle.load(stream))
    errors = done.stderr.decode(errors="replace").strip()
    if done.returncode:
        asked = re.search(r"allocation of (\d+) bytes", errors)
        if not (done.returncode < 0 or "emory" in errors or "limit" in errors):
            cause = (errors.splitlines() or [""])[-1]
            raise ValueError(
                f"It cannot be read as a workbook. It may be damaged or locked ({cause})."
            )
        parts.append(
            "cells" if "limit" in errors or (asked and int(asked[1]) > 2**28) else "text"
        )
        if len(parts) == 1:  # xls and ods are read whole
            raise ValueError(f"A sheet {_TOO_MUCH[parts[0]]}, or save the table as CSV.")
        if rest := places[len(parts) - 1 :]:
            parts += _load(path, size, rest)[1]
    return parts[0], parts[1:]


def _named(names: list[str], sheet: str | int) -> int:
    if isinstance(sheet, int) and 0 <= sheet < len(names):
        return sheet
    for place, name in enumerate(names):
        if name.strip().casefold() == str(sheet).strip().casefold():
            return place
    raise ValueError(
        f"It has no sheet {sheet!r}.{suggest(sheet, names)} Its sheets are {listing(names)}."
    )


def _choose(sheets: dict[str, _Rows | str], wanted: Sequence[str]) -> str:
    """The sheet with the most wanted columns. If it lacks some, an unread one may have them."""
    found = {
        name: max(names_found(row, wanted) for row in rows[:200])
        for name, rows in sheets.items()
        if rows and not isinstance(rows, str)
    }
    unread = [name for name, rows in sheets.items() if isinstance(rows, str)]
    if unread and max(found.values(), default=0) < 2:
        return unread[0]
    best = [name for name in found if found[name] == max(found.values())]
    if not best:
        raise ValueError("It holds no table.")
    if len(best) > 1:
        raise ValueError(
            f"The table could be on any of the sheets {listing(best)}. "
            f"Name one, as in --sheet {best[0]!r}."
        )
    return best[0]


def _error_cells(path: Path, place: int) -> int:
    """The cells of an xlsx sheet that hold an error. The reader takes them for empty ones."""
    with suppress(zipfile.BadZipFile, LookupError), zipfile.ZipFile(path) as archive:
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        sheet = book.findall(".//{*}sheet")[place]
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        ids = [value for key, value in sheet.items() if key.endswith("}id")]
        part = [link.attrib["Target"] for link in links if link.get("Id") in ids][0]
        return archive.read(part[1:] if part[0] == "/" else f"xl/{part}").count(b' t="e"')
    return 0


def read_workbook(
    path: Path, size: int, sheet: str | int | None, wanted: Sequence[str], notes: list[Note]
) -> pd.DataFrame:
    """The cells of one sheet: numbers as numbers, and everything else as text."""
    names = _load(path, size, [])[0]
    places = range(len(names)) if sheet is None else [_named(names, sheet)]
    sheets = dict(zip([names[i] for i in places], _load(path, size, places)[1], strict=True))
    name = _choose(sheets, wanted)
    if isinstance(rows := sheets[name], str):
        raise ValueError(f"The sheet “{name}” {_TOO_MUCH[rows]}, or save the table as CSV.")
    if len(names) > 1:
        text = "Read the sheet “{sheet}”, of {n} sheets."
        notes.append(note("sheet_chosen", text, sheet=name, n=len(names)))
    if errors := _error_cells(path, names.index(name)):
        text = "Read errors such as “#DIV/0!” as missing, in {n} of the sheet."
        notes.append(note("errors_as_missing", text, n=Redactable.count(errors, "cell")))
    at = header_row(rows[:200], wanted)
    _limits.check_shape(len(rows) - at - 1, len(rows[at]))
    header = [f"{cell:.15g}" if isinstance(cell, float) else cell for cell in rows[at]]
    body = pd.DataFrame(rows[at + 1 :], columns=range(len(header)), dtype=object)
    return below_header(header, body, sum(any(row) for row in rows[:at]), wanted, notes)
