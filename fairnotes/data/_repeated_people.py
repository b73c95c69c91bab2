"""Find people who appear in several rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .._base.words import count, quoted
from ._column_types import MISSING
from ._header import clean_text
from ._notes import Note, note, rows_dropped, warning


def as_ids(column: pd.Series) -> pd.Series:
    """As they are written: q1x and q1X are two people, and so are two numbers of 19 digits."""

    def text(value: object) -> str | None:
        whole = isinstance(value, float) and value.is_integer()
        written = clean_text(f"{value:.0f}" if whole else value)
        return None if written.casefold() in MISSING else written

    return column.astype(object).map(text, na_action="ignore").infer_objects()


def one_row_each(table: pd.DataFrame, id: str, notes: list[Note]) -> pd.DataFrame:
    """The table without its id, and with one row for each person. A row with no id is a person.

    A row's own content draws its lot, so the order of the file has no say.
    """
    order = np.argsort(pd.util.hash_pandas_object(table, index=False).to_numpy(), kind="stable")
    ids = table[id].iloc[order]
    again = (ids.duplicated() & ids.notna()).sort_index()
    if again.mean() > 0.5 and ids.nunique() < 10:
        raise ValueError(
            f"Column {id!r} has only {count(ids.nunique(), 'value')} in {len(ids):,} rows, so it "
            "does not tell one person from another. Name the person's own id with --id."
        )
    if again.any():
        dropped = rows_dropped(
            "People appear in several rows, by {column!r}. One row of each was kept, drawn by "
            "lot, and {others} dropped.",
            n=again.sum(),
            reason=f"with the same {quoted(id)} as another row",
            is_warning=True,
            column=id,
            others=count(again.sum(), "other row"),
        )
        notes.append(dropped)
    else:
        template = "Left out the id {column!r}. Nobody appears twice."
        notes.append(note("column_left_out", template, column=id))
    return table[~again].drop(columns=id).reset_index(drop=True)


def _agrees(ids: pd.Series, column: pd.Series) -> bool:
    """Whether rows with one id nearly always have one value here, where chance would not do it."""
    codes = pd.Series(pd.factorize(column)[0], column.index)
    before = codes.groupby(ids, observed=True).shift().dropna()
    by_chance = (codes.value_counts(normalize=True) ** 2).sum()
    misses = (before != codes[before.index]).sum()
    return bool(misses <= 0.1 * (expected := len(before) * (1 - by_chance)) and expected >= 3)


def warn_of_repeats(
    ids: pd.DataFrame, groups: pd.DataFrame, rest: pd.DataFrame, named: Sequence[str]
) -> list[Note]:
    """`ids` are the columns that look like ids or names, and those in `named` are called ids.

    A person keeps their group from row to row, and the staff of one manager do not.
    """
    repeats = {name: one.dropna().duplicated().mean() for name, one in ids.items()}
    has_unique = any(share == 0 for share in repeats.values())
    for name, share in sorted(repeats.items(), key=lambda item: item[1]):
        if not share >= 0.02 or ids[name].count() < len(ids) / 2:
            continue
        own_group = all(_agrees(ids[name], column) for _, column in groups.items())
        more = name in named or any(_agrees(ids[name], one) for _, one in rest.items())
        if (own_group and more) or (name in named and share < 0.5 and not has_unique):
            text = (
                "Values of {column!r} repeat. If people appear in several rows, models look too "
                "accurate and chance looks like a difference. Pass --id {column!r} to keep one "
                "row for each."
            )
            return [warning("ids_repeat", text, column=name)]
    return []
