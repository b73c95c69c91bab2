"""CSV and its relatives, in whatever encoding and with whatever separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import pandas as pd

from . import _limits
from ._encodings import decode
from ._header import TOP_ROWS, below_header, header_row, names_found
from ._notes import Note

_END = "\x1eEND\x1e"  # a last line of our own, which an unclosed quote would swallow
_SEPARATORS = "\t;|,"  # the first wins a tie, and a comma may be a decimal mark
_EXCELS_HINT = re.compile(r'\A"?sep=."?\n')
_TOP_CHARACTERS = 2_000_000  # in which the separator and the header are looked for
_LONGEST_CELL = 2**31 - 1  # the most that the csv module can be told on every system

# More rows at once are quicker to read, and take more memory before the size is checked.
_ROWS_AT_ONCE = 10_000


class _Fit(NamedTuple):
    """How well a separator splits the top of a file. The larger fits better."""

    names_found: int
    rows_of_one_width: int


def read_delimited(
    content: bytes, wanted: Sequence[str], notes: list[Note], encoding: str | None = None
) -> tuple[pd.DataFrame, str]:
    """Return every cell as text, by the line on which its row ends; and the separator."""
    text = _EXCELS_HINT.sub("\n", decode(content, notes, encoding))
    start = text[:_TOP_CHARACTERS]
    usual_limit = csv.field_size_limit(_LONGEST_CELL)
    try:
        separator = _separator(start, wanted)
        top = _top_rows(start, separator)
        at = header_row(top, wanted)
        _limits.check_shape(text.count("\n") - at - 1, len(top[at]))
        body = _as_table(_rows_below(f"{text}\n{_END}", separator, at))
    except csv.Error as error:
        raise ValueError(f"It cannot be read as CSV: {error}.") from None
    finally:
        csv.field_size_limit(usual_limit)
    if body.empty or body.iloc[-1, 0] != _END:
        raise ValueError("A quote is opened and never closed, so the last rows cannot be read.")
    n_titles = sum(_n_filled(row) > 0 for row in top[:at])
    return below_header(top[at], body.iloc[:-1], n_titles, wanted, notes), separator


def _top_rows(start: str, separator: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(start), delimiter=separator, skipinitialspace=True)
    return list(islice(reader, TOP_ROWS))


def _separator(start: str, wanted: Sequence[str]) -> str:
    """Return the separator that reveals the wanted names, and gives most rows one width.

    `csv.Sniffer` does not know the names, and takes decimal commas under a title for separators.
    """
    fits = {separator: _fit(start, separator, wanted) for separator in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    if fits[best].rows_of_one_width == 0:
        return " "
    if _fit(start, " ", wanted).names_found > fits[best].names_found:
        return " "
    return best


def _fit(start: str, separator: str, wanted: Sequence[str]) -> _Fit:
    rows = _top_rows(start, separator)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return _Fit(
        names_found=max((names_found(row, wanted) for row in rows), default=0),
        rows_of_one_width=max(widths.values(), default=0),
    )


def _n_filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _rows_below(text: str, separator: str, header_at: int) -> Iterator[tuple[int, list[str]]]:
    """Yield each row below the header, at the header's width, after the number of its line.

    A row with a cell too many or too few is refused, because its values may be shifted.
    """
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    header = next(islice(reader, header_at, None))
    width = len(header)
    last_named = max(place for place, name in enumerate(header, start=1) if name.strip())
    for row in reader:
        if len(row) != width:
            is_long = _n_filled(row[width:]) > 0
            is_short = len(row) < last_named and _n_filled(row) > 1
            if is_long or is_short:
                raise ValueError(
                    f"Line {reader.line_num} has {len(row)} cells, but the header has {width}. "
                    "Look there for a missing cell, or for a separator or quote inside a value."
                )
            padded = row + [""] * width
            yield reader.line_num, padded[:width]
        else:
            yield reader.line_num, row


def _as_table(numbered_rows: Iterator[tuple[int, list[str]]]) -> pd.DataFrame:
    """Return the rows as a table, with their numbers as its index."""
    chunks = []
    while True:
        rows = dict(islice(numbered_rows, _ROWS_AT_ONCE))
        if not rows:
            break
        chunk = pd.DataFrame(list(rows.values()), index=list(rows), dtype=object)
        chunks.append(chunk.apply(_share_strings))
    return pd.concat(chunks) if chunks else pd.DataFrame()


def _share_strings(column: pd.Series) -> pd.Series:
    """Return the column with one copy of each text, which saves most of the memory."""
    codes, texts = pd.factorize(column.to_numpy())
    return pd.Series(texts[codes], index=column.index, dtype=object)
