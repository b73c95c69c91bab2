"""Tables in which a row stands for several people."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from .._base.words import count, listing
from ._column_types import UnclearDecimalMark, type_columns
from ._ids_and_codes import whole_numbers
from ._limits import MOST_CELLS, MOST_ROWS
from ._notes import FEWEST_PEOPLE, Note, Redactable, note, warning

_COUNT_NAME = re.compile(r"(?i)(^|[\W_])(n|num|number|counts?|freq\w*|total|people)($|[\W_])")
_TOTAL = re.compile(r"(?i)\s*(all|both|overall|sum|(grand |sub-?)?totals?)\s*")


def read_counts(cells: pd.Series, decimal: str | None, separator: str) -> pd.Series:
    """The column as numbers; or as it is, if it holds words. Their usual remedies do not apply."""
    name = str(cells.name)
    try:
        return type_columns(cells.to_frame(), [], [], decimal, separator, [])[name]
    except UnclearDecimalMark:
        raise
    except ValueError:
        return cells


def expanded(table: pd.DataFrame, counts: pd.Series, notes: list[Note]) -> pd.DataFrame:
    """Each row as many times as its count says. Nothing is made before the total is checked."""
    repeats = _checked(counts, most=min(MOST_ROWS, MOST_CELLS // max(1, table.shape[1])))
    text = (
        "Each row stands for as many people as {column!r} says, and is counted as that many "
        "rows{total}."
    )
    total = Redactable(f": {repeats.sum():,} in all", "")
    notes.append(note("counts_expanded", text, column=counts.name, total=total))
    notes += _warn_of_totals(table, repeats)
    return table.iloc[np.repeat(np.arange(len(table)), repeats)].reset_index(drop=True)


def _checked(counts: pd.Series, most: int) -> np.ndarray:
    name, rule = (
        counts.name,
        "A count is the number of people for whom a row stands: 0, 1, 2, ...",
    )
    if missing := int(counts.isna().sum()):
        raise ValueError(
            f"The count {name!r} is missing in {count(missing, 'row')}. Give them a count, or 0 to "
            "leave them out."
        )
    if counts.dtype.kind not in "iuf":
        texts = counts.astype(str)
        words = texts[~np.isfinite(pd.to_numeric(texts, errors="coerce"))]
        shown = listing(map(repr, (words if len(words) else texts).unique()), most=4)
        raise ValueError(
            f"The counts in {name!r} have to be numbers, but include {shown}. {rule} Correct "
            "these cells, or name another column."
        )
    values = counts.to_numpy(dtype=float)
    for wrong, what, advice in [
        (values < 0, "negative", "Correct these cells."),
        (
            values != np.floor(values),
            "not whole",
            "For survey weights, pass --weights instead.",
        ),
    ]:
        if wrong.any():
            raise ValueError(
                f"The count {name!r} is {what} in {count(wrong.sum(), 'row')}, such as "
                f"{values[wrong][0]:.15g}. {rule} {advice}"
            )
    if not values.any():
        raise ValueError(f"Every count in {name!r} is zero, so the table holds nobody.")
    if (total := values.clip(max=1e18).sum()) > most:
        raise ValueError(
            f"The counts in {name!r} add up to {total:,.0f} people or more, and the limit for this "
            f"table is {most:,}. Use a part of it, such as one year or one region."
        )
    return values.astype(np.int64)


def _warn_of_totals(table: pd.DataFrame, repeats: np.ndarray) -> list[Note]:
    """Published tables often have rows of totals, whose people would count twice."""
    found: list[Note] = []
    for name, column in table.items():
        totals = column.astype(str).str.fullmatch(_TOTAL).to_numpy(dtype=bool, na_value=False)
        if 2 * repeats[totals].sum() == repeats.sum():
            text = (
                "The rows in which {column!r} is “{value}” count as many people as all the "
                "others. If they are totals, everyone is counted twice: remove these rows."
            )
            value = column[totals].iloc[0]
            found.append(warning("looks_like_totals", text, column=name, value=value))
    return found


def warn_of_counts(
    table: pd.DataFrame, roles: Sequence[str], free: Sequence[str]
) -> list[Note]:
    """A warning if one of the `free` columns seems to count people. `roles` describe people.

    Among people, some would match in every column that has few values. In a table of counts, no
    two rows do. A name such as "count" only lowers the evidence that this takes.
    """
    n, levels = len(table), {name: one.nunique(dropna=False) for name, one in table.items()}
    numbers = [name for name in free if _could_count(table[name])]
    kinds = [name for name in table if name in roles or levels[name] <= n / 2]
    if n < 4 or not numbers or table.duplicated(kinds).any():
        return []
    alike = {
        name: (table[name].value_counts(normalize=True, dropna=False) ** 2).sum()
        for name in kinds
    }
    for name in sorted(numbers, key=lambda name: not _COUNT_NAME.search(name)):
        others = [one for one in kinds if one != name]
        pairs = n**2 / 2 * np.prod([alike[one] for one in others])  # that chance would match
        every_kind = np.prod([1 / levels[one] for one in others]) * n > 0.999
        enough = every_kind or pairs >= (1 if _COUNT_NAME.search(name) else 7)
        if enough and not table.duplicated(others).any():
            text = (
                "The table seems to have a row for each kind of person, with their number in "
                "{column!r}. But each row was read as one person. If it is a table of counts, "
                "every figure is wrong: pass --counts {column!r}."
            )
            return [warning("looks_counted", text, column=name)]
    return []


def _could_count(column: pd.Series) -> bool:
    if (values := whole_numbers(column)) is None or values.min() < 0:
        return False
    numbers_the_rows = values.is_unique and np.ptp(values) == len(values) - 1
    return bool(values.max() > 1 and values.sum() >= 2 * FEWEST_PEOPLE and not numbers_the_rows)
