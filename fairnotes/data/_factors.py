"""The columns in which a table's people have to be alike to count as comparable."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from .._base.frames import column_names
from ._dataset import Dataset
from ._header import find_column
from ._ids_and_codes import is_named_as_code
from ._notes import Note
from ._screen import amounts_or_codes, check_finite


def check_factors(
    factors: Sequence[str], groups: Sequence[str], outcome: str | None, gone: Sequence[str] = ()
) -> None:
    causes = dict.fromkeys(gone, "is also named as counts, id or drop")
    causes |= dict.fromkeys(groups, "is the group itself, so nobody would be comparable")
    causes[outcome or ""] = "is the very thing whose gap is to be explained"
    for name in filter(causes.__contains__, factors):
        raise ValueError(
            f"The factor {name!r} {causes[name]}. Take it out of --control or --within."
        )


def as_factor(
    typed: pd.Series, written: pd.Series, notes: list[Note], *, strata: bool
) -> pd.Series:
    """A factor needs the dates and the codes that `screen` would set aside, or find too late."""
    if typed.dtype.kind == "M" and not typed.count():  # dates in text are marked, and not read
        texts = written.astype(object).map(
            lambda one: str(one).strip() or None, na_action="ignore"
        )
        try:
            dates = pd.to_datetime(texts, format="ISO8601", utc=True)
        except ValueError:
            if not strata:
                raise ValueError(
                    f"The factor {typed.name!r} holds dates that are not all written like "
                    "2024-12-31. Write them so, or use a column of numbers, such as years."
                ) from None
        typed = (texts if strata else dates).set_axis(typed.index)
    if not typed.count():
        raise ValueError(f"The factor {typed.name!r} is empty in every row.")
    check_finite(typed)
    coded = typed.dtype.kind in "iuf" and is_named_as_code(typed)
    return amounts_or_codes(typed, notes) if coded else typed


def with_factors(
    data: Dataset, controls: Sequence[str] = (), within: str | None = None
) -> Dataset:
    """A bundled table with these of its columns as factors, in place of any that it had."""
    columns = list(map(str, data.X.columns))
    strata = [find_column(within, columns)] if within is not None else []
    names = list(dict.fromkeys([*strata, *(find_column(one, columns) for one in controls)]))
    check_factors(names, column_names(data.sensitive), None)
    return replace(
        data,
        controls=data.X[names[len(strata) :]] if len(names) > len(strata) else None,
        within=data.X[strata[0]] if strata else None,
    )
