"""Paragraphs and tables that fit a terminal, in which a user's text cannot act."""

import io
import os
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import TextIO

from .words import visible

WIDTH = 100
_BETWEEN = "  "
_NARROWEST = 8  # a column of names is never wrapped to less


@dataclass(frozen=True)
class TextTable:
    """Each of the `rows` maps the headings to its cells. The `words` columns may be wrapped."""

    title: str
    rows: Sequence[Mapping[str, str]]
    words: Sequence[str] = ("Group",)
    caption: str = ""


def _width(text: str) -> int:
    """Return the columns that a text fills. A Chinese letter takes two, and an accent none."""
    letters = [letter for letter in text if unicodedata.category(letter) not in ("Mn", "Cf")]
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in letters)


def _wrapped(text: str, width: int) -> list[str]:
    text = " ".join(visible(text).split())
    if text and _width(text) <= width:
        return [text]
    for n_letters in range(width, 0, -1):  # fewer than `width`, if some are wide
        lines = textwrap.wrap(text, n_letters, break_on_hyphens=False)
        if all(_width(line) <= width for line in lines):
            break
    return lines


def paragraph(text: str) -> list[str]:
    """Return the lines of a text."""
    return _wrapped(text, WIDTH)


def bullet(text: str) -> list[str]:
    """Return the lines of one item in a list."""
    first, *rest = _wrapped(text, WIDTH - 2)
    return [f"- {first}", *(f"  {line}" for line in rest)]


def _column_widths(table: TextTable) -> dict[str, int]:
    """Return each column's width. Where they do not fit, the widest column of words gives way."""
    widths = {
        heading: max(
            _width(visible(text)) for text in [heading, *(row[heading] for row in table.rows)]
        )
        for heading in table.rows[0]
    }
    room = WIDTH - len(_BETWEEN) * (len(widths) - 1)
    while sum(widths.values()) > room:
        widest = max(
            widths.keys() & table.words, key=lambda heading: (widths[heading], heading)
        )
        if widths[widest] <= _NARROWEST:
            break
        widths[widest] -= 1
    return widths


def table_lines(table: TextTable) -> list[str]:
    """Return the title, the rows with words on the left and figures on the right, and a caption."""
    widths = _column_widths(table)
    headings = {heading: heading for heading in widths}
    rule = {heading: "-" * width for heading, width in widths.items()}
    lines = paragraph(table.title)
    for row in [headings, rule, *table.rows]:
        cells = [_wrapped(row[heading], width) for heading, width in widths.items()]
        for texts in zip_longest(*cells, fillvalue=""):
            padded = []
            for heading, text in zip(widths, texts, strict=True):
                space = " " * (widths[heading] - _width(text))
                padded.append(text + space if heading in table.words else space + text)
            lines.append(_BETWEEN.join(padded).rstrip())
    return lines + paragraph(table.caption)


def write_if_read(text: str, stream: TextIO) -> None:
    """Write the text in one piece. It is no error if a reader such as `head` has left."""
    try:
        stream.write(text)
        stream.flush()
    except BrokenPipeError:
        # Python flushes the stream again as it exits, and would then fail with status 120.
        with suppress(io.UnsupportedOperation), Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
