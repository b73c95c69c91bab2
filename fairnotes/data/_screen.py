"""Set aside the columns that a model should not learn from, and say why."""

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from . import _ids_and_codes
from ._column_types import read_as_codes
from ._notes import Note, Redactable, note, warning
from ._placeholders import warn_of_placeholders
from ._repeated_people import warn_of_repeats

_MOST_LEVELS = 50
_FEWEST_ROWS = 5
_LARGEST = 1e30  # the squares and sums of larger numbers overflow


def screen(
    features: pd.DataFrame,
    y: pd.Series | None,
    groups: pd.DataFrame,
    codes: list[str],
    notes: list[Note],
    *,
    find_repeats: bool,
) -> pd.DataFrame:
    """The columns that are worth keeping, with their rare categories pooled."""
    kept, ids = {}, []
    y = pd.Series(0, features.index) if y is None else y
    for name, column in features.items():
        check_finite(column)
        if useless := _note_if_useless(column, declared=name in codes):
            notes.append(useless)
        elif kind := name not in codes and _ids_and_codes.looks_like_id(column, y):
            ids.append(name)
            sizes = f", with {column.nunique():,} different values in {column.count():,} rows"
            text = "Left out {column!r}: it looks like {what}{sizes}."
            figures = Redactable(sizes, "")
            notes.append(note("column_left_out", text, column=name, what=kind, sizes=figures))
        elif _copies(column, y):
            text = "Left out {column!r}: it copies the target in {n}."
            n = Redactable(f"{len(y):,} rows", "all rows")
            notes.append(warning("copies_target", text, column=name, n=n))
        else:
            kept[name] = _pool_rare(amounts_or_codes(column, notes), notes)
    table = pd.DataFrame(kept, index=features.index)
    if find_repeats:
        named = [str(name) for name in ids if _ids_and_codes.ID_NAME.search(str(name))]
        serials = [str(name) for name in ids if is_numeric_dtype(features[name])]
        notes += warn_of_repeats(features[ids], groups, table, [*named, *serials])
    return table


def check_finite(column: pd.Series) -> None:
    if column.dtype.kind == "f" and (largest := column.abs().max()) > _LARGEST:
        raise ValueError(
            f"Column {column.name!r} holds {largest:g}, which is too large to compute with. Empty "
            "these cells, or drop the column."
        )


def _note_if_useless(column: pd.Series, *, declared: bool) -> Note | None:
    """Return the note that leaves out a column of dates or of one value; None for any other."""
    if column.dtype.kind in "mM" or (not declared and _ids_and_codes.holds_dates(column)):
        text = (
            "Left out {column!r}: it holds dates or times. To use them, add a column of numbers "
            "such as an age."
        )
        return note("column_left_out", text, column=column.name)
    if column.nunique(dropna=False) <= 1:
        text = "Left out {column!r}: it is {what} in {rows}."
        what = "the same" if column.count() else "empty"
        rows = Redactable(f"all {len(column):,} rows", "all rows")
        return note("column_left_out", text, column=column.name, what=what, rows=rows)
    return None


def _copies(column: pd.Series, y: pd.Series) -> bool:
    if column.nunique(dropna=False) != 2 or np.bincount(y, minlength=2).min() < 10:
        return False
    return len(np.unique(2 * pd.factorize(column)[0] + y)) == 2


def amounts_or_codes(column: pd.Series, notes: list[Note]) -> pd.Series:
    if not is_numeric_dtype(column):
        return column
    if _ids_and_codes.is_named_as_code(column):
        notes.append(read_as_codes(column.name))
        return column.map("{:.0f}".format, na_action="ignore")
    if _ids_and_codes.may_be_code(column):
        text = (
            "Read {column!r} as amounts. If its numbers are codes, pass "
            "--categorical {column!r}."
        )
        notes.append(note("may_be_codes", text, column=column.name))
    notes += warn_of_placeholders(column)
    return column


def _pool_rare(column: pd.Series, notes: list[Note]) -> pd.Series:
    if is_numeric_dtype(column) or getattr(column.dtype, "ordered", False):
        return column
    rows = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    rare = rows.index[(rows < _FEWEST_ROWS) | (np.arange(len(rows)) >= _MOST_LEVELS)]
    if len(rows) <= 10 or len(rare) < 2:
        return column
    text = "Pooled {many} rare categories of {column!r}, which cover {n}, as “(rare)”."
    many, n = Redactable(f"{len(rare):,}", "the"), Redactable.count(rows[rare].sum(), "row")
    notes.append(note("categories_pooled", text, many=many, column=column.name, n=n))
    return column.mask(column.isin(rare), "(rare)")
