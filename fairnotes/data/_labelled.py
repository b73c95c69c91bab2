"""Files of Stata, SPSS and SAS, and what they say of their own columns."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import _limits
from ._delimited import decode
from ._header import clean_text
from ._notes import FEWEST_PEOPLE, Note, Values, note
from ._rules import value_key

_PROGRAMS = {"dta": "Stata", "sav": "SPSS", "por": "SPSS", "sas7bdat": "SAS", "xport": "SAS"}
# Formats of dates that pyreadstat reads as such only when it is told.
_DATES = re.compile(
    r"%-?t?d.*|(QYR|MOYR|WKYR|MONYY|MMYY|YYMM|YYMON|YYQ|WORDDATE|WEEKDATE)[\w.]*"
)
_TIMES = re.compile(r"%-?t[cC].*")
_PERIODS = {"w": 52, "m": 12, "q": 4, "h": 2}  # in a year. Stata counts them from 1960


@dataclass(frozen=True)
class Codebook:
    """A column's name for each code, by its `value_key`, and whether the codes are in order."""

    names: dict[str, str]
    ordered: bool


def read_labelled(kind: str, path: Path, size: int, notes: list[Note]) -> pd.DataFrame:
    """The codes as they stand, with each column's `Codebook` in ``attrs["codebooks"]``.

    Values that the file declares missing are NaN.
    """
    import pyreadstat

    read, faults = (
        getattr(pyreadstat, f"read_{kind}"),
        (pyreadstat.ReadstatError, pyreadstat.PyreadstatError),
    )
    # A transport file does not name its encoding. Latin-1 hands its bytes on as they are.
    options: dict[str, Any] = {"encoding": "ISO-8859-1"} if kind == "xport" else {}
    try:
        about = read(str(path), metadataonly=True, **options)[1]
        _limits.check_table(about.number_rows or 0, about.number_columns, size)
        formats = {name: one or "" for name, one in about.original_variable_types.items()}
        options["extra_date_formats"] = [*filter(_DATES.fullmatch, formats.values())]
        options["extra_datetime_formats"] = [*filter(_TIMES.fullmatch, formats.values())]
        table: pd.DataFrame = read(str(path), row_limit=_limits.MOST_ROWS + 1, **options)[0]
    except faults as error:
        raise ValueError(
            f"It cannot be read as a file of {_PROGRAMS[kind]}: {error}."
        ) from None
    labels = (
        _from_catalog(path, about, faults)
        if kind == "sas7bdat"
        else about.variable_value_labels
    )
    for name, written in formats.items():
        if period := re.match(r"%-?t([wmqh])", written):
            table[name] = _first_days(table[name], _PERIODS[period[1]])
    table = _decoded(table, notes) if kind == "xport" else table
    for name in [
        name for name, given in labels.items() if len({*map(value_key, given)}) < len(given)
    ]:
        table[name] = table[name].replace(labels.pop(name))  # no rule could tell "a" from "A"
    table.attrs["codebooks"] = {
        clean_text(name): Codebook(
            _names(name, given, table[name], notes),
            about.variable_measure.get(name) == "ordinal",
        )
        for name, given in labels.items()
    }
    return table


def _from_catalog(path: Path, about: Any, faults: Any) -> dict[str, Any]:
    """SAS keeps the labels in a file of their own."""
    import pyreadstat

    places = [path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")]
    if (catalog := next(filter(Path.exists, places), None)) is None:
        return {}
    try:
        known = pyreadstat.read_sas7bcat(str(catalog))[1].value_labels
    except faults as error:
        raise ValueError(
            f"Its labels, in {catalog.name}, cannot be read: {error}. Move that file away to read "
            "the table without them."
        ) from None
    return {name: known[key] for name, key in about.variable_to_label.items() if key in known}


def _first_days(periods: pd.Series, per_year: int) -> pd.Series:
    years, rest = np.divmod(periods.astype(float), per_year)
    months, days = (0, 7 * rest) if per_year == 52 else (rest * 12 // per_year, 0 * rest)
    first = pd.DataFrame({"year": 1960 + years, "month": 1 + months, "day": 1})
    return pd.Series(pd.to_datetime(first, errors="coerce") + pd.to_timedelta(days, unit="D"))


def _decoded(table: pd.DataFrame, notes: list[Note]) -> pd.DataFrame:
    """All its texts together go through the decoder that any other file's do."""
    cells = {
        one
        for _, column in table.items()
        if column.dtype.kind == "O"
        for one in column.unique()
    }
    raw = sorted(one for one in cells if isinstance(one, str) and not one.isascii())
    if not raw:
        return table
    texts = decode("\x1f".join(raw).encode("latin-1"), notes).split("\x1f")
    return table.replace(dict(zip(raw, texts, strict=True)))


def _names(
    name: str, given: dict[Any, str], column: pd.Series, notes: list[Note]
) -> dict[str, str]:
    """A code with an empty label is its own name."""
    present = set(map(value_key, column.dropna().unique()))
    names = {value_key(code): clean_text(label) for code, label in given.items()}
    uses = Counter(label.casefold() for key, label in names.items() if key in present)
    if any(key in present and not label for key, label in names.items()):
        text = "A code of {column!r} has an empty label, and stands for itself."
        notes.append(note("label_empty", text, column=name))
    if any(label and n > 1 for label, n in uses.items()):
        text = (
            "Codes of {column!r} share a label, and count as one value. To keep them apart, give "
            "each a name with --labels."
        )
        notes.append(note("label_shared", text, column=name))
    return {key: label or key for key, label in names.items()}


def are_categories(column: pd.Series, book: Codebook) -> bool:
    """Whether most values have a label. Else they are numbers, as where only 99 is "Refused".

    A few rows with stray codes do not change that.
    """
    held = column.value_counts()
    named = np.array([value_key(value) in book.names for value in held.index], dtype=bool)
    if any(isinstance(value, str) for value in held.index) or 2 * named.sum() > len(held):
        return True
    return bool(
        named.sum() > 1
        and len(held) <= 3 * named.sum()
        and held[named].sum() >= 0.9 * held.sum()
    )


def note_on_scale(column: pd.Series) -> list[Note]:
    """The last steps of a scale are often no answer at all."""
    if not column.cat.ordered:
        return []
    text = (
        "Read {column!r} as a scale, in the order {steps}. If a step stands for a missing answer, "
        "declare it with --missing."
    )
    steps = Values(column.value_counts(sort=False).to_dict(), most=15)
    return [note("read_as_scale", text, column=column.name, steps=steps)]


def with_names(column: pd.Series, book: Codebook) -> pd.Series:
    """Categories, in the order of their codes."""
    values = sorted(column.dropna().unique())
    plain = [one if isinstance(one, str) else value_key(one) for one in values]
    names = [
        book.names.get(value_key(one), text) for one, text in zip(values, plain, strict=True)
    ]
    kind = pd.CategoricalDtype(list(dict.fromkeys(names)), ordered=book.ordered)
    return column.astype(object).map(dict(zip(values, names, strict=True))).astype(kind)


def note_on_numbers(column: pd.Series, book: Codebook) -> list[Note]:
    """On the values that have a label in a column of numbers, if there are any."""
    held = {value_key(value): n for value, n in column.value_counts().sort_index().items()}
    if not (keys := [key for key in held if key in book.names]):
        return []
    text = (
        "Read {column!r} as numbers. The file has a label for {values}. If a value stands for a "
        "missing answer, declare it, as in --missing '{column}: {last}'."
    )
    values = Values({f"{key}: {book.names[key]}": held[key] for key in keys})
    last = ["CODE", *(key for key in keys if held[key] >= FEWEST_PEOPLE)][-1]
    return [note("labelled_numbers", text, column=column.name, values=values, last=last)]
