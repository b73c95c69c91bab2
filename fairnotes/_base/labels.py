"""Read a column of groups or of two labels, and refuse one that is neither."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from .frames import plain_frame
from .types import Ints
from .words import count, listing, suggest


def as_group_columns(values: Any) -> pd.DataFrame:
    """Return sensitive values as a table, with one column per attribute."""
    if isinstance(values, str) or not hasattr(values, "__len__"):
        raise ValueError(
            f"Expected each person's group, but got {values!r}. "
            "Pass the column itself, as in sensitive_features=X['sex']."
        )
    values = plain_frame(values)
    if isinstance(values, pd.DataFrame):
        return values.infer_objects()
    if isinstance(values, pd.Series):
        name = "group" if values.name is None else values.name
        return values.to_frame(name).infer_objects()
    columns = pd.DataFrame(values).infer_objects()
    return columns.set_axis(["group"], axis=1) if columns.shape[1] == 1 else columns


def _check_discrete(column: pd.Series) -> None:
    if not is_numeric_dtype(column):
        return
    values = column.unique().astype(float)
    fractional = len(values) > 2 and (values != np.round(values)).any()
    if fractional or len(values) > min(20, max(5, len(column) / 2)):
        raise ValueError(
            f"Sensitive column {column.name!r} looks continuous: it has {len(values):,} "
            "different numbers. Cut it with a rule, as in "
            f'--protected "<={column.median():g}" or the same argument of read_table. If each '
            "number really is a group, declare the column categorical."
        )


def sorted_labels(rows: pd.Index) -> pd.Index:
    labels = rows.unique()
    try:
        return labels.sort_values()
    except TypeError:  # numbers and text in one column
        return labels[np.argsort([str(label) for label in labels])]


def as_group_names(values: Any, *, refuse_measurements: bool) -> tuple[pd.Index, Ints]:
    """Return the groups' names (tuples, for intersections), and each person's place among them."""
    columns = as_group_columns(values)
    for name, column in columns.items():
        missing = int(column.isna().sum())
        if missing:
            raise ValueError(
                f"Sensitive column {name!r} is missing in {count(missing, 'row')}. "
                "Drop these rows, or give them a group of their own such as 'unknown'."
            )
        if refuse_measurements:
            _check_discrete(column)
    if columns.shape[1] > 1:
        places = np.zeros(len(columns), dtype=np.intp)
        for _, column in columns.items():
            codes, _ = column.array.factorize()
            places, _ = pd.factorize(places * len(columns) + codes)  # a number for each pair
        _, first_rows = np.unique(places, return_index=True)
        first = columns.iloc[first_rows]
        return pd.MultiIndex.from_frame(first.astype(object).infer_objects()), places
    places, distinct = column.array.factorize()
    return pd.Index(np.asarray(distinct, dtype=object), name=name).infer_objects(), places


def as_labels(name: str, values: Any) -> pd.Series:
    """Return one column of labels, which are neither scores nor missing."""
    array = np.asarray(values, dtype=None if hasattr(values, "dtype") else object)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1 or len(array) == 0:
        raise ValueError(f"{name} must be one column of labels, not of shape {array.shape}.")
    labels = pd.Series(array).infer_objects()
    missing = int(labels.isna().sum())
    if missing:
        raise ValueError(f"{name} is missing in {count(missing, 'row')}. Drop these rows.")
    if labels.dtype.kind == "f" and (labels != labels.round()).any():
        raise ValueError(
            f"{name} holds scores ({listing(labels.unique().round(3), most=4)}), not labels. "
            f"Turn them into decisions first, as in {name} >= 0.5."
        )
    return labels


def two_values(columns: dict[str, pd.Series]) -> list[Any]:
    """Return the one or two values that all the columns share, in sorted order."""
    found = {name: sorted_labels(pd.Index(labels)).tolist() for name, labels in columns.items()}
    for name, values in found.items():
        if len(values) > 2:
            raise ValueError(
                f"{name} has {len(values):,} values ({listing(values)}), but needs two. Name the "
                f"positive one, as in {name} == {values[0]!r}, or read_table(..., "
                f"positive={values[0]!r})."
            )
    shared = list({value: None for values in found.values() for value in values})
    if len(shared) > 2 or len({isinstance(value, str) for value in shared}) > 1:
        in_words = "; ".join(f"{name} has {listing(map(repr, found[name]))}" for name in found)
        raise ValueError(f"The labels are not coded alike: {in_words}. Use one coding.")
    return sorted(shared)


def usual_positive(values: Iterable[Any]) -> Any:
    """Return the positive value of a coding that has an obvious one, or else None."""
    values = list(values)
    words = [value.lower() if isinstance(value, str) else value for value in values]
    for no, yes in [(0, 1), (-1, 1), ("0", "1"), ("no", "yes"), ("n", "y"), ("false", "true")]:
        if set(words) <= {no, yes} and len(set(words)) == len(words):
            return values[words.index(yes)] if yes in words else yes
    return None


def ask_for_positive(name: str, values: list[Any]) -> str:
    """Return the error for a column whose values do not say which of them is positive."""
    return (
        f"The result depends on which label is positive, and {name} does not say: it has "
        f"{listing(map(repr, values))}. Name the positive one, as in pos_label={values[0]!r}, or "
        f"pass True and False, as in {name} == {values[0]!r}."
    )


def positive_label(
    name: str, values: list[Any], pos_label: Any, *, symmetric: bool = False
) -> Any:
    """Return the value that counts as a yes: `pos_label`, or else the obvious one among `values`.

    With neither it is an error, unless the result is `symmetric`: the same for either choice.
    """
    if pos_label is not None:
        if pos_label not in values and len(values) == 2:
            raise ValueError(
                f"pos_label={pos_label!r} is not one of the labels, "
                f"{listing(map(repr, values))}.{suggest(pos_label, values)}"
            )
        return pos_label
    usual = usual_positive(values)
    if usual is not None:
        return usual
    if symmetric:
        return values[-1]
    raise ValueError(ask_for_positive(name, values))


def has_symmetric_gaps(rates: Iterable[str]) -> bool:
    """Return whether the sum of the gaps in these rates is the same whichever label is positive."""
    rates = set(rates) - {"selection_rate", "base_rate", "accuracy"}
    for pair in [{"recall", "false_positive_rate"}, {"precision", "false_omission_rate"}]:
        if pair <= rates:  # swapping the labels swaps their two gaps
            rates -= pair
    return not rates
