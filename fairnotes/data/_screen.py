"""Set aside the columns that a model should not learn from, and say why."""

import re

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from .._core.words import WARNING, count, percent

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(u?u?id|key|unnamed|ssn|phone)($|[\W_])|^(index|row)$"
    r"|(account|case|client|customer|employee|patient|person|student|user)[\W_]?(id|no|nr|number)$)"
    r"|[a-z]I[Dd]$"
)
_PERSON_NAME = re.compile(
    r"(?i)^((full|first|last|sur|given|family|client|customer|patient|student|employee|applicant)"
    r"[\W_]?)?(name|e-?mail|address)$"
)
_DATE_NAME = re.compile(
    r"(?i)^(date|dob|timestamp)($|[\W_])|(?<!to)[\W_]date$"
)  # may count days
_MOST_LEVELS = 50
_FEWEST_ROWS = 5


def screen(
    features: pd.DataFrame, y: pd.Series, codes: list[str], notes: list[str]
) -> pd.DataFrame:
    """The columns that are worth keeping, with their rare categories pooled."""
    kept = {}
    for name, column in features.items():
        if reason := _useless(column, declared=name in codes):
            notes.append(f"Left out {name!r}: {reason}.")
            if (
                reason.startswith("it looks like an id")
                and column.dropna().duplicated().mean() > 0.2
            ):
                notes.append(
                    f"{WARNING}Values of {name!r} repeat. If people appear in several rows, the "
                    "intervals are too narrow. Keep one row for each."
                )
            continue
        if column.dtype.kind == "f" and np.isinf(column).any():
            raise ValueError(
                f"Column {name!r} holds inf. Empty these cells, or drop the column."
            )
        column = _pool_rare(column, notes)
        wrong = _errors_from(column, y)
        if wrong == 0 and column.nunique(dropna=False) == 2:
            notes.append(
                f"{WARNING}Left out {name!r}: it copies the target in {len(y):,} rows."
            )
            continue
        if wrong <= min(0.02 * len(y), 0.1 * y.value_counts().min()):
            notes.append(
                f"{WARNING}{name!r} alone gives the target away in {percent(1 - wrong / len(y))} "
                "of the rows. If it copies the target or is known only afterwards, drop it."
            )
        kept[name] = column
    return pd.DataFrame(kept, index=features.index)


def _useless(column: pd.Series, *, declared: bool) -> str:
    known = column.dropna()
    distinct, named_like_id = known.nunique(), bool(_ID_NAME.search(str(column.name)))
    serial = is_numeric_dtype(column) and _DATE_NAME.search(str(column.name)) and not declared
    if column.dtype.kind in "mM" or (serial and known.astype(float).min() > 10_000):
        return "it holds dates or times. To use them, add a column of numbers such as an age"
    if column.nunique(dropna=False) <= 1:
        return f"it is {'the same' if distinct else 'empty'} in all {len(column):,} rows"
    if declared:
        return ""
    values = f"{count(distinct, 'different value')} in {count(len(known), 'row')}"
    if not is_numeric_dtype(column):
        many = distinct > len(known) / 2 and (distinct >= 20 or named_like_id)
        many |= distinct >= 20 and (
            named_like_id or bool(_PERSON_NAME.search(str(column.name)))
        )
        return f"it looks like an id, a name or free text, with {values}" if many else ""
    whole = known.dtype.kind != "b" and distinct > 2 and bool((known % 1 == 0).all())
    if whole and named_like_id and distinct > min(len(known) / 2, max(20, len(known) / 20)):
        return f"it looks like an id, with {values}"
    if whole and distinct == len(known) >= 20 and known.max() - known.min() < 1.5 * distinct:
        return f"it looks like a row number, with {values}"
    return ""


def _pool_rare(column: pd.Series, notes: list[str]) -> pd.Series:
    if is_numeric_dtype(column) or getattr(column.dtype, "ordered", False):
        return column
    rows = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    rare = rows.index[(rows < _FEWEST_ROWS) | (np.arange(len(rows)) >= _MOST_LEVELS)]
    if len(rows) <= 10 or len(rare) < 2:
        return column
    notes.append(
        f"Pooled {len(rare):,} rare categories of {column.name!r}, which cover "
        f"{count(rows[rare].sum(), 'row')}, as “(rare)”."
    )
    return column.mask(column.isin(rare), "(rare)")


def _errors_from(column: pd.Series, y: pd.Series) -> float:
    """The fewest errors with which one cut, or a rule per category, predicts the target."""
    if y.value_counts().min() < 10:
        return np.inf  # so few rows can be separated by chance
    cells = y.groupby(column, dropna=False, observed=True).agg(["sum", "size"])
    positive, negative = cells["sum"].to_numpy(), (cells["size"] - cells["sum"]).to_numpy()
    if not is_numeric_dtype(column) or len(cells) <= 10:
        return float(np.minimum(positive, negative).sum())
    errors = positive.cumsum() + negative.sum() - negative.cumsum()
    return float(min(errors.min(), len(y) - errors.max()))
