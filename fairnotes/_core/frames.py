"""Tables of other libraries, and pandas' Arrow types, as the plain pandas that we work on."""

from collections.abc import Mapping
from typing import Any

import pandas as pd


def plain_frame(table: Any) -> Any:
    """Pandas with NumPy's types, for Polars, Arrow or a dict of columns. All else is returned."""
    if hasattr(table, "get_columns"):  # Polars, whose own conversion needs pyarrow
        return pd.DataFrame({one.name: _from_polars(one) for one in table.get_columns()})
    if type(table).__module__.startswith("polars") and hasattr(table, "to_list"):
        return _from_polars(table).rename(table.name or None)
    if hasattr(table, "to_pandas") and hasattr(table, "columns"):
        table = table.to_pandas()
    elif isinstance(table, Mapping) and not hasattr(
        table, "tocsr"
    ):  # a sparse matrix may be one
        table = pd.DataFrame(dict(table))
    if isinstance(table, pd.Series):
        return _from_arrow(table) if isinstance(table.dtype, pd.ArrowDtype) else table
    if not isinstance(table, pd.DataFrame):
        return table
    arrow = [j for j, dtype in enumerate(table.dtypes) if isinstance(dtype, pd.ArrowDtype)]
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


def places(levels: pd.Index, values: Any) -> Any:
    """Each value's place among the levels, or -1. The number 1 and the text "1" are one value."""
    cells = pd.Index(values, dtype=object)
    found = levels.get_indexer(cells)
    if (unknown := (found < 0) & ~cells.isna()).any():
        known = {_as_text(level): place for place, level in enumerate(levels)}
        codes, distinct = pd.factorize(cells[unknown])
        found[unknown] = pd.Index([known.get(_as_text(one), -1) for one in distinct])[codes]
    return found


def _as_text(value: object) -> str:
    return str(value).removesuffix(".0")
