"""Tables of other libraries, and pandas' Arrow types, as the plain pandas that we work on."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from .errors import UnsuitableData
from .types import Floats, Sensitive
from .words import listing, suggest

_LARGEST_VALUE = 1e150  # the squares of much larger numbers would overflow


def plain_frame(table: Any) -> Any:
    """Return Polars, Arrow or a dict of columns as plain pandas, and all else as it is."""
    if isinstance(table, pd.DataFrame) and pd.ArrowDtype not in map(type, table.dtypes.values):
        return table  # the usual case, which an experiment meets thousands of times
    if hasattr(table, "get_columns"):  # Polars, whose own conversion needs pyarrow
        return pd.DataFrame(
            {column.name: _from_polars(column) for column in table.get_columns()}
        )
    if type(table).__module__.startswith("polars") and hasattr(table, "to_list"):
        return _from_polars(table).rename(table.name or None)
    if hasattr(table, "to_pandas") and hasattr(table, "columns"):
        table = table.to_pandas()
    elif isinstance(table, Mapping) and not hasattr(table, "tocsr"):  # not a sparse matrix
        table = pd.DataFrame(dict(table))
    if isinstance(table, pd.Series):
        return _from_arrow(table) if isinstance(table.dtype, pd.ArrowDtype) else table
    if not isinstance(table, pd.DataFrame):
        return table
    arrow = [j for j, dtype in enumerate(table.dtypes.values) if type(dtype) is pd.ArrowDtype]
    table = table.copy(deep=False) if arrow else table
    for j in arrow:
        table.isetitem(j, _from_arrow(table.iloc[:, j]))
    return table


def _from_arrow(column: Any) -> Any:
    return column.array.__arrow_array__().to_pandas().set_axis(column.index).rename(column.name)


def _from_polars(column: Any) -> pd.Series:
    if str(column.dtype).startswith("Enum"):
        levels = list(column.dtype.categories)
        return pd.Series(pd.Categorical(column.to_list(), levels, ordered=True))
    plain = column.dtype.is_numeric() or column.dtype.is_temporal()
    return pd.Series(column.to_numpy() if plain else column.to_list())


def level_positions(levels: pd.Index, values: Any) -> Any:
    """Return each value's place among the levels, or -1. The number 1 and "1" are one value."""
    cells = pd.Index(values, dtype=object)
    found = levels.get_indexer(cells)
    unknown = (found < 0) & ~cells.isna()
    if unknown.any():
        known = {_as_text(level): place for place, level in enumerate(levels)}
        codes, distinct = pd.factorize(cells[unknown])
        found[unknown] = pd.Index([known.get(_as_text(value), -1) for value in distinct])[codes]
    return found


def _as_text(value: object) -> str:
    return str(value).removesuffix(".0")


def as_table(X: Any) -> pd.DataFrame:
    """Return any table as a DataFrame, in which columns of numbers have a numeric type."""
    X = plain_frame(X)
    if not isinstance(X, pd.DataFrame):
        array = np.asarray(X, dtype=None if hasattr(X, "dtype") else object)
        if array.ndim != 2:
            raise ValueError(f"X must be a table of rows and columns, not {array.shape}.")
        X = pd.DataFrame(array, columns=getattr(X, "columns", None))
    if X.columns.has_duplicates:
        repeated = X.columns[X.columns.duplicated()].unique()
        raise ValueError(f"These column names occur twice: {listing(repeated)}. Rename them.")
    table: pd.DataFrame = X.infer_objects()
    return table


def column_names(sensitive: Any) -> list[Any]:
    """Return the `sensitive` argument as a list."""
    if sensitive is None:
        return []
    names = list(sensitive) if isinstance(sensitive, list | tuple | pd.Index) else [sensitive]
    named = all(isinstance(name, str | Integral) for name in names)
    if not named or len(set(names)) < len(names):
        raise ValueError(
            "sensitive names a column of X, as in sensitive='sex', or several different "
            "columns. It does not take the column's values."
        )
    return names


def column_positions(table: pd.DataFrame, sensitive: Any) -> list[int]:
    """Return where the sensitive columns are. An integer that is no label is a position."""
    labels = table.columns.tolist()
    positions = []
    for name in column_names(sensitive):
        if name in labels:
            positions.append(labels.index(name))
        elif not isinstance(name, str) and -len(labels) <= name < len(labels):
            positions.append(int(name) % len(labels))
        else:
            raise ValueError(
                f"X has no column {name!r}.{suggest(name, labels)} "
                f"Its columns are {listing(labels, most=20)}."
            )
    return positions


def separate(X: Any, sensitive: Sensitive | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a table in two parts: the ordinary features, and the sensitive columns."""
    table = as_table(X)
    chosen = column_positions(table, sensitive)
    rest = [j for j in range(table.shape[1]) if j not in chosen]
    return table.take(rest, axis=1), table.take(chosen, axis=1)


def sensitive_part(X: Any, sensitive: Sensitive | None) -> pd.DataFrame:
    """Return the table's sensitive columns, without copying the others."""
    table = as_table(X)
    return table.take(column_positions(table, sensitive), axis=1)


def texts_as_categories(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with categories in place of pandas' type for text."""
    texts = [name for name, dtype in table.dtypes.items() if isinstance(dtype, pd.StringDtype)]
    return table.astype(dict.fromkeys(texts, "category"))


def quick_to_cut(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table without pandas' type for text, from which taking a few rows is slow."""
    quick = texts_as_categories(table)
    quick = quick.set_axis(table.columns.astype(object), axis=1)
    return quick.copy()  # a copy joins like columns


def new_layout(
    table: pd.DataFrame, sensitive: Sensitive | None, endings: list[list[str]]
) -> tuple[list[str], list[int]]:
    """Return the columns' names once each feature has become a column for each of its `endings`.

    Also their order, as positions among the new columns and then the sensitive ones.
    """
    stems = [label if isinstance(label, str) else f"x{label}" for label in table]
    passed = column_positions(table, sensitive)
    features = [j for j in range(len(stems)) if j not in passed]
    made = dict(zip(features, endings, strict=True))
    names = [stems[j] + ending for j in made for ending in made[j]]
    order = list(range(len(names)))
    names += [stems[j] for j in passed]
    widths = [len(made[j]) if j in made else 1 for j in range(len(stems))]
    starts = np.cumsum([0, *widths])
    places = []
    for asked, j in zip(column_names(sensitive), passed, strict=True):
        if isinstance(asked, str):  # it keeps its turn among the columns
            places.append(int(starts[j]))
        else:  # it was named by its position, and stays there
            places.append(asked % len(names))
    for place, source in sorted(zip(places, range(len(order), len(names)), strict=True)):
        order.insert(place, source)
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise UnsuitableData(f"Encoding would give two columns the name {twice!r}. Rename one.")
    return [names[source] for source in order], order


def is_nominal(column: pd.Series) -> bool:
    """Return whether a column holds categories, as opposed to numbers or times."""
    return not is_numeric_dtype(column) and column.dtype.kind not in "mM"


def as_numbers(column: pd.Series) -> Floats:
    if column.dtype.kind in "mM":
        zero = pd.Timestamp(0, tz=column.dt.tz) if column.dtype.kind == "M" else pd.Timedelta(0)
        column = (column - zero).dt.total_seconds()
    try:
        values = column.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"Column {column.name!r} held numbers in fitting, but no longer does: {error}"
        ) from None
    huge = np.abs(values) > _LARGEST_VALUE
    if huge.any():
        raise UnsuitableData(
            f"Column {column.name!r} holds {values[huge][0]:g}, which is too large to compute "
            "with. Replace it with a smaller number or NaN."
        )
    return values


def with_ends(name: str, values: Any) -> dict[str, Any]:
    """Return a value and the two ends of its interval, as three columns."""
    return dict(zip([name, f"{name}_low", f"{name}_high"], values, strict=True))
