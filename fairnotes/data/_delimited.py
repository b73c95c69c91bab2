"""CSV and its relatives, in whatever encoding and with whatever separator."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import pandas as pd
from charset_normalizer import from_bytes

from . import _limits
from ._header import below_header, header_row, names_found
from ._notes import Note, note

_END = "\x1eEND\x1e"
_SEPARATORS = "\t;|,"  # the comma is last, because it may be a decimal mark


def decode(content: bytes, notes: list[Note]) -> str:
    """The text, with plain line ends."""
    # With no sample to judge, an encoding wins by fitting every byte. Samples are judged as
    # prose, by which a UTF-8 table of prices in euros looks better as Windows-1252. Several UTFs
    # can fit the same bytes, so only the one that Python reads off the first four is offered.
    match = from_bytes(
        content,
        cp_isolation=[json.detect_encoding(content).removesuffix("-sig"), "cp1252"],
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise ValueError("It is not text in Unicode or in Windows-1252. Save it as UTF-8.")
    if match.encoding == "cp1252":
        notes.append(note("encoding", "The file is not UTF-8, and was read as Windows-1252."))
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _separator(start: str, wanted: Sequence[str]) -> str:
    """The separator that reveals the wanted names, and gives most rows one width."""

    def merit(separator: str) -> tuple[int, int]:
        rows = list(islice(_rows(start, separator), 200))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        found = max((names_found(row, wanted) for row in rows[:50]), default=0)
        return found, max(widths.values(), default=0)

    best = max(_SEPARATORS, key=merit)
    return " " if merit(" ")[0] > merit(best)[0] or not merit(best)[1] else best


def _check_rows(lines: Iterator[list[str]], header: list[str]) -> Iterator[list[str]]:
    """The rows, at the header's width. One with a cell too many or too few may be shifted."""
    width = len(header)
    named = max(j for j, name in enumerate(header) if name.strip()) + 1
    for row in lines:
        if len(row) != width:
            filled = sum(bool(cell.strip()) for cell in row)
            if any(cell.strip() for cell in row[width:]) or (len(row) < named and filled > 1):
                raise ValueError(
                    f"Line {getattr(lines, 'line_num', '?')} has {len(row)} cells, but the header "
                    f"has {width}. Look there for a missing cell, or for a separator or quote "
                    "inside a value."
                )
            row = (row + [""] * width)[:width]
        yield row


def read_delimited(
    content: bytes, wanted: Sequence[str], notes: list[Note]
) -> tuple[pd.DataFrame, str]:
    """Every cell as text, and the separator."""
    text = re.sub(r"\A\"?sep=.\"?\n", "\n", decode(content, notes))  # Excel's hint
    start, cell_limit = text[:2_000_000], csv.field_size_limit(2**31 - 1)
    try:
        separator = _separator(start, wanted)
        top = list(islice(_rows(start, separator), 200))
        at = header_row(top, wanted)
        _limits.check_shape(text.count("\n") - at - 1, len(top[at]))
        lines = _rows(f"{text}\n{_END}", separator)  # an unclosed quote would swallow this mark
        rows, chunks = _check_rows(lines, top[at]), []
        next(islice(lines, at, None))
        while chunk := list(islice(rows, 50_000)):
            chunks.append(pd.DataFrame(chunk, dtype=object).apply(_share_strings))
    except csv.Error as error:
        raise ValueError(f"It cannot be read as CSV: {error}.") from None
    finally:
        csv.field_size_limit(cell_limit)
    if not chunks or chunks[-1].iloc[-1, 0] != _END:
        raise ValueError("A quote is opened and never closed, so the last rows cannot be read.")
    body = pd.concat(chunks, ignore_index=True).iloc[:-1]
    above = sum(any(cell.strip() for cell in row) for row in top[:at])
    return below_header(top[at], body, above, wanted, notes), separator


def _share_strings(column: pd.Series) -> pd.Series:
    """Keep one copy of each text, which saves most of the memory."""
    codes, texts = pd.factorize(column.to_numpy())
    return pd.Series(texts[codes], dtype=object)
