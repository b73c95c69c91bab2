"""Excel and OpenDocument workbooks."""

import pickle
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from .._core.words import listing, suggest
from . import _limits
from ._header import below_header, header_row, names_found

# A tiny workbook can name a cell so far out that the reader dies making room for the sheet.
# So it reads in a process of its own, with a cap on its memory where the system has one.
_READ = """
import pickle, sys
if sys.platform == "linux":
    import resource
    most = resource.getrlimit(resource.RLIMIT_AS)[1]
    resource.setrlimit(resource.RLIMIT_AS, (most if 0 < most < 6 * 2**30 else 6 * 2**30, most))
from python_calamine import CalamineWorkbook

def cells(sheet):
    if sheet.height * sheet.width > int(sys.argv[2]):
        raise MemoryError
    plain = (float, int, str)
    return [[c if type(c) in plain else str(c) for c in row] for row in sheet.to_python()]

with open(sys.argv[1], "rb") as file:
    book = CalamineWorkbook.from_filelike(file)
sheets = {name: cells(book.get_sheet_by_name(name)) for name in book.sheet_names}
pickle.dump(sheets, sys.stdout.buffer)
"""


def _sheets(path: Path) -> dict[str, list[list[Any]]]:
    command = [sys.executable, "-P", "-c", _READ, str(path), str(_limits.MOST_CELLS)]
    done = subprocess.run(command, capture_output=True)
    if done.returncode:
        cause = (done.stderr.decode(errors="replace").strip().splitlines() or [""])[-1]
        if done.returncode < 0 or b"emory" in done.stderr or "limit" in cause:
            raise ValueError(
                "A sheet spans more cells than the limit allows. Delete any stray cells far from "
                "the table, or save the table as CSV."
            )
        raise ValueError(
            f"It cannot be read as a workbook. It may be damaged or locked ({cause})."
        )
    sheets: dict[str, list[list[Any]]] = pickle.loads(done.stdout)
    return sheets


def _choose(
    sheets: dict[str, list[list[Any]]], sheet: str | int | None, wanted: Sequence[str]
) -> str:
    names = list(sheets)
    if isinstance(sheet, int) and 0 <= sheet < len(names):
        return names[sheet]
    if sheet is not None:
        for name in names:
            if name.strip().casefold() == str(sheet).strip().casefold():
                return name
        raise ValueError(
            f"It has no sheet {sheet!r}.{suggest(sheet, names)} Its sheets are {listing(names)}."
        )
    found = {
        name: max(names_found(row, wanted) for row in rows[:200])
        for name, rows in sheets.items()
        if rows
    }
    best = [name for name in found if found[name] == max(found.values())]
    if not best:
        raise ValueError("It holds no table.")
    if len(best) > 1:
        raise ValueError(
            f"The table could be on any of the sheets {listing(best)}. "
            f"Name one, as in --sheet {best[0]!r}."
        )
    return best[0]


def read_workbook(
    path: Path, sheet: str | int | None, wanted: Sequence[str], notes: list[str]
) -> pd.DataFrame:
    """The cells of one sheet: numbers as numbers, and everything else as text."""
    sheets = _sheets(path)
    name = _choose(sheets, sheet, wanted)
    if len(sheets) > 1:
        notes.append(f"Read the sheet “{name}”, of {len(sheets)} sheets.")
    rows = sheets[name]
    at = header_row(rows[:200], wanted)
    _limits.check_shape(len(rows) - at - 1, len(rows[at]))
    header = [f"{cell:.15g}" if isinstance(cell, float) else cell for cell in rows[at]]
    body = pd.DataFrame(rows[at + 1 :], columns=range(len(header)), dtype=object)
    return below_header(header, body, sum(any(row) for row in rows[:at]), notes)
